"""Coverage and width of model-assisted intervals, on simulated judgements; and the saving on MT-Bench.

python -m benchmarks.assisted [--runs 2000] [--data FOLDER]
"""

import argparse
import gzip
import io
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from regen_core.stats import Design, analyse
from regen_core.stats.common.columns import Floats
from regen_core.stats.importing import ImportOptions, read_judgements
from regen_core.stats.models.assisted import Assisted, Mean, assist
from regen_core.text.files import Upload

GPT4 = "gpt4_pair"
COVERAGE, WIDEST, SHARE_NEEDED = 0.93, 1.03, 0.5
#: In standard deviations of an item's effect. An answer within TIE of zero is a tie.
EFFECT, TASTE, NOISE, TIE = 0.3, 0.3, 0.7, 0.4
#: What a model sees of the truth, what it adds, and its own noise.
MODELS = {"good": (1.0, 0.0, 0.3), "biased": (1.0, -1.0, 0.5), "useless": (0.0, 0.5, 1.0)}


@dataclass(frozen=True)
class Plan:
    items: int
    by_people: int
    each: int
    judges: int


PLANS = [Plan(1000, 100, 3, 12), Plan(300, 30, 3, 3), Plan(2000, 300, 1, 20), Plan(100, 60, 5, 10)]


def as_choice(seen: Floats) -> Floats:
    return np.sign(seen) * (np.abs(seen) > TIE)


def expected_choice(taste: Floats, spread: float) -> float:
    return float(np.mean(ndtr((EFFECT + taste - TIE) / spread) - ndtr((-EFFECT - taste - TIE) / spread)))


def simulate(random: Generator, plan: Plan, model: str, choices: bool) -> tuple[Assisted, float, float]:
    """Return an estimate, the truth for its judges, and the truth for judges in general."""
    quality, taste = EFFECT + random.normal(size=plan.items), random.normal(0, TASTE, plan.judges)
    item = np.repeat(np.arange(plan.by_people), plan.each)
    judge = random.random((plan.by_people, plan.judges)).argsort()[:, : plan.each].ravel()
    sight, bias, noise = MODELS[model]
    answers = quality[item] + taste[judge] + random.normal(0, NOISE, len(item))
    predicted = sight * quality + bias + random.normal(0, noise, plan.items)
    truths = EFFECT + taste.mean(), EFFECT
    if choices:
        answers, predicted, spread = as_choice(answers), as_choice(predicted), np.hypot(1, NOISE)
        truths = expected_choice(taste, spread), expected_choice(np.zeros(1), np.hypot(spread, TASTE))
    mean = Mean(answers, np.ones(len(item)), judge, item, predicted[item], predicted, np.arange(plan.items))
    return assist([(1, mean)], step=2 if choices else answers.std()), *truths


def coverage(random: Generator, runs: int) -> bool:
    print("answers  items  people  each  judges  model    coverage  new judges  mean width  widest")
    met = True
    for choices, plan, model in ((c, p, m) for c in (True, False) for p in PLANS for m in MODELS):
        rows = []
        for _ in range(runs):
            found, these, general = simulate(random, plan, model, choices)
            margin, new = found.assisted.margin(0.05), found.assisted_new.margin(0.05)
            value = found.assisted.value
            rows.append(
                (
                    abs(value - these) <= margin,
                    abs(value - general) <= new,
                    margin / found.people.margin(0.05),
                )
            )
        (covered, covered_new, width), widest = np.mean(rows, axis=0), np.max(rows, axis=0)[2]
        met &= min(covered, covered_new) >= COVERAGE and widest <= WIDEST
        print(
            f"{'choices' if choices else 'scores':7}  {plan.items:5}  {plan.by_people:6}  {plan.each:4}  "
            f"{plan.judges:6}  {model:7}  {covered:8.1%}  {covered_new:10.1%}  {width:10.2f}  {widest:6.2f}"
        )
    return met


def halving(random: Generator, runs: int, items: int = 2000, by_people: int = 200) -> bool:
    """Set people on `by_people` items, with a model at a correlation of 0.8, beside twice as many alone."""

    def margins(count: int) -> tuple[float, float]:
        item, predicted = np.arange(count), random.normal(size=items)
        answers = 0.8 * predicted[:count] + 0.6 * random.normal(size=count)
        mean = Mean(answers, np.ones(count), item % 20, item, predicted[:count], predicted, np.arange(items))
        found = assist([(1, mean)], step=1)
        return found.assisted.margin(0.05), found.people.margin(0.05)

    assisted = np.mean([margins(by_people)[0] for _ in range(runs)])
    alone = np.mean([margins(2 * by_people)[1] for _ in range(runs)])
    needed = (assisted / alone) ** 2 / 2
    print(
        f"\nCorrelation 0.8, {items:,} items: ±{assisted:.3f} from {by_people} human judgements and a model,"
    )
    print(f"±{alone:.3f} from {2 * by_people} alone. For one width it takes {needed:.0%} of the judgements.")
    return bool(needed <= SHARE_NEEDED)


def mt_bench(random: Generator, data: Path, draws: int = 30) -> None:
    """Give the saving on all the people's votes, and on those about a random 30 of the 80 prompts."""
    files = [data / "judgements" / f"mtbench-{who}.jsonl.gz" for who in ("people", "gpt4")]
    both = Upload("mtbench.jsonl", io.BytesIO(b"".join(gzip.decompress(file.read_bytes()) for file in files)))
    table = read_judgements(both, ImportOptions(where=["turn=1"])).judgements
    by_model = table.judge == table.judges.index(GPT4)
    print("\nMT-Bench, turn 1\nprompts  human judgements  saved  share  correlation")
    for prompts, repeats in ((len(table.items), 1), (30, draws)):
        rows = []
        for _ in range(repeats):
            drawn = np.isin(table.item, random.permutation(len(table.items))[:prompts])
            results = analyse(table.where(by_model | drawn), Design(model_judges=[GPT4]))
            sums = (sum(row[key] for row in results["assisted"]) for key in ("judgements", "saved"))
            rows.append((*sums, results["model_judges"][0]["correlation"]))
        given, saved, correlation = np.mean(rows, axis=0)
        print(
            f"{prompts:7}  {given:16.0f}  {saved:5.0f}  {saved / (given + saved):5.0%}  {correlation:11.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--data", type=Path, default=os.environ.get("REGEN_TEST_DATA"))
    options, random = parser.parse_args(), np.random.default_rng(1)
    met = coverage(random, options.runs) & halving(random, options.runs)
    if options.data:
        mt_bench(random, options.data)
    raise SystemExit(0 if met else "A target is missed.")


if __name__ == "__main__":
    main()
