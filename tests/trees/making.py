"""Trees for the tests."""

import random
from pathlib import Path

from regen_core.trees import parse_tree

FIXTURES = Path(__file__).parents[2] / "fixtures" / "trees"
TRAIN, TEST = FIXTURES / "train.conllu", FIXTURES / "test.conllu"


def conllu(*words):
    """Each word is "form TAG head label"."""
    rows = (word.split() for word in words)
    return "".join(
        f"{key}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        for key, (form, tag, head, label) in enumerate(rows, 1)
    )


def make_tree(*words):
    return parse_tree(conllu(*words))


def chain(size):
    return make_tree(*(f"w{index} NOUN {index} nmod" for index in range(size)))


def star(size):
    """One head with dependents that all differ in word and tag."""
    return make_tree("saw VERB 0 root", *(f"w{index} T{index} 1 obl" for index in range(1, size)))


def disguise(tree, seed, *, recase=False):
    """The same unordered tree, with its words renumbered, its lines shuffled and its spacing marks random."""
    chance = random.Random(seed)
    ids = [*chance.sample(range(1, len(tree.tokens) + 1), len(tree.tokens)), 0]
    lines = []
    for key, token in zip(ids, tree.tokens, strict=False):
        form = chance.choice([token.form.lower(), token.form.capitalize()]) if recase else token.form
        cells = [key, form, token.lemma, token.upos, token.xpos, token.feats, str(ids[token.head])]
        cells += [token.label, "_", chance.choice(["_", "SpaceAfter=No"])]
        lines.append("\t".join(str(cell or "_") for cell in cells))
    chance.shuffle(lines)
    return parse_tree("\n".join(lines))


def random_tree(chance, size):
    """So few kinds of word that ties abound."""
    kinds = ["the DET {} det", "The DET {} det", "boat NOUN {} obl", "zzz NOUN {} obl", "qqq NOUN {} obl"]
    heads = [0, *(chance.randint(1, min(index, 3)) for index in range(1, size))]
    return make_tree(*(chance.choice(kinds).format(head) for head in heads))
