"""The scripts that are written without spaces between words, and counting words in any script."""

import re

__all__ = ["HAN_AND_KANA", "KANA", "SOUTHEAST_ASIAN", "UNSPACED", "count_words", "split_words"]

# Each of these goes between the brackets of a regular expression.
KANA = "\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"
#: With their punctuation and full-width forms. Trained language models depend on this exact set.
HAN_AND_KANA = (
    "\u2e80-\u2fdf\u3001-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff01-\uff9f"
    "\U00020000-\U0003ffff"
)
#: Thai, Lao, Tibetan, Myanmar and Khmer.
SOUTHEAST_ASIAN = "\u0e00-\u109f\u1780-\u17ff"
UNSPACED = HAN_AND_KANA + SOUTHEAST_ASIAN

_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def split_words(text: str) -> list[str]:
    """Return the words between spaces. In a script without spaces, each character is one."""
    return text.split() if text.isascii() else _WORD.findall(text)


def count_words(text: str) -> int:
    return len(split_words(text))
