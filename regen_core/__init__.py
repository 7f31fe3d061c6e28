"""Regen's library: text, language models, word ordering, tree realisation and statistics."""

__version__ = "2.0.0"
