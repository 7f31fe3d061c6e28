"""Optional stopping, simulated through the real assignment, screening and results code.

python -m benchmarks.stopping paper [--studies 40]    judgements needed at the paper's effect sizes
python -m benchmarks.stopping equal [--studies 10]    false verdicts between three equal systems

Equal systems run to their full quota, which is slow. But until a pair settles, who is handed what does not
depend on the answers. So each study's schedule is also replayed with fresh answers, which gives the same
chance of a false verdict from thousands of studies. Django is imported late, once it has a scratch home.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from scipy.special import expit
from tqdm import trange

from benchmarks.error_rates import verdicts
from regen_core.stats import Judgement, Judgements
from regen_core.stats.simulation import Population

if TYPE_CHECKING:
    from evaluation.models import Assignment, Study

SYSTEMS = ["2g", "3g", "4g"]
# Horvat and Byrne's Table 5: a's wins, ties, b's wins.
PAPER = {("2g", "3g"): (124, 142, 234), ("2g", "4g"): (102, 124, 274), ("3g", "4g"): (92, 201, 207)}
JUDGES_AT_ONCE = 5
GOLD_ACCURACY = 0.9

Pair = tuple[str, str]


@dataclass
class Crowd:
    """Answers for one study: each sentence and each judge has an effect of its own on each pair."""

    populations: dict[Pair, Population]
    random: Random

    def __post_init__(self) -> None:
        self.leads = {pair: population.log_odds() for pair, population in self.populations.items()}
        self.effects: dict[object, float] = defaultdict(lambda: self.random.gauss(0, 1))

    def choose(self, judge: object, item: object, pair: Pair, swapped: bool) -> str:
        population = self.populations[pair]
        if self.random.random() < population.tie_rate:
            return "tie"
        lead = self.leads[pair] + population.sentence_spread * self.effects["item", item, pair]
        lead += population.judge_spread * self.effects["judge", judge, pair]
        return "2" if (self.random.random() < expit(lead)) != swapped else "1"


class Answers(Protocol):
    random: Random

    def choose(self, judge: object, item: object, pair: Pair, swapped: bool) -> str: ...


def launch(folder: Path, systems: list[str], sentences: int, **settings: Any) -> "Study":
    from evaluation.config.study import parse_config
    from evaluation.studies.creation import create_study
    from evaluation.studies.launch import launch_study

    files: dict[str, Any] = {name: folder / name for name in ["originals", *systems]}
    for name, path in files.items():
        path.write_text("".join(f"This is line {n} of the {name} file.\n" for n in range(sentences)))
    config = {
        "slug": f"stopping-{settings['seed']}",
        "sentences": {"file": "originals"},
        "systems": [{"name": name, "file": name} for name in systems],
        **settings,
    }
    study = create_study(parse_config(config), files)
    study.simulated = True
    study.save(update_fields=["simulated"])
    launch_study(study)
    study.refresh_from_db()
    return study


def judge_to_the_end(study: "Study", crowd: Answers) -> None:
    """Several judges work at once, so some are always part of the way through when a pair settles."""
    from evaluation.judging.progress import study_progress
    from evaluation.judging.rules import Rules
    from evaluation.judging.simulation.scripted import add_scripted_judge, answer_one

    random = crowd.random
    asked = Rules.of(study).questionnaire
    lineups = {each.pk: (each.names[0], each.names[1]) for each in study.lineups.with_systems()}
    pairs = {task: lineups[lineup] for task, lineup in study.tasks.values_list("id", "lineup")}

    def choose(shown: "Assignment") -> dict[str, str]:
        if shown.gold is None:
            pair = pairs[shown.task_id or 0]
            return {"choice": crowd.choose(shown.judge_id, shown.item_id, pair, shown.order == "10")}
        expected = asked.reorder(shown.gold.expected, shown.order)
        return asked.answer_gold(expected, random, rightly=random.random() < GOLD_ACCURACY)

    working = [add_scripted_judge(study, "careful", random.getrandbits(32)) for _ in range(JUDGES_AT_ONCE)]
    while working:
        judge = random.choice(working)
        if not answer_one(judge, choose):
            working.remove(judge)
            if not study_progress(study).complete:
                working.append(add_scripted_judge(study, "careful", random.getrandbits(32)))


def replay(study: "Study", populations: dict[Pair, Population], times: int, random: Random) -> list[bool]:
    """Tell whether any pair gets a verdict, at any look or at the end, for each fresh set of answers."""
    from evaluation.judging.observations import iter_answers
    from evaluation.reports.results import study_design

    design = study_design(study)
    rows = [answer for answer in iter_answers(study) if answer.purpose == "regular" and answer.counted]
    found = []
    for _ in range(times):
        crowd, fresh = Crowd(populations, random), []
        for row in rows:
            a, b = sorted(row.systems)
            fresh.append(
                Judgement(row.judge, row.item, a, b, crowd.choose(row.judge, row.item, (a, b), False))
            )
        pairs = verdicts(Judgements.from_rows(fresh), design)
        found.append(any(pair["verdict"].endswith("_better") for pair in pairs))
    return found


def simulate(options: argparse.Namespace, folder: Path) -> None:
    from django.db import transaction

    from evaluation.reports.results import study_results

    populations = {
        pair: Population(
            preference=b / (a + b) if options.case == "paper" else 0.5,
            tie_rate=ties / (a + ties + b),
            sentence_spread=1.5,
            judge_spread=options.judge_spread,
        )
        for pair, (a, ties, b) in PAPER.items()
    }
    settings = {"judgements_per_pair": options.judgements_per_pair, "stopping": {"enabled": True}}
    if options.pairs_per_judge:
        settings["pairs_per_judge"] = options.pairs_per_judge
    documents, replays = [], []
    for seed in trange(options.studies, disable=None):
        with transaction.atomic():
            study, random = launch(folder, SYSTEMS, options.sentences, seed=seed, **settings), Random(seed)
            judge_to_the_end(study, Crowd(populations, random))
            documents.append(study_results(study))
            if options.case == "equal" and not study.lineups.exclude(settled_at=None).exists():
                replays += replay(study, populations, options.replays, random)
            transaction.set_rollback(True)
    report(documents, replays)


def report(documents: list[dict[str, Any]], replays: list[bool]) -> None:
    costs = {
        "regular answers": [
            each["judgements"] + sum(each["left_out"]["uncounted"].values()) for each in documents
        ],
        "of which counted": [each["judgements"] for each in documents],
        "gold answers": [each["left_out"]["gold"] for each in documents],
        "quiz answers": [each["left_out"]["quiz"] for each in documents],
        "judges": [len(each["judges"]) for each in documents],
    }
    for name, values in costs.items():
        print(f"{name:18} median {np.median(values):6.0f}   90th percentile {np.percentile(values, 90):6.0f}")
    settled = sum(all(pair["sequential"]["settled"] for pair in each["pairs"]) for each in documents)
    verdicts = [
        [pair["verdict"] for pair in each["pairs"] if pair["verdict"].endswith("_better")]
        for each in documents
    ]
    print(f"studies: {len(documents)}; all settled: {settled}; with any verdict: {sum(map(bool, verdicts))}")
    print(f"verdicts for the earlier system: {sum(each.count('a_better') for each in verdicts)}")
    if replays:
        print(f"replayed studies with any false verdict: {np.mean(replays):.1%} of {len(replays)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=["paper", "equal"])
    parser.add_argument("--studies", type=int, default=10)
    parser.add_argument("--replays", type=int, default=300)
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--judgements-per-pair", type=int, default=5)
    parser.add_argument("--pairs-per-judge", type=int)
    parser.add_argument("--judge-spread", type=float, default=0.5)
    options = parser.parse_args()
    with scratch_site() as folder:
        simulate(options, folder)


@contextmanager
def scratch_site() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(REGEN_HOME=folder, DATABASE_URL="", CELERY_BROKER_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "evaluation.site.settings"
        import django

        django.setup()
        from evaluation.site.database import migrate

        migrate()
        yield Path(folder)


if __name__ == "__main__":
    main()
