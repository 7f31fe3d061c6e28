import numpy as np
import pytest

from regen_core.stats import Judgement


@pytest.fixture
def counted_rows():
    """Rows with given counts: (a, b, a's wins, ties, b's wins) for each pair, five answers to a sentence."""

    def make(*pairs, judges=20):
        rows = []
        for a, b, *counts in pairs:
            choices = np.random.default_rng(0).permutation(np.repeat(["1", "tie", "2"], counts))
            for at, choice in enumerate(choices.tolist()):
                shown = (a, b, choice) if at % 2 else (b, a, {"1": "2", "2": "1"}.get(choice, choice))
                rows.append(Judgement(f"j{at % judges}", f"s{at // 5}", *shown))
        return rows

    return make


@pytest.fixture
def random_rows():
    """Answers from a Davidson model, with an effect on each system for each sentence and each judge."""

    def make(strengths, *, seed=0, items=60, judges=12, each=3, nu=0.6, sentence=0.0, taste=0.0):
        rng, size, rows = np.random.default_rng(seed), len(strengths), []
        by_item, by_judge = rng.normal(0, sentence, (items, size)), rng.normal(0, taste, (judges, size))
        for item, a, b in np.ndindex(items, size, size):
            for judge in rng.permutation(judges)[:each] if a < b else ():
                one, two = (a, b) if rng.random() < 0.5 else (b, a)
                felt = strengths + by_item[item] + by_judge[judge]
                half = (felt[two] - felt[one]) / 2
                weights = np.cumsum([np.exp(-half), nu, np.exp(half)])
                choice = ["1", "tie", "2"][np.searchsorted(weights, rng.random() * weights[-1])]
                rows.append(Judgement(f"j{judge}", f"s{item}", f"sys{one}", f"sys{two}", choice))
        return rows

    return make
