"""Whether automatic gold for word order is fair, and whether the intervals of people's scores cover.

    python -m benchmarks.people_ordering SENTENCES.txt

Every order here is made by a script.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import django

from regen_core.questions.word_order import WordOrder
from regen_core.stats.common.design import Design, OrderedBag, OrderedBags
from regen_core.stats.word_order import analyse_word_order
from regen_core.text.tokenise import tokenise

QUESTION = WordOrder(key="order", text="?")
RUNS, POPULATION = 300, 20_000
#: Bags, judges, and judges for each bag.
DESIGNS = [(20, 6, 3), (100, 6, 3), (100, 20, 3)]

Change = Callable[[list[str], Random], list[str]]


def move_run(words: list[str], random: Random) -> list[str]:
    start, middle, end = sorted(random.sample(range(len(words)), 3))
    return words[:start] + words[middle:end] + words[start:middle] + words[end:]


def swap_two(words: list[str], random: Random) -> list[str]:
    one, other = random.sample(range(len(words) - 1), 2)
    return [words[{one: other, other: one}.get(at, at)] for at in range(len(words))]


CHANGES: dict[str, Change] = {
    "a run of words moved": move_run,
    "two words swapped": swap_two,
    "both": lambda words, random: swap_two(move_run(words, random), random),
    "random": lambda words, random: random.sample(words, len(words)),
}


def measure_gold(bags: list[list[str]], random: Random) -> None:
    from evaluation.judging.screening.bag_gold import EASY_WORDS, pairs_needed

    gold = [bag for bag in bags if pairs_needed(bag) and len(bag) <= EASY_WORDS + 1]
    for name, change in CHANGES.items():
        graded = (
            QUESTION.is_right(change(bag, random), {"orders": [bag], "pairs": pairs_needed(bag)})
            for bag in gold * 50
        )
        print(f"{name}: {fmean(graded):.1%} pass, on {len(gold)} sentences")


def slip(words: list[str], rate: float, random: Random) -> str:
    for _ in range(sum(random.random() < rate for _ in words)):
        words = move_run(words, random)
    return " ".join(words)


def simulate(bags: list[list[str]], count: int, judges: int, each: int, random: Random) -> Any:
    """Analyse one study. Its judges move a run for 2% to 14% of the words, and its system for 15%."""
    rates, ordered = [random.uniform(0.02, 0.14) for _ in range(judges)], []
    for item, words in enumerate(random.choices(bags, k=count)):
        people = {
            str(judge): slip(words, rates[judge], random) for judge in random.sample(range(judges), each)
        }
        ordered.append(OrderedBag(str(item), " ".join(words), people, {"system": slip(words, 0.15, random)}))
    return analyse_word_order(Design(word_order=OrderedBags(key="order", bags=ordered)))


def figures(found: Any) -> dict[str, tuple[float, list[float]]]:
    people, [system], agreement = found["people"], found["systems"], found["agreement"]
    return {
        "BLEU": (people["bleu"], people["interval"]),
        "exact": (people["exact"], people["exact_interval"]),
        "difference": (system["difference"], system["difference_interval"]),
        "agreement": (agreement["exact"], agreement["exact_interval"]),
    }


def measure_coverage(bags: list[list[str]], random: Random) -> None:
    truth = figures(simulate(bags, POPULATION, POPULATION, 2, random))
    for design in DESIGNS:
        runs = [figures(simulate(bags, *design, random)) for _ in range(RUNS)]
        covered = {
            name: fmean(run[name][1][0] <= value <= run[name][1][1] for run in runs)
            for name, (value, _) in truth.items()
        }
        print(design, ", ".join(f"{name} {share:.1%}" for name, share in covered.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    lines = parser.parse_args().sentences.read_text("utf-8").splitlines()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evaluation.site.settings")
    django.setup()
    bags = [bag for bag in map(tokenise, lines) if 5 <= len(bag) <= 20]
    measure_gold(bags, Random(0))
    measure_coverage(bags, Random(0))


if __name__ == "__main__":
    main()
