"""People's BLEU, against sacreBLEU and a bootstrap."""

from itertools import permutations
from random import Random

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from regen_core.ordering.bootstrap import bootstrap_differences
from regen_core.questions.word_order import WordOrder
from regen_core.stats import Design, analyse
from regen_core.stats.common.design import OrderedBag, OrderedBags


def slip(text, random, times=1):
    for _ in range(times):
        text = " ".join(WordOrder(key="k", text="?").about([text]).simulate([], random))
    return text


def make_bags(count, judges):
    """`judges(bag's number)` gives each judge of the bag, with how careless they are."""
    random = Random(1)
    texts = [" ".join(f"w{at}" for at in range(random.randint(6, 15))) for _ in range(count)]
    return [
        OrderedBag(
            f"{at:03}",
            text,
            {name: slip(text, random, times) for name, times in judges(at).items()},
            {"lm": slip(text, random, 3), "short": text.rpartition(" ")[0]},
        )
        for at, text in enumerate(texts)
    ]


def results_of(bags):
    return analyse([], Design(word_order=OrderedBags(key="k", bags=bags)))["word_order"]


def bleu(pairs):
    written, originals = zip(*pairs, strict=True)
    return pytest.approx(corpus_bleu(written, [originals], lowercase=True).score)


def test_scores_are_sacrebleus_with_each_bag_weighing_the_same():
    bags = make_bags(30, lambda at: {f"j{(at + n) % 8}": 1 for n in range(1 + 2 * (at % 2))})
    found = results_of(bags)

    def balanced(some):
        return [
            (text, bag.original) for bag in some for text in [*bag.people.values()] * (3 // len(bag.people))
        ]

    assert found["people"]["bleu"] == bleu(balanced(bags))
    assert found["people"]["exact"] == pytest.approx(np.mean([a == b for a, b in balanced(bags)]))
    for system in found["systems"]:
        assert system["bleu"] == bleu((bag.outputs[system["name"]], bag.original) for bag in bags)
    assert [band["words"] for band in found["by_length"]] == [[6, 10], [11, 15]]
    short = [bag for bag in bags if len(bag.original.split()) <= 10]
    assert found["by_length"][0]["people"]["bleu"] == bleu(balanced(short))
    pairs = [pair for bag in bags for pair in permutations(bag.people.values(), 2)]
    assert (found["agreement"]["pairs"], found["agreement"]["bleu"]) == (len(pairs) / 2, bleu(pairs))
    assert found["agreement"]["exact"] == pytest.approx(np.mean([a == b for a, b in pairs]))
    assert results_of(bags[::-1]) == found


def test_one_judges_intervals_are_those_of_a_paired_bootstrap():
    bags = make_bags(150, lambda at: {"j": 1})
    found = results_of(bags)
    texts = {"people": [bag.people["j"] for bag in bags]}
    texts |= {name: [bag.outputs[name] for bag in bags] for name in ("lm", "short")}
    resampled = bootstrap_differences(texts, [bag.original for bag in bags])
    assert found["speaks_for"] == "panel"
    assert [each["verdict"] for each in found["systems"]] == ["people_higher", "system_higher"]
    for system, difference in zip(found["systems"], resampled[:2], strict=True):
        assert system["difference_interval"] == pytest.approx(difference.interval, abs=0.6)


def test_judges_who_differ_widen_the_interval():
    widths = [
        np.ptp(results_of(make_bags(240, lambda at, name=name: {name(at): at % 6}))["people"]["interval"])
        for name in (lambda at: f"j{at}", lambda at: f"j{at % 6}")
    ]
    assert widths[1] > 3 * widths[0]
