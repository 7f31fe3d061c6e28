"""An aim (the best system, the top k or the whole order), and the pairs that still matter for it.

An aim is a claim about wins head to head: each of the top k is preferred to each of the rest, or every system
to every later one. So it assumes no transitivity, and with equal systems or a cycle it has no answer.

Each win needs one-sided evidence of K / level for K systems, though there are K (K - 1) possible wins. The
systems can always be lined up so that none truly beats the one before it (Rédei 1934). Any answer but that
line's own claims one of those K - 1 false wins, and one more false win covers the line's own, if it is wrong.
Ville's inequality bounds each of the K, whenever the pair is judged and whenever the study stops.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regen_core.stats.common.columns import Floats, Ints, Mask
from regen_core.stats.preference.sequential import EARLY_SHARE, SequentialTest

__all__ = ["Aim", "Evidence", "choose_pairs"]

AIM_SHARE = 1 - EARLY_SHARE
"""The share of alpha spent on the aim. The pairs' own verdicts keep theirs."""
#: The strengths that guide the choice are shrunk as by this many even answers. It bears on cost alone.
SHRINKAGE = 10


@dataclass(frozen=True)
class Evidence:
    """Square tables, each of a row's system against a column's."""

    log_evidence: Floats
    """The most yet seen that the row's is preferred."""
    wins: Floats

    @classmethod
    def of(cls, tests: Sequence[SequentialTest], pairs: Ints, systems: int) -> "Evidence":
        """Gather the tests of `pairs`, which are numbered as in `Judgements.pair`."""
        found = cls(np.zeros((systems, systems)), np.zeros((systems, systems)))
        for test, a, b in zip(tests, *np.divmod(pairs, systems), strict=True):
            found.log_evidence[[a, b], [b, a]] = test.log_evidence
            found.wins[[a, b], [b, a]] = test.wins
        return found

    @property
    def p(self) -> Floats:
        """Return the level at which each win may be part of an aim's answer."""
        p = np.minimum(1, len(self.wins) / AIM_SHARE * np.exp(-self.log_evidence))
        return np.where(p < p.T, p, 1)

    def strengths(self) -> Floats:
        """Return the ridge least-squares fit to the margins, which is only a guess at the order."""
        met = self.wins + self.wins.T
        normal = np.diag(met.sum(axis=1) + SHRINKAGE) - met
        return np.linalg.solve(normal, (self.wins - self.wins.T).sum(axis=1))


@dataclass(frozen=True)
class Aim:
    """To find the `top` systems, in any order, or with None the whole order."""

    top: int | None
    alpha: float

    def shown(self, evidence: Evidence) -> Mask:
        return evidence.p <= self.alpha

    def claims(self, merit: Floats | Ints) -> Mask:
        """Return the wins that the answer would claim if the systems stood in order of `merit`."""
        place = np.argsort(np.argsort(-merit, kind="stable"))
        tier = place if self.top is None else place >= self.top
        return tier[:, None] < tier

    def answer(self, shown: Mask) -> Mask | None:
        """Return the wins that make up the answer, or None while it is open."""
        # Whoever is above a cut has more wins than anyone below it, so only this order can be the answer.
        claims = self.claims(shown.sum(axis=1))
        return claims if shown[claims].all() else None


def choose_pairs(aim: Aim, evidence: Evidence, room: Mask) -> Mask:
    """Return the pairs to hand out, among those with `room` for answers. Both tables are symmetric.

    They are the wins that the likeliest answer still lacks. None is left only if the aim is settled, or if
    no answers that there is room for could settle it. Every pair bears on the whole order.
    """
    shown = aim.shown(evidence)
    undecided = room & ~shown & ~shown.T
    if aim.top is None:
        return undecided
    above, below, possible = _still_possible(aim.top, shown | undecided)
    useful = undecided & possible
    # A system that can only be above the cut, or only below it, goes there whatever its strength.
    likeliest = useful & aim.claims(evidence.strengths() + 10.0 * (above.astype(int) - below))
    chosen = likeliest if likeliest.any() else useful
    return (chosen | chosen.T) & (aim.answer(shown) is None)


def _still_possible(top: int, attainable: Mask) -> tuple[Mask, Mask, Mask]:
    """Return the systems that may yet be above the cut, those that may be below, and the wins across it."""
    # A system cannot be above the cut without those that it can no longer beat, nor they without theirs.
    size, needs = len(attainable), ~attainable
    for _ in range(size.bit_length()):
        needs = needs @ needs
    above, below = needs.sum(axis=1) <= top, needs.sum(axis=0) <= size - top
    reachable = (above | below).all() and above.sum() >= top and below.sum() >= size - top
    return above, below, above[:, None] & below & ~needs & reachable
