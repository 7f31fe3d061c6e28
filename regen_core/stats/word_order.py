"""How well people order bags of words, beside systems on the same bags: BLEU, exact matches and agreement.

Each bag weighs the same, however many people ordered it. Corpus BLEU is no mean, so the delta method gives
each sentence a value whose mean is BLEU and varies as BLEU does. Those values go to the clustered t test.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regen_core.stats.common.clustered import (
    ClusteredMean,
    Clusters,
    clustered_mean,
    clustered_share,
    t_test,
)
from regen_core.stats.common.columns import Floats, Ints, Mask
from regen_core.stats.common.design import Design, OrderedBag
from regen_core.stats.common.figures import Row, figure, interval
from regen_core.stats.common.verdicts import FEW, holm
from regen_core.text.bleu import choose_tokeniser, corpus_bleu, count_ngrams
from regen_core.text.scripts import count_words
from regen_core.text.tiles import is_same_order

__all__ = ["analyse_word_order"]

#: The most words in each band of lengths but the last.
BANDS = (5, 10, 15, 20, 30)
#: For their BLEU against each other, a sentence is set against this many others at most.
MOST_PARTNERS = 9


@dataclass(frozen=True)
class _Scored:
    """An entry for each person's sentence; or for a system, its own sentence for the same bag."""

    ngrams: Ints
    exact: Mask

    def __getitem__(self, rows: Ints | Mask) -> "_Scored":
        return _Scored(self.ngrams[rows], self.exact[rows])


@dataclass(frozen=True)
class _Sample:
    """An entry for each person's sentence. With no `judge`, intervals hold only for these judges."""

    judge: Ints | None
    cluster: Ints
    weight: Floats
    alpha: float

    def __getitem__(self, rows: Mask) -> "_Sample":
        judge = None if self.judge is None else self.judge[rows]
        return _Sample(judge, self.cluster[rows], self.weight[rows], self.alpha)

    def mean(self, values: Floats) -> ClusteredMean:
        return clustered_mean(values, self.judge, self.cluster, weights=self.weight)

    def share(self, values: Floats | Mask) -> ClusteredMean:
        found = clustered_share(values, self.judge, self.cluster, weights=self.weight)  # type: ignore[arg-type]
        # Sentences of one bag are alike, so where none or all match, Wilson's bound must count bags.
        return replace(found, answers=np.minimum(found.answers, found.items), smallest_p=np.zeros(1))

    def interval(self, found: ClusteredMean, low: float, high: float) -> list[float | None] | None:
        """Return the interval, unless it would rest on only a few bags."""
        if found.items[0] < FEW:
            return None
        return interval(*np.clip(np.concatenate(found.interval(self.alpha)), low, high))


def analyse_word_order(design: Design) -> Row:
    """Return the `word_order` part of a results document."""
    assert design.word_order is not None
    task = design.word_order
    bags = sorted((bag for bag in task.bags if bag.people), key=lambda bag: bag.item)
    judges = sorted({judge for bag in bags for judge in bag.people})
    head: Row = {"key": task.key, "text": task.text, "judgements": sum(len(bag.people) for bag in bags)}
    head |= {"judge_count": len(judges), "item_count": len(bags)}
    head["document_count"] = len({bag.document for bag in bags} - {""}) or None
    if not bags:
        empty: Row = {"people": None, "systems": [], "by_length": [], "agreement": None, "bleu_signature": ""}
        return head | empty | {"speaks_for": "judges"}
    tokeniser = choose_tokeniser([bag.original for bag in bags], task.language)
    bag = np.repeat(np.arange(len(bags)), [len(each.people) for each in bags])
    sample = _describe_design(bags, bag, design.alpha)
    sentences = [each.people[judge] for each in bags for judge in sorted(each.people)]
    people, signature = _score(sentences, [bags[at].original for at in bag], tokeniser)
    originals = [each.original for each in bags]
    systems = {
        name: _score([each.outputs[name] for each in bags], originals, tokeniser)[0][bag]
        for name in bags[0].outputs
    }
    lengths = np.array(list(map(count_words, originals)))[bag]
    return head | {
        "speaks_for": "panel" if sample.judge is None else "judges",
        **_compare(people, systems, sample),
        "by_length": list(_by_length(lengths, people, systems, sample)),
        "agreement": _agreement(sentences, bag, sample, tokeniser),
        "bleu_signature": signature,
    }


def _describe_design(bags: list[OrderedBag], bag: Ints, alpha: float) -> _Sample:
    judge = np.unique([name for each in bags for name in sorted(each.people)], return_inverse=True)[1]
    names = [f"document {each.document}" if each.document else f"item {each.item}" for each in bags]
    weight = 1 / np.bincount(bag)[bag]
    is_panel = Clusters(np.zeros_like(judge), judge, 1, weight).effective()[0] < FEW - 0.5
    return _Sample(None if is_panel else judge, np.unique(names, return_inverse=True)[1][bag], weight, alpha)


def _score(sentences: list[str], originals: list[str], tokeniser: str) -> tuple[_Scored, str]:
    ngrams, signature = count_ngrams(sentences, originals, tokeniser=tokeniser)
    return _Scored(ngrams, np.array(list(map(is_same_order, sentences, originals)))), signature


