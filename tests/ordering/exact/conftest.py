from random import Random

import pytest

from regen_core.lm import load_model, train_models
from regen_core.ordering.exact import proof
from tests.ordering.exact.oracles import LETTERS


@pytest.fixture(scope="session")
def dense_models(tmp_path_factory, compiled_solver):
    """Orders 2 to 6 of a language of twelve words, in which any bag spells many n-grams."""
    folder, random = tmp_path_factory.mktemp("dense"), Random(1)
    tastes = {pair: [random.random() ** 4 for _ in LETTERS] for pair in range(len(LETTERS) ** 2)}
    lines = []
    for _ in range(600):
        line = random.choices(range(len(LETTERS)), k=2)
        for _ in range(random.randint(1, 10)):
            line += random.choices(range(len(LETTERS)), tastes[line[-2] * len(LETTERS) + line[-1]])
        lines.append(" ".join(LETTERS[letter] for letter in line))
    (folder / "corpus.txt").write_text("\n".join(lines))
    paths = {order: folder / f"{order}.arpa" for order in range(2, 7)}
    train_models(folder / "corpus.txt", paths, tokenised=True)
    return {order: load_model(path) for order, path in paths.items()}


@pytest.fixture
def counted(monkeypatch):
    """Narrows the beams until short bags need lattices too. Lists the units that the lattices counted."""
    units, refine = [], proof.refine

    def record(lattice, counts, prices, chosen, floor, deadline):
        units.extend(chosen)
        return refine(lattice, counts, prices, chosen, floor, deadline)

    monkeypatch.setattr(proof, "refine", record)
    for width in ("FIRST_WIDTH", "WIDER", "WIDEST", "LATTICE_WIDTH"):
        monkeypatch.setattr(proof, width, 1)
    monkeypatch.setattr(proof, "SHORTEST_ANNEALED", 10)
    monkeypatch.setattr(proof, "STRIDE", 0.2)
    return units
