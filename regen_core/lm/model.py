"""A loaded language model, and the way from a user's words to its own."""

import os
import re
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from operator import itemgetter
from pathlib import Path
from typing import Any

from regen_core.errors import InputError
from regen_core.lm.arpa import MAX_NGRAMS, MOSES, ArpaHeader, is_plain_text, open_arpa
from regen_core.lm.normalise import has_reserved_words, normalise_arpa
from regen_core.lm.vocabulary import END, START, UNKNOWN, fold
from regen_core.text.files import Source, Upload, iter_bytes, name_of
from regen_core.text.tokenise import tokenise

__all__ = ["LanguageModel", "load_model"]

_NEGATION = re.compile(r"(?i)([a-z]+)(n['’]t)")
_SPACE = re.compile(r"[ \t\n\r\f\v\0]")


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """A back-off n-gram model. `path` is the ARPA file that KenLM read, and lasts as long as this object."""

    name: str
    path: Path
    header: ArpaHeader
    kenlm: Any = field(repr=False)
    warnings: list[str]

    @property
    def order(self) -> int:
        return self.header.order

    def __contains__(self, word: str) -> bool:
        return word in self.kenlm

    def key(self, word: str, *, tokenised: bool = False) -> str:
        """Return the model's form of a word: itself if known, or else in the case that the model knows.

        A `tokenised` word is looked up just as it is. A word that would be read as a sentence's end, or as
        several words, is an unknown one.
        """
        if not word or word.lower() in (START, END) or _SPACE.search(word):
            return UNKNOWN
        if tokenised or word in self.kenlm:
            return word
        folded = fold(word)
        return next((form for form in (folded, folded.upper(), folded.title()) if form in self.kenlm), word)

    def score(self, words: Iterable[str], *, tokenised: bool = False) -> float:
        """Return the log10 probability of the words as a sentence, with `<s>` and `</s>`."""
        return score_keys(self, [self.key(word, tokenised=tokenised) for word in words])

    def tokenise(self, text: str) -> list[str]:
        """Split raw text as the model's corpus was split, keeping the user's case.

        Where the corpus came already tokenised, the vocabulary is the only evidence of how.
        """
        if self.header.tokeniser == MOSES and not self._splits_negation():
            return tokenise(text)
        return [token for run in text.split() for token in self._split_like_vocabulary(run)]

    def _splits_negation(self) -> bool:
        """Say whether the corpus mostly wrote was n't. Moses leaves that alone, but itself makes wasn 't."""
        split, moses = (self.kenlm.score(token, bos=False, eos=False) for token in ("n't", "'t"))
        return "n't" in self.kenlm and ("'t" not in self.kenlm or split > moses)

    def _split_like_vocabulary(self, run: str) -> list[str]:
        tokens = tokenise(run)
        if len(tokens) == 1:
            return tokens
        # Corpora hold stray tokens such as "said." that must not keep a full stop from being split off.
        if (self.key(run) in self.kenlm) and not any(map(str.isalnum, run)):
            return [run]
        for index in range(len(tokens) - 1, 0, -1):
            if tokens[index][0] in "'’" and tokens[index][1:].isalpha() and tokens[index - 1].isalpha():
                tokens[index - 1 : index + 1] = self._split_contraction(*tokens[index - 1 : index + 1])
        return tokens

    def _split_contraction(self, host: str, clitic: str) -> list[str]:
        """Split a contraction as the model's toolkit did: don 't, do n't or don't."""
        negation = _NEGATION.fullmatch(host + clitic)
        if negation and self.key(negation[2]) in self.kenlm:
            return [negation[1], negation[2]]
        if self.key(clitic) not in self.kenlm and self.key(host + clitic) in self.kenlm:
            return [host + clitic]
        return [host, clitic]


def score_keys(model: LanguageModel, keys: Iterable[str]) -> float:
    """Return `model.score`, for words that have been through `model.key`."""
    # KenLM's own total is kept in single precision, which makes equal orders differ.
    return float(sum(map(itemgetter(0), model.kenlm.full_scores(" ".join(keys)))))


def load_model(path: Source, *, max_ngrams: int = MAX_NGRAMS) -> LanguageModel:
    """Load an ARPA file, plain or compressed, from any toolkit.

    KenLM reads a strict form only, and allocates whatever the header claims. So the header is checked
    first, and a file in any other form is checked line by line and loaded from a temporary copy.
    """
    header, lines = open_arpa(path, max_ngrams)
    complete = has_reserved_words(lines)
    in_place = not isinstance(path, Upload) and is_plain_text(Path(path))
    if complete and in_place and (model := _load_as_it_is(name_of(path), Path(name_of(path)), header)):
        return model
    handle, name = tempfile.mkstemp(prefix="regen-", suffix=".arpa")
    os.close(handle)
    try:
        model = _load_unpacked(path, Path(name), header) if complete and not in_place else None
        model = model or _load_normalised(path, Path(name), header, max_ngrams)
    except BaseException:
        Path(name).unlink()
        raise
    weakref.finalize(model, _remove_copy, model.path, os.getpid())
    return model


class _Refused(Exception):
    """KenLM would not read a file."""


def _load_as_it_is(name: str, path: Path, header: ArpaHeader) -> LanguageModel | None:
    """Load the file, or return None if it needs the slow check, which mends it or names the bad line."""
    least_size = sum(count * (2 * order + 2) for order, count in enumerate(header.counts, 1))
    if least_size <= path.stat().st_size:
        with suppress(_Refused):
            return LanguageModel(name, path, header, _load_kenlm(path), [])
    return None


def _load_unpacked(source: Source, copy: Path, header: ArpaHeader) -> LanguageModel | None:
    with copy.open("wb") as file:
        file.writelines(iter_bytes(source))
    return _load_as_it_is(name_of(source), copy, header) if is_plain_text(copy) else None


def _load_normalised(source: Source, copy: Path, header: ArpaHeader, max_ngrams: int) -> LanguageModel:
    for fill_gaps in (False, True):
        warnings = normalise_arpa(source, copy, max_ngrams=max_ngrams, fill_gaps=fill_gaps)
        try:
            return LanguageModel(name_of(source), copy, header, _load_kenlm(copy), warnings)
        except _Refused as refusal:
            reason = str(refusal).replace(str(copy), name_of(source))
    raise InputError(f"KenLM cannot load the model: {reason}", "Export or train it again.", name_of(source))


def _remove_copy(copy: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child shares the file, and must leave it.
        copy.unlink(missing_ok=True)


def _load_kenlm(path: Path) -> Any:
    kenlm = import_module("kenlm")
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    try:
        return kenlm.Model(str(path), config)
    except (OSError, UnicodeError) as error:
        raise _Refused(" ".join(str(error).split())) from None
