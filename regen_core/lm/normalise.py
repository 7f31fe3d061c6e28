"""Rewriting ARPA files from other toolkits in the strict form that KenLM reads."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from regen_core.errors import InputError
from regen_core.lm.arpa import ArpaHeader, Lines, format_header, open_arpa
from regen_core.lm.vocabulary import END, START, UNKNOWN
from regen_core.text.files import Source, name_of
from regen_core.text.tokenise import split_spaces

Words = tuple[str, ...]
Entry = tuple[Words, float, float]  # the n-gram, its log10 probability and its log10 back-off

UNKNOWN_LOG10PROB = -100.0  # what KenLM itself substitutes
MAX_REPAIRED = 20_000_000  # filling gaps holds the model in dictionaries, at about 250 bytes an n-gram

_AGAIN = "Export or copy the model again."
_HEADER_ROOM = 256


def has_reserved_words(lines: Lines) -> bool:
    """Return whether the unigrams, which `lines` start at, hold all three words that KenLM expects."""
    missing = {START, END, UNKNOWN}
    for _, line in lines:
        if not missing or line.startswith("\\"):
            break
        missing.difference_update(line.split()[1:2])
    return not missing


def normalise_arpa(source: Source, target: Path, *, max_ngrams: int, fill_gaps: bool = False) -> list[str]:
    """Check every line of `source`, write the same model to `target`, and return any warnings.

    `fill_gaps` adds the shorter n-grams that a pruned model left out, at the probabilities that backing off
    gave them, so that no score changes.
    """
    header, lines = open_arpa(source, max_ngrams)
    reader = _Reader(name_of(source), header, lines)
    sections: Iterable[Iterable[Entry]] = map(reader.section, range(1, header.order + 1))
    if fill_gaps:
        if sum(header.counts) > MAX_REPAIRED:
            cause = f"The model lacks the contexts of some n-grams, and has over {MAX_REPAIRED:,} to mend."
            raise InputError(cause, "Prune it with a tool that keeps contexts, such as lmplz.", reader.name)
        sections = _fill_gaps(sections)
    with target.open("w", encoding="utf-8", newline="\n") as file:
        # The counts are known only at the end, so they are written over a comment that holds their place.
        file.write("#" * _HEADER_ROOM + "\n")
        counts = [_write_section(file, n, entries, n < header.order) for n, entries in enumerate(sections, 1)]
        file.write("\n\\end\\\n")
        file.seek(0)
        file.write(("\n" + format_header(counts, header.tokeniser)).rjust(_HEADER_ROOM + 1, "#"))
    return list(reader.warnings.values())


def _write_section(file: IO[str], order: int, entries: Iterable[Entry], backs_off: bool) -> int:
    file.write(f"\n\\{order}-grams:\n")
    count = 0
    for words, log10prob, log10backoff in entries:
        ending = f"\t{log10backoff:.8g}\n" if backs_off and log10backoff else "\n"
        file.write(f"{log10prob:.8g}\t{' '.join(words)}{ending}")
        count += 1
    return count


class _Reader:
    def __init__(self, name: str, header: ArpaHeader, lines: Lines) -> None:
        self.name, self.header, self.lines = name, header, lines
        self.vocabulary: set[str] = set()
        self.warnings: dict[str, str] = {}

    def section(self, order: int) -> Iterator[Entry]:
        count, claimed = 0, self.header.counts[order - 1]
        title = "\\end\\" if order == self.header.order else f"\\{order + 1}-grams:"
        for number, line in self.lines:
            if not (fields := split_spaces(line)):
                continue
            if fields[0].startswith("\\"):
                if fields[0].lower() != title:
                    raise InputError(f"Expected {title}, but found {line[:40]!r}.", _AGAIN, self.name, number)
                break
            count += 1
            if count > claimed:
                cause = f"There are more {order}-grams than the {claimed:,} that the header gives."
                raise InputError(cause, "Correct the count in the header.", self.name, number)
            yield self._entry(fields, order, number)
        else:
            cause = f"The file ends after {count:,} of its {claimed:,} {order}-grams, with no \\end\\."
            raise InputError(cause, f"It was probably cut short. {_AGAIN}", self.name)
        if count < claimed:
            cause = f"The header gives {claimed:,} {order}-grams, but there are {count:,}."
            raise InputError(cause, "Correct the count in the header.", self.name, number)
        if order == 1:
            yield from self._missing_words()

    def _entry(self, fields: list[str], order: int, number: int) -> Entry:
        try:
            if len(fields) not in (order + 1, order + 2):
                raise ValueError
            log10prob = max(float(fields[0]), UNKNOWN_LOG10PROB)
            log10backoff = max(float(fields[-1]), UNKNOWN_LOG10PROB) if len(fields) > order + 1 else 0.0
            if not math.isfinite(log10prob + log10backoff):
                raise ValueError
        except ValueError:
            cause = f"Expected a log probability, {order} word(s) and perhaps a back-off weight."
            raise InputError(cause, "Correct or remove the line.", self.name, number) from None
        words = tuple(fields[1 : order + 1])
        if "<UNK>" in words:
            words = tuple(UNKNOWN if word == "<UNK>" else word for word in words)
        self._check_words(words, number)
        if log10prob > 0:
            warning = f"Log probabilities above 0, the first on line {number}, are read as 0."
            self.warnings.setdefault("positive", warning)
        return words, min(log10prob, 0.0), log10backoff

    def _check_words(self, words: Words, number: int) -> None:
        if len(words) == 1:
            if words[0] in self.vocabulary:
                cause = f"The word {words[0][:40]!r} is listed twice."
                raise InputError(cause, "Remove one, and correct the header's count.", self.name, number)
            self.vocabulary.add(words[0])
        elif not self.vocabulary.issuperset(words):
            word = next(word for word in words if word not in self.vocabulary)
            raise InputError(f"The word {word[:40]!r} is not among the 1-grams.", _AGAIN, self.name, number)

    def _missing_words(self) -> Iterator[Entry]:
        for word in (START, END):
            if word not in self.vocabulary:
                cause = f"The model has no {word}, so it cannot score a sentence."
                raise InputError(cause, "Train it with sentence boundaries.", self.name)
        if UNKNOWN not in self.vocabulary:
            self.vocabulary.add(UNKNOWN)
            self.warnings[UNKNOWN] = (
                f"The model has no {UNKNOWN}, so each word that it does not know gets a log10 probability of "
                f"{UNKNOWN_LOG10PROB:g}."
            )
            yield (UNKNOWN,), UNKNOWN_LOG10PROB, 0.0


def _fill_gaps(sections: Iterable[Iterable[Entry]]) -> list[list[Entry]]:
    tables = [{words: (prob, backoff) for words, prob, backoff in entries} for entries in sections]

    def score(words: Words) -> float:
        if words in tables[len(words) - 1]:
            return tables[len(words) - 1][words][0]
        return tables[len(words) - 2].get(words[:-1], (0.0, 0.0))[1] + score(words[1:])

    for order in range(len(tables), 2, -1):
        lower = tables[order - 2]
        for words in tables[order - 1]:
            for part in (words[:-1], words[1:]):
                if part not in lower:
                    lower[part] = (min(score(part), 0.0), 0.0)
    return [[(words, *weights) for words, weights in table.items()] for table in tables]
