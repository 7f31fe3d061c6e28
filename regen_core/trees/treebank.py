"""Reading CoNLL-U. The `conllu` library parses each line; this module checks that the lines make a tree."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import parse_comment_line, parse_id_value, parse_int_value

from regen_core.errors import InputError
from regen_core.text.files import Source, iter_lines, name_of
from regen_core.text.limits import IN_MEMORY, Limits
from regen_core.trees.tree import ROOT, Token, Tree, list_children, top_down

_NAME = re.compile(r"\.conll-?[ux]?(\.(gz|bz2|xz))?$", re.IGNORECASE)
_SPACED_COLUMNS = re.compile(" {2,}")
# DEPS and MISC are never read, so they may be missing.
_COLUMNS_READ, _COLUMNS = 8, 10
_MOST_SHOWN = 8


def is_treebank(name: str) -> bool:
    """Return whether a file's name is that of a CoNLL-U file, compressed or not."""
    return _NAME.search(name) is not None


def read_treebank(source: Source, *, limits: Limits = IN_MEMORY) -> list[Tree]:
    """Read the trees of a CoNLL-U file. Multiword tokens and empty nodes are passed over."""
    return list(iter_treebank(source, limits=limits))


def iter_treebank(source: Source, *, limits: Limits = IN_MEMORY) -> Iterator[Tree]:
    """Read as `read_treebank` does, a tree at a time."""
    return _parse(iter_lines(source, limits=limits), name_of(source))


def parse_tree(conllu: str) -> Tree:
    """Return the tree of one sentence in CoNLL-U."""
    first, *others = _parse(conllu.split("\n"), None)
    if others:
        raise InputError("There is more than one sentence.", "Give one.", line=others[0].line)
    return first


def _parse(lines: Iterable[str], file: str | None) -> Iterator[Tree]:
    count = 0
    for filled, group in groupby(enumerate(lines, 1), key=lambda entry: bool(entry[1].strip())):
        block = [(number, line.strip()) for number, line in group]
        if filled and not all(line.startswith("#") for _, line in block):
            count += 1
            yield _Block(block, count, file).parse()
    if not count:
        raise InputError("There are no sentences.", "Give a treebank in CoNLL-U.", file)


@dataclass
class _Block:
    lines: list[tuple[int, str]]
    number: int
    file: str | None
    sent_id: str = ""

    def parse(self) -> Tree:
        found: dict[int, tuple[int, Token]] = {}
        for number, line in self.lines:
            if line.startswith("#"):
                self.sent_id = dict(parse_comment_line(line)).get("sent_id") or self.sent_id
            elif token := self._parse_word(number, line):
                if token.id in found:
                    cause = f"the id {token.id} was already used on line {found[token.id][0]}."
                    mend = "Give each word its own id, and leave a blank line between sentences."
                    raise self._error(cause, mend, number)
                found[token.id] = number, token
        if not found:
            raise self._error("it has no words.", "Add its word lines, or remove it.", self.lines[0][0])
        numbers, tokens = zip(*(found[key] for key in sorted(found)), strict=True)
        tokens = self._link(tokens, numbers)
        self._check_shape(tokens, numbers)
        conllu = "".join(f"{line}\n" for _, line in self.lines)
        return Tree(tokens, self.sent_id or str(self.number), self.lines[0][0], conllu)

    def _parse_word(self, number: int, line: str) -> Token | None:
        """Return the word, with its head still an id. None for a multiword token or an empty node."""
        # `conllu.parse_line` would also cut at two spaces inside a column, shifting the rest without a sign.
        cells = line.split("\t") if "\t" in line else _SPACED_COLUMNS.split(line)
        key = _parse_or_none(parse_id_value, cells[0])
        if isinstance(key, tuple):
            return None
        if not _COLUMNS_READ <= len(cells) <= _COLUMNS:
            cause = f"the line has {len(cells)} column{'s' * (len(cells) > 1)}, where CoNLL-U has {_COLUMNS}."
            raise self._error(cause, "Put tabs between the columns, and # before a comment.", number)
        if not key:
            raise self._error(f"“{cells[0]}” is not a word's id.", "Number the words from 1.", number)
        form, *rest = map(str.strip, cells[1:_COLUMNS_READ])
        if not form:
            raise self._error(f"word {key} is empty.", "Fill in its FORM, the second column.", number)
        lemma, upos, xpos, feats, head, label = ("" if cell == "_" else cell for cell in rest)
        if (head_id := _parse_or_none(parse_int_value, head)) is None:
            cause = f"“{form}” has “{head}” as its head." if head else f"“{form}” has no head."
            raise self._error(cause, "Put its head's id in the seventh column, or 0 for the root.", number)
        return Token(key, form, lemma, upos, xpos, feats, head_id, label)

    def _link(self, tokens: tuple[Token, ...], numbers: tuple[int, ...]) -> tuple[Token, ...]:
        indices = {token.id: index for index, token in enumerate(tokens)} | {0: ROOT}
        for token, number in zip(tokens, numbers, strict=True):
            if token.head not in indices:
                cause = f"the head of “{token.form}” is missing: there is no word {token.head}."
                raise self._error(cause, "Give it the id of a word in the sentence, or 0.", number)
        return tuple(token._replace(head=indices[token.head]) for token in tokens)

    def _check_shape(self, tokens: tuple[Token, ...], numbers: tuple[int, ...]) -> None:
        children = list_children(tokens)
        if len(roots := children[ROOT]) > 1:
            cause = f"it has {len(roots):,} roots: {_name_words(tokens, roots, ', ')}."
            raise self._error(cause, "Keep one head of 0, and attach the others.", numbers[roots[1]])
        if unreached := set(range(len(tokens))).difference(top_down(children)):
            cycle = _find_cycle(tokens, min(unreached))
            path = _name_words(tokens, [*cycle, cycle[0]], " -> ")
            cause = f"{'its' if roots else 'it has no root, and its'} heads form a cycle: {path}."
            mend = f"Give one of these words {'another head' if roots else 'the head 0'}."
            raise self._error(cause, mend, numbers[cycle[0]])

    def _error(self, cause: str, mend: str, line: int) -> InputError:
        name = f" ({self.sent_id})" if self.sent_id else ""
        return InputError(f"In sentence {self.number}{name}, {cause}", mend, self.file, line)


def _parse_or_none(parse: Any, cell: str) -> Any:
    try:
        return parse(cell.strip())
    except (ParseException, ValueError):
        return None


def _find_cycle(tokens: tuple[Token, ...], index: int) -> list[int]:
    steps: dict[int, int] = {}
    while index not in steps:
        steps[index] = len(steps)
        index = tokens[index].head
    return list(steps)[steps[index] :]


def _name_words(tokens: tuple[Token, ...], indices: list[int], between: str) -> str:
    names = [f"“{tokens[index].form}” ({tokens[index].id})" for index in indices[:_MOST_SHOWN]]
    return between.join(names + ["…"] * (len(indices) > _MOST_SHOWN))
