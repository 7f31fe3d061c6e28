"""The cost and the error rate of studies that aim at the best of 12 systems, their top 3 or their order.

python -m benchmarks.aims cost [--studies 100]      judgements needed, beside plain optional stopping
python -m benchmarks.aims errors [--studies 200]    wrong answers where systems are equal or run in a circle
python -m benchmarks.aims real [--studies 5]        the best of 12, through the real judging and results code

The first two use the planner's fast simulation, which calls the real test and the real choice of pairs.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy.special import expit

from benchmarks.stopping import Pair, judge_to_the_end, launch, scratch_site
from regen_core.stats.aims.choosing import Aim, Evidence, choose_pairs
from regen_core.stats.aims.simulation import Contest, evenly_spaced
from regen_core.stats.common.columns import Floats, Mask
from regen_core.stats.preference.sequential import SequentialTest, session_length, settle
from regen_core.stats.simulation import Population

SIZE, ALPHA = 12, 0.05
PAIRS = np.triu_indices(SIZE, 1)
AIMS = {"best": Aim(1, ALPHA), "top 3": Aim(3, ALPHA), "order": Aim(None, ALPHA)}


def people(preference: float, judge_spread: float = 0.5) -> Population:
    return Population(preference=preference, tie_rate=0.3, sentence_spread=1.5, judge_spread=judge_spread)


def plain_stopping(evidence: Evidence, room: Mask, *, until_best: bool = False) -> Mask:
    """Hand out each pair until it is settled. With `until_best`, close the study once one has beaten all."""
    ahead = evidence.log_evidence
    two_sided = np.minimum(1, 2 * np.exp(-np.maximum(ahead, ahead.T)[PAIRS]))
    settled = np.zeros_like(room)
    settled[PAIRS] = settle([SequentialTest(p, 0, 0, 0) for p in two_sided.tolist()], ALPHA)
    settled |= settled.T
    has_best = (settled & (ahead > ahead.T)).sum(axis=1).max() == SIZE - 1
    return np.zeros_like(room) if until_best and has_best else room & ~settled


def contest(aim: Aim, log_odds: Floats, population: Population, items: int) -> Contest:
    return Contest(log_odds, population, items, session_length(len(PAIRS[0]), aim.top))


def judge_answer(aim: Aim, evidence: Evidence, log_odds: Floats) -> str:
    claims = aim.answer(aim.shown(evidence))
    return "open" if claims is None else "right" if (log_odds[claims] > 0).all() else "wrong"


def measure_cost(options: argparse.Namespace) -> None:
    rng, population = np.random.default_rng(0), people(options.preference)
    log_odds = evenly_spaced(SIZE, population)
    rules: dict[str, Any] = {name: (aim, partial(choose_pairs, aim)) for name, aim in AIMS.items()}
    rules["plain"] = AIMS["order"], plain_stopping
    rules["plain, to a best"] = AIMS["order"], partial(plain_stopping, until_best=True)
    for name, (aim, rule) in rules.items():
        count = options.studies // (1 if name == "best" else 5)
        studies = [contest(aim, log_odds, population, options.sentences).run(rule, rng) for _ in range(count)]
        median, high = np.percentile([each.answers.sum() for each in studies], [50, 90])
        ends = [judge_answer(aim, each.evidence, log_odds) for each in studies if name in AIMS]
        print(
            f"{name:17} {count} studies: median {median:.0f}, 90th percentile {high:.0f}, judges "
            f"{np.median([each.judges for each in studies]):.0f}; wrong {ends.count('wrong')}, "
            f"open {ends.count('open')}"
        )


def count_errors(options: argparse.Namespace) -> None:
    """Try the hardest cases, in which one false win is enough for a wrong answer."""
    rng, population = np.random.default_rng(0), people(0.7, judge_spread=1)
    twins, circle = evenly_spaced(SIZE, population), evenly_spaced(SIZE, population)
    twins[0, 1] = twins[1, 0] = 0
    circle[0, 2], circle[2, 0] = -0.1, 0.1
    cases = {"all equal": np.zeros((SIZE, SIZE)), "two equal at the top": twins, "circle of three": circle}
    aim = AIMS["best"]
    for name, log_odds in cases.items():
        run = partial(
            contest(aim, log_odds, population, options.sentences).run, partial(choose_pairs, aim), rng
        )
        studies = [run() for _ in range(options.studies // (1 if log_odds.any() else 5))]
        ends = [judge_answer(aim, each.evidence, log_odds) for each in studies]
        median = np.median([each.answers.sum() for each in studies])
        print(f"{name:21} wrong in {ends.count('wrong')} of {len(ends)}; median {median:.0f} judgements")


class SharedCrowd:
    """Answers for one study. An item's effect and a judge's taste belong to a system, as in `Contest`."""

    def __init__(self, population: Population, random: Random) -> None:
        self.population, self.random, self.step = population, random, population.log_odds()
        self.effects: dict[object, float] = defaultdict(lambda: random.gauss(0, 0.5**0.5))

    def choose(self, judge: object, item: object, pair: Pair, swapped: bool) -> str:
        if self.random.random() < self.population.tie_rate:
            return "tie"
        a, b = (
            self.population.sentence_spread * self.effects["item", item, name]
            + self.population.judge_spread * self.effects["judge", judge, name]
            - self.step * int(name[1:])
            for name in pair
        )
        return "2" if (self.random.random() < expit(b - a)) != swapped else "1"


def run_real(options: argparse.Namespace, folder: Path) -> None:
    from django.db import transaction

    from evaluation.reports.results import study_results
    from regen_core.report.prose.finding import describe_finding

    for seed in range(options.studies):
        random = Random(seed)
        names = [f"s{place}" for place in random.sample(range(SIZE), SIZE)]
        with transaction.atomic():
            stopping = {"enabled": True} if options.plain else {"aim": "best"}
            study = launch(
                folder, names, options.sentences, seed=seed, judgements_per_pair=1, stopping=stopping
            )
            judge_to_the_end(study, SharedCrowd(people(options.preference), random))
            results = study_results(study)
            left_out = results["left_out"]
            regular = results["judgements"] + sum(left_out["uncounted"].values())
            print(f"{regular} regular answers, {left_out['gold'] + left_out['quiz']} gold and quiz,", end=" ")
            print(f"{len(results['judges'])} judges. The best is s0. {describe_finding(results)}", flush=True)
            transaction.set_rollback(True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=["cost", "errors", "real"])
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--preference", type=float, default=0.65, help="of each system over the next")
    parser.add_argument("--plain", action="store_true", help="for real: optional stopping with no aim")
    options = parser.parse_args()
    if options.case == "real":
        with scratch_site() as folder:
            run_real(options, folder)
    else:
        (measure_cost if options.case == "cost" else count_errors)(options)


if __name__ == "__main__":
    main()
