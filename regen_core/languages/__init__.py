"""The wording of judges' pages, in each language."""

from regen_core.languages.catalogue import Catalogue, Strings, phrase

__all__ = ["Catalogue", "Strings", "phrase"]