def _linearise(ngrams: Ints, weight: Floats, sentences: float) -> Floats:
    """Return a value for each row, whose weighted mean is the BLEU of a corpus of that many sentences."""
    mean = np.average(ngrams, axis=0, weights=weight)
    relative = np.divide(ngrams, mean, out=np.ones(ngrams.shape), where=mean > 0)
    slope = (relative[:, 2:6] - relative[:, 6:]).mean(axis=1)
    if 0 < mean[0] < mean[1]:  # The brevity penalty.
        slope += mean[1] / mean[0] * (relative[:, 0] - relative[:, 1])
    lengths = np.rint(1e12 * mean[:2]).astype(np.int64)  # sacreBLEU wants them whole, and uses their ratio.
    return corpus_bleu([*lengths.tolist(), *(sentences * mean[2:]).tolist()]) * (1 + slope)


def _describe(values: Floats, exact: Mask, sample: _Sample) -> Row:
    bleu, share = sample.mean(values), sample.share(exact)
    return {
        "bleu": figure(bleu.mean[0]),
        "interval": sample.interval(bleu, 0, 100) if np.ptp(values) > 1e-9 else None,
        "exact": figure(share.mean[0]),
        "exact_interval": sample.interval(share, 0, 1),
    }


def _compare(people: _Scored, systems: dict[str, _Scored], sample: _Sample) -> Row:
    """Score people and systems, and test each system's BLEU against people's."""
    human, rows, p_values = _linearise(people.ngrams, sample.weight, len(sample.weight)), [], []
    for name, scored in systems.items():
        values = _linearise(scored.ngrams, sample.weight, sample.weight.sum())
        gap = sample.mean(values - human)
        rows.append({"name": name, **_describe(values, scored.exact, replace(sample, judge=None))})
        is_tested = gap.items[0] >= FEW and gap.variance[0] > 1e-18
        ends = sample.interval(gap, -100, 100) if is_tested else None
        rows[-1] |= {"difference": figure(gap.mean[0]), "difference_interval": ends}
        p_values.append(t_test(gap.mean / np.sqrt(gap.variance), gap.df)[0] if is_tested else np.nan)
    for row, p, corrected in zip(rows, p_values, holm(p_values), strict=True):
        verdict = "system_higher" if row["difference"] > 0 else "people_higher"
        undecided = "not_tested" if np.isnan(p) else "no_difference_shown"
        row |= {"p": figure(p), "holm_p": figure(corrected)}
        row["verdict"] = verdict if corrected <= sample.alpha else undecided
    return {"people": _describe(human, people.exact, sample), "systems": rows}


def _by_length(lengths: Ints, people: _Scored, systems: dict[str, _Scored], sample: _Sample) -> Iterator[Row]:
    band = np.searchsorted(BANDS, lengths)
    for rows in (band == each for each in np.unique(band)):
        found = _compare(people[rows], {name: each[rows] for name, each in systems.items()}, sample[rows])
        untested = [{key: row[key] for key in ("name", *found["people"])} for row in found["systems"]]
        size = {"item_count": round(sample.weight[rows].sum()), "judgements": int(rows.sum())}
        words = [int(lengths[rows].min()), int(lengths[rows].max())]
        yield {"words": words, **size, "people": found["people"], "systems": untested}


def _agreement(sentences: list[str], bag: Ints, sample: _Sample, tokeniser: str) -> Row | None:
    """Say how alike two people's sentences for one bag are. None if no bag was ordered twice."""
    size = np.bincount(bag)[bag]
    if not (shared := size > 1).any():
        return None
    twins: dict[tuple[int, str], list[int]] = defaultdict(list)
    for row, (at, sentence) in enumerate(zip(bag.tolist(), sentences, strict=True)):
        twins[at, sentence.casefold()].append(row)
    alike = np.zeros(len(bag))
    for rows in twins.values():
        alike[rows] = (len(rows) - 1) / max(size[rows[0]] - 1, 1)
    # A judge is one of the two in twice as many pairs as their own share counts.
    values = 2 * alike - (np.bincount(bag, alike)[bag] / size)
    some, start = sample[shared], np.searchsorted(bag, bag)
    exact = some.share(values[shared])
    partners = np.minimum(size - 1, MOST_PARTNERS)
    one = np.repeat(np.arange(len(bag)), partners)
    step = np.arange(len(one)) - np.searchsorted(one, one) + 1
    other = start[one] + (one - start[one] + step) % size[one]
    texts = ([sentences[at] for at in side] for side in (one, other))
    ngrams, weight = count_ngrams(*texts, tokeniser=tokeniser)[0], sample.weight[one] / partners[one]
    return {
        "item_count": round(some.weight.sum()),
        "pairs": int((size - 1).sum()) // 2,
        "exact": figure(exact.mean[0]),
        "exact_interval": some.interval(exact, 0, 1),
        "bleu": figure(np.average(_linearise(ngrams, weight, len(one)), weights=weight)),
    }
