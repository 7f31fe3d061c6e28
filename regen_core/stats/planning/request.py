"""What a plan is asked for, and the sizes that follow from that."""

import math
from dataclasses import dataclass

from regen_core.errors import InputError
from regen_core.stats.common.verdicts import FEW
from regen_core.stats.simulation import (
    Population,
)

MAX_SENTENCES, MAX_AIM_SYSTEMS = 1_000_000, 40
RANGES = {
    "top": (1, 199),
    "preference": (0.501, 0.99),
    "difference": (0.001, 100),
    "outputs": (1, 7),
    "systems": (2, 200),
    "system_pairs": (1, 19_900),
    "power": (0.5, 0.99),
    "alpha": (0.0001, 0.2),
    "judgements_per_pair": (1, 100),
    "pairs_per_judge": (1, 100_000),
    "sentences": (2, MAX_SENTENCES),
    "judges": (1, 100_000),
    "tie_rate": (0, 0.95),
    "identical_rate": (0, 0.95),
    "sentence_spread": (0, 5),
    "judge_spread": (0, 5),
    "output_spread": (0, 100),
    "rating_spread": (0.001, 100),
    "taste_spread": (0, 100),
    "seconds_per_pair": (0.1, 3600),
    "reading_seconds": (0, 3600),
    "quiz_pairs": (0, 100),
    "gold_rate": (0, 1),
    "exclusion_rate": (0, 0.9),
    "hourly_pay": (0, 1_000_000),
    "fee_rate": (0, 5),
    "seed": (0, 2**32),
}


@dataclass(frozen=True, kw_only=True)
class PlanRequest:
    preference: float = 0.6
    """The better system's share of the answers other than ties."""
    difference: float | None = None
    """Between two systems' mean ratings, in points. Given this, the plan is for ratings."""
    outputs: int | None = None
    """On a screen: by default one for ratings, or else two. More, with no difference, are ranked."""
    systems: int = 2
    aim: str | None = None
    """One of "best", "top" and "order". Each system then has `preference` over the next."""
    top: int | None = None
    system_pairs: int | None = None
    """By default, every pair of the systems."""
    power: float = 0.8
    alpha: float = 0.05
    judgements_per_pair: int = 5
    pairs_per_judge: int = 50
    sentences: int | None = None
    """Given this, the plan reports the power of that size."""
    judges: int | None = None
    """A fixed panel that shares all the work, in place of `pairs_per_judge`."""
    tie_rate: float = 0.3
    identical_rate: float = 0.0
    """The share of sentences on which two systems give the same text, which is not shown."""
    sentence_spread: float = 1.5
    judge_spread: float = 0.5
    """Both spreads are standard deviations in log odds."""
    output_spread: float = 0.5
    rating_spread: float = 0.7
    taste_spread: float = 0.2
    """These three are those of `Raters`."""
    seconds_per_pair: float = 10.0
    reading_seconds: float = 60.0
    quiz_pairs: int = 5
    gold_rate: float = 0.2
    """Gold pairs for each regular pair."""
    exclusion_rate: float = 0.1
    hourly_pay: float = 12.0
    fee_rate: float = 0.33
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                percent = high < 1 and 1 < value <= 100
                mend = f"Give a value from {low:,} to {high:,}" + f": {value:g}% is {value / 100:g}" * percent
                raise InputError(f"The value of {name.replace('_', ' ')} is {value}.", f"{mend}.")
        if self.pairs > (most := math.comb(self.systems, 2)):
            raise InputError(
                f"{self.systems} systems cannot make {self.pairs:,} pairs of systems: the most is {most:,}.",
                "Give the number of systems too, or fewer pairs.",
            )
        if self.size > self.systems:
            raise InputError(
                f"{self.systems} systems cannot fill a screen of {self.size}.", "Give more systems."
            )
        if self.size == 1 and not self.difference:
            raise InputError("One output on a screen can only be rated.", "Give the difference to detect.")
        if self.system_pairs and (self.difference or self.size != 2):
            raise InputError("System pairs are chosen only for a preference between two.", "Leave them out.")
        if self.aim or self.top:
            self._check_aim()

    def _check_aim(self) -> None:
        if self.aim not in ("best", "top", "order", None) or (self.aim in ("top", None)) != bool(self.top):
            raise InputError(
                "The aim is not clear.", "Aim at the best, the order, or the top with its number."
            )
        if self.difference or self.size != 2 or self.system_pairs or self.judges:
            mend = "Leave out the difference, outputs, system pairs and judges."
            raise InputError("An aim is for a preference among all pairs, judged by a crowd.", mend)
        if not (self.top or 1) < self.systems <= MAX_AIM_SYSTEMS:
            mend = f"Give from {(self.top or 1) + 1} to {MAX_AIM_SYSTEMS} systems."
            raise InputError(f"This aim cannot be planned for {self.systems} systems.", mend)

    @property
    def size(self) -> int:
        return self.outputs or (1 if self.difference else 2)

    @property
    def screens(self) -> int:
        """Return the screens for each sentence: its pairs, or else the fewest that show every system."""
        return self.pairs if self.size == 2 else math.ceil(self.systems / self.size)

    @property
    def pairs(self) -> int:
        return self.system_pairs or math.comb(self.systems, 2)

    @property
    def panel(self) -> bool:
        """Tell whether the judges are too few for any verdict but the panel's."""
        return self.judges is not None and self.judges < FEW

    @property
    def population(self) -> Population:
        return Population(
            preference=self.preference,
            tie_rate=self.tie_rate,
            sentence_spread=self.sentence_spread,
            judge_spread=self.judge_spread,
        )

    def shown(self, sentences: int) -> int:
        return sentences if self.difference else max(1, round(sentences * (1 - self.identical_rate)))

    def shared(self, sentences: int) -> int:
        """Return the sentences on which a given pair of systems shares a screen."""
        share = min(self.screens * math.comb(self.size, 2) / self.pairs, 1)
        return max(1, round(self.shown(sentences) * share))

    def judges_for(self, sentences: int) -> int:
        judgements = self.shown(sentences) * self.judgements_per_pair * self.screens
        return self.judges or max(FEW, self.judgements_per_pair, math.ceil(judgements / self.pairs_per_judge))
