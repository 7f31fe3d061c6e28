"""Columns that differ only in a number: `system1`, `system2`, or the entries of a JSON list."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from regen_core.stats.importing.answers import is_missing, plain, usual_meaning
from regen_core.stats.importing.frame import CodedColumn, Frame, combine
from regen_core.stats.importing.layout.fields import (
    ANSWERS,
    Fields,
    holds_choices,
    holds_scores,
    shape_of,
    system_names,
)
from regen_core.stats.importing.layout.names import is_criterion, is_named_as, keys_of
from regen_core.stats.importing.layout.reshaping import Block, cut_out, find_blocks, gather, number_of
from regen_core.stats.importing.options import ImportOptions, NeedsMapping, Offer

FindFields = Callable[[Frame], Fields]
_IN_A_LIST = re.compile(r"\.(\d+)(?=\.)")
_LAST_NUMBER = re.compile(r"(\d+(?=\D*$)|(?<=[ _.-])[a-e]$)", re.IGNORECASE)
_PLACES = "(places)"
_HOLDS_ANSWERS, _NAMED_FOR_JUDGES, _HOLDS_SYSTEMS, _OTHER = range(4)


class Family(NamedTuple):
    stem: str
    pattern: str
    members: dict[str, str]
    """Number -> column."""


def find_families(frame: Frame, numbering: re.Pattern[str] = _LAST_NUMBER) -> list[Family]:
    families: dict[str, Family] = {}
    for name in frame.columns:
        if found := numbering.search(name):
            pattern = f"{name[: found.start(1)]}{{}}{name[found.end(1) :]}"
            family = families.setdefault(pattern, Family(cut_out(name, [found.span(1)]), pattern, {}))
            family.members[number_of(found[1])] = name
    return [each for each in families.values() if len(each.members) > 1 or numbering is _IN_A_LIST]


def gather_numbered(frame: Frame, find: FindFields, options: ImportOptions, depth: int = 2) -> Frame:
    """Gather numbered columns if that is what it takes to find the answers, or as far as that helps."""
    if not depth or _is_whole(frame, find(frame), options):
        return frame
    partial, unexplained = frame, []
    for specs in dict.fromkeys(_ways_to_gather(frame, find(frame), options)):
        long = gather(frame, find_blocks(frame, specs))
        if "{}" in specs[0] and not _explains_its_numbers(long, find(long)):
            unexplained.append(specs)
            continue
        if _scores_systems_alike(long, find(long)):
            continue
        long = gather_numbered(long, find, options, depth - 1)
        if _is_whole(long, find(long), options):
            return long
        partial = long if partial is frame else partial
    if unexplained:
        raise _ask_about_numbers(frame, unexplained)
    return partial


def gather_wide(frame: Frame, specs: Sequence[str], keep: Collection[str]) -> Frame:
    """Gather the columns that the user names, after any JSON list that they lie inside."""
    outer = specs[0].partition(".")[0]
    inside = "." in specs[0] and not re.match(r"[^.]*\.(\d|\{|\*)", specs[0])
    if inside and any(name.startswith(f"{outer}.1.") for name in frame.columns):
        frame = gather(frame, find_blocks(frame, [f"{outer}.{{}}.*"]))
    return gather(frame, find_blocks(frame, specs, keep))


def _is_whole(frame: Frame, fields: Fields, options: ImportOptions) -> bool:
    shape = shape_of(fields, options)
    mapped = all(field in fields for field in ANSWERS if options.columns.get(field))
    return bool(shape) and mapped


def _scores_systems_alike(long: Frame, fields: Fields) -> bool:
    """Tell whether systems were gathered without their answers, so that each would get the same."""
    answers = {name for field in ANSWERS for name in fields.get(field, ())}
    return (
        fields.get("system", [""])[0] in long.gathered and bool(answers) and answers.isdisjoint(long.gathered)
    )


def _ways_to_gather(frame: Frame, fields: Fields, options: ImportOptions) -> Iterator[tuple[str, ...]]:
    """Yield the patterns for each set of numbered columns that may hold answers, or else systems."""
    sides = {name for field, names in fields.items() if re.match("(system|text)_", field) for name in names}
    for numbering in (_IN_A_LIST, _LAST_NUMBER):
        families = find_families(frame, numbering)
        for role, anchor in sorted(
            ((_role(each, options), each) for each in families), key=lambda two: two[0]
        ):
            names = list(anchor.members.values())
            if role == _NAMED_FOR_JUDGES:
                cells = frame[names[0]]
                if holds_choices(cells, system_names(frame, fields, options)) or holds_scores(cells):
                    yield tuple(f"judge={name}" for name in names)
            elif role != _OTHER and not sides.issuperset(names):
                peers = [each for each in families if _go_together(anchor, each)]
                if _are_choices(anchor, peers):  # The pair's columns stay, even if their numbers match.
                    peers = [each for each in peers if sides.isdisjoint(each.members.values())]
                yield tuple(each.pattern for each in peers)


def _are_choices(family: Family, peers: list[Family]) -> bool:
    """Tell answers about a whole pair from a rating of each of its sides."""
    stem = family.stem.removesuffix("s")
    has_judges = any(is_named_as(each.stem, "judge") for each in peers)
    return has_judges or (is_named_as(stem, "choice") and "rating" not in keys_of(stem))


def _role(family: Family, options: ImportOptions) -> int:
    stem = re.sub(r"\.\d+", "", family.stem)
    mapped = [name.strip() for field in ANSWERS for name in options.columns.get(field, "").split(",")]
    singular = [stem, stem.removesuffix("s")]
    if stem in mapped or is_criterion(stem) or any(is_named_as(each, *ANSWERS) for each in singular):
        return _HOLDS_ANSWERS
    if is_named_as(stem, "judge"):
        return _NAMED_FOR_JUDGES
    return _HOLDS_SYSTEMS if is_named_as(stem, "system") or is_named_as(stem[:-1], "system") else _OTHER


def _go_together(one: Family, two: Family) -> bool:
    """Tell whether two families are parts of one JSON list, or have the same numbers."""
    if ".{}." in one.pattern:
        return two.pattern.startswith(one.pattern.partition("{}")[0] + "{}")
    return one.members.keys() <= two.members.keys() and ".{}." not in two.pattern


def _explains_its_numbers(long: Frame, fields: Fields) -> bool:
    """Tell whether gathered columns name the judge, item or system that each number stood for."""
    naming = ("judge", "item", "turn", "question", "system", "system_1", "pair")
    named = {name for field in naming for name in fields.get(field, ())}
    return any(name in named or _IN_A_LIST.search(name) for name in long.gathered)


def _ask_about_numbers(frame: Frame, ways: list[tuple[str, ...]]) -> NeedsMapping:
    offers = []
    for specs in ways[:2]:
        patterns = list(dict.fromkeys(re.sub(r"(?<=\.\{\}\.).*", "*", spec) for spec in specs))
        name = patterns[0].replace("{}", "N")
        fields = ("rank",) if "ranking" in name.lower() else ("judge", "item", "system", "question")
        for field in (*fields, ""):
            label = f"In {name}, each N is one {field}" if field else f"In {name}, N means nothing"
            offers.append(
                Offer(label, ImportOptions(wide=[each.replace("{}", f"{{{field}}}") for each in patterns]))
            )
    cause = "The answers are in numbered columns, and the file does not say what the numbers stand for."
    return NeedsMapping(cause, "Say which:", frame.name, frame.header_line, offers)


def pair_off(frame: Frame, find: FindFields) -> Frame:
    """Turn a choice among three or more systems, or a ranking of them, into pairs in the order shown."""
    fields, families = find(frame), find_families(frame)
    numbered = {
        stem: family
        for stem in ("system", "rank", "text")
        for family in families
        if f"{stem}_2" in fields and fields.get(f"{stem}_1", [""])[0] in family.members.values()
    }
    if "system" not in numbered or len(numbered["system"].members) < 3:
        return frame
    if "rank" in numbered:
        long = _gather_pairs(frame, fields, numbered)
        # WMT marks a system that was not ranked with -1.
        unranked = [long[fields[side][0]].test(("", "-1").__contains__) for side in ("rank_1", "rank_2")]
        return long.drop([_PLACES]).take(~(unranked[0] | unranked[1]))
    return _pair_off_choices(frame, fields, numbered) if len(fields.get("choice", ())) == 1 else frame


def _gather_pairs(frame: Frame, fields: Fields, numbered: dict[str, Family]) -> Frame:
    """Make a row for each two systems, in the columns of the first two."""
    places = numbered["system"].members
    blocks = [
        Block(
            {_PLACES: " ".join(pair)},
            {
                fields[f"{stem}_{side}"][0]: family.members[place]
                for stem, family in numbered.items()
                for side, place in enumerate(pair, 1)
                if place in family.members
            },
        )
        for pair in combinations(places, 2)
    ]
    long = replace(gather(frame, blocks), gathered=())
    first, second = (long[fields[side][0]].test(bool) for side in ("system_1", "system_2"))
    return long.take(first & second).note(f"Each row of up to {len(places)} systems is read as its pairs.")


def _pair_off_choices(frame: Frame, fields: Fields, numbered: dict[str, Family]) -> Frame:
    """Let the best beat each of the others, and each beat the worst if that was asked too."""
    names = [*fields["choice"], *[name for name in frame.columns if "worst" in keys_of(name)][:1]]
    picks = {name: _find_picks(frame, name, numbered["system"]) for name in names}
    if any("?" in each.counts for each in picks.values()):
        return frame
    long = _gather_pairs(frame.assign(picks), fields, numbered)
    winners = combine(_winner, *(long[name] for name in (_PLACES, *names)))
    return long.drop([_PLACES, *names[1:]]).assign({names[0]: winners}).take(winners.test(bool))


def _find_picks(frame: Frame, name: str, family: Family) -> CodedColumn:
    """Return the number of the system that each row picks, "tie", or "?" if that cannot be told."""

    def pick(answer: str, *systems: str) -> str:
        meaning, place = usual_meaning(answer), number_of(re.split(r"[ _]", plain(answer))[-1])
        named = [number for number, system in zip(family.members, systems, strict=True) if system == answer]
        if is_missing(answer) or (meaning and meaning.choice == "tie"):
            return "tie" if meaning else "missing"
        places = {*named, *[place] * (place in family.members)}
        return places.pop() if len(places) == 1 else "?"

    return combine(pick, frame[name], *map(frame.__getitem__, family.members.values()))


def _winner(places: str, best: str, worst: str = "") -> str:
    one, two = places.split()
    if best in ("tie", "missing"):
        return "tie" if best == "tie" else "n/a"
    return "first" if best == one or worst == two else "second" if best == two or worst == one else ""
