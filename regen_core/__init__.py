"""Regen's library: text, language models, word ordering, tree realisation and statistics."""

__version__ = "1.0.0"
