"""Evidence that a study's files are out of line, which stops its launch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from evaluation.studies.checks.concerns import Concern
from evaluation.studies.inputs.materials import Materials, Part
from evaluation.studies.inputs.overlap import Overlap, WordIndex
from evaluation.studies.inputs.shifts import cached_trigrams, find_slip
from evaluation.studies.inputs.titles import Role, turn_of
from regen_core.text.media import media_kind

PEERS = 4


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str


def find_misalignment(materials: Materials, suspects: Sequence[Part]) -> Iterator[Concern]:
    """Yield a refusal for each of `suspects` whose rows seem to belong to other sentences."""
    evidence = _Evidence(materials)
    evidence.gather(suspects)
    faults = {part: fault for part in suspects if (fault := evidence.against(part))}
    for part, fault in faults.items():
        # Outputs that are out of step put the source out of step with them.
        if part.role != Role.SOURCE or part.joined.conflict or len(faults) == 1:
            yield Concern.about(part, fault.kind, fault.message)


def _is_comparable(part: Part) -> bool:
    return part.role not in (Role.TAG, Role.DOCUMENT) and not any(map(media_kind, part.joined.texts[:1]))


class _Evidence:
    def __init__(self, materials: Materials) -> None:
        self._keys = materials.keys
        self._texts = [part for part in materials.parts if part.role in (Role.ORIGINAL, Role.OUTPUT)]
        self._source = next((part for part in materials.parts if part.role == Role.SOURCE), None)
        self._index = cache(lambda part: WordIndex(part.joined.texts))
        self._overlap = cache(self._compare)
        self._fault = cache(self._find_fault)
        self._trigrams = cached_trigrams()

    def gather(self, suspects: Sequence[Part]) -> None:
        """Compare the suspects with one peer after another, so that each peer's lines are read once."""
        for peer in self._texts:
            for part in suspects:
                if _is_comparable(part) and not part.joined.conflict and peer in self._peers(part):
                    self._fault(part, peer)

    def against(self, part: Part) -> Fault | None:
        if part.joined.conflict:
            return Fault("conflict", part.joined.conflict)
        if not _is_comparable(part):
            return None
        peers = self._peers(part)
        faults = [fault for peer in peers if (fault := self._fault(part, peer))]
        if 2 * len(faults) > len(peers) and self._is_to_blame(part, peers):
            return faults[0]
        return self._other_turn(part) or self._unrelated(part, peers)

    def _peers(self, part: Part) -> list[Part]:
        return [each for each in self._texts if each is not part][:PEERS]

    def _is_to_blame(self, part: Part, peers: list[Part]) -> bool:
        """Choose between the only two columns: by the source if it sides with one, or else the later."""
        if len(self._texts) != 2 or part.role == Role.SOURCE:
            return True
        off = [each for each in self._texts if self._source and self._fault(each, self._source)]
        return part is (off[0] if len(off) == 1 else self._texts[1])

    def _compare(self, part: Part, peer: Part) -> Overlap:
        return self._index(peer).compare(part.joined.texts)

    def _find_fault(self, part: Part, peer: Part) -> Fault | None:
        subject = f"{part.label[0].upper()}{part.label[1:]} {'looks' if part.role == Role.OUTPUT else 'look'}"
        if slip := find_slip(part.joined.texts, peer.joined.texts, self._trigrams):
            offset, start = slip
            lines = "a line" if abs(offset) == 1 else f"{abs(offset)} lines"
            message = (
                f"{subject} shifted by {lines} against {peer.label}, from about sentence "
                f"{self._keys[start]}. Look there for a {'missing' if offset > 0 else 'spare'} line."
            )
            return Fault("shifted", message)
        if (overlap := self._overlap(part, peer)).out_of_order:
            own, other = (self._keys[at] for at in overlap.misplaced[0])
            message = (
                f"{subject} to be in another order than {peer.label}: the text for sentence {own} matches "
                f"sentence {other}. Put the files in one order, or give them ids."
            )
            return Fault("shuffled", message)
        return None

    def _other_turn(self, part: Part) -> Fault | None:
        parts = [*filter(None, [self._source]), *self._texts]
        first = next((each for each in parts if turn_of(each.joined.column.title)), part)
        own, usual = turn_of(part.joined.column.title), turn_of(first.joined.column.title)
        if own and own != usual:
            message = f"Turn {own} is read for {part.label}, but turn {usual} for {first.label}. Choose one."
            return Fault("turns", message)
        return None

    def _unrelated(self, part: Part, peers: list[Part]) -> Fault | None:
        """Find outputs that have nothing in common with texts that agree with each other."""
        witnesses = [*peers, *filter(None, [self._source])][:2]
        if part.role != Role.OUTPUT or len(witnesses) < 2 or part.joined.by_prompt:
            return None
        if self._overlap(*witnesses).in_line and all(
            self._overlap(part, each).unrelated for each in witnesses
        ):
            message = (
                f"{part.label} has hardly a word in common with {witnesses[0].label} on the same rows, "
                "though the other files agree. It may be for other sentences, in another order or in "
                "another language."
            )
            return Fault("unrelated", message)
        return None
