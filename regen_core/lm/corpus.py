"""A corpus as one array of word numbers."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from regen_core.errors import InputError
from regen_core.lm.vocabulary import END, START, UNKNOWN, fold
from regen_core.text.files import Source, iter_lines, name_of
from regen_core.text.tokenise import split_spaces, tokenise

START_ID, END_ID = 1, 2
# Training holds about 90 bytes a token for a 4-gram, and numbers its positions in 32 bits.
MAX_TOKENS = 1_000_000_000


@dataclass(frozen=True)
class Corpus:
    """`ids` index `words`, and run `<s>` ... `</s>` for each sentence in turn."""

    words: list[str]
    ids: NDArray[np.int32]
    sentences: int

    @property
    def tokens(self) -> int:
        return len(self.ids) - 2 * self.sentences


def read_corpus(sources: Sequence[Source], tokenised: bool, progress: Callable[[int], None]) -> Corpus:
    """Read one sentence a line, passing over blank lines. `progress` is told the sentences so far."""
    numbers: defaultdict[str, int] = defaultdict(
        count(3).__next__, {UNKNOWN: 0, START: START_ID, END: END_ID}
    )
    ids, sentences = array("i"), 0
    for source in sources:
        before = sentences
        for number, line in enumerate(iter_lines(source), 1):
            words = _split_tokenised(line, source, number) if tokenised else _split_raw(line)
            if not words:
                continue
            ids.append(START_ID)
            ids.extend(map(numbers.__getitem__, words))
            ids.append(END_ID)
            sentences += 1
            if sentences % 10_000 == 0:
                progress(sentences)
            if len(ids) > MAX_TOKENS:
                cause = f"The corpus has more than {MAX_TOKENS:,} tokens, the limit."
                raise InputError(cause, "Train it with KenLM's lmplz, which works on disk.", name_of(source))
        if sentences == before:
            raise InputError("The corpus has no text.", "Give one sentence on each line.", name_of(source))
    return Corpus(list(numbers), np.frombuffer(ids, dtype=np.int32), sentences)


def _split_raw(line: str) -> list[str]:
    return fold(" ".join(tokenise(line))).split()


def _split_tokenised(line: str, source: Source, number: int) -> list[str]:
    words = split_spaces(line)
    if "s>" not in line:
        return words
    words = words[words[0] == START : len(words) - (words[-1] == END)]
    if START in words or END in words:
        cause = f"{START} or {END} stands inside the sentence, and they are reserved for its ends."
        raise InputError(cause, "Remove it, or break the line there.", name_of(source), number)
    return words
