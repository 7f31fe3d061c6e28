"""The words that every model reserves, and the form that it keeps other words in."""

import unicodedata

START, END, UNKNOWN = "<s>", "</s>", "<unk>"

_STRAIGHT_QUOTES = str.maketrans("‘’“”„", '\'\'"""')


def fold(text: str) -> str:
    """Lower case, straight quotes and composed accents: what a model trained on raw text holds."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.lower().translate(_STRAIGHT_QUOTES))
