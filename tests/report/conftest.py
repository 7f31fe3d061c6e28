import random

import pytest

from regen_core.stats import Design, Judgement, Judgements, analyse


@pytest.fixture
def results_of():
    """Analyses made-up answers: {(a, b): (a wins, ties, b wins)}, spread over judges and sentences."""

    def build(counts, judges=20, **design):
        rng = random.Random(1)
        rows = []
        for (a, b), (a_wins, ties, b_wins) in counts.items():
            winners = [a] * a_wins + [None] * ties + [b] * b_wins
            rng.shuffle(winners)
            for at, winner in enumerate(winners):
                one, two = rng.sample([a, b], 2)
                choice = {one: "1", two: "2", None: "tie"}[winner]
                rows.append(Judgement(f"j{at % judges}", f"s{at // 5}", one, two, choice))
        systems = list(dict.fromkeys(name for pair in counts for name in pair))
        return analyse(Judgements.from_rows(rows), Design(systems=systems, pairs=list(counts), **design))

    return build


@pytest.fixture
def table_5():
    return {("2g", "3g"): (124, 142, 234), ("2g", "4g"): (102, 124, 274), ("3g", "4g"): (92, 201, 207)}
