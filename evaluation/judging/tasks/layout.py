"""Laying out a study's comparisons in the order in which they go to judges."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from django.db import connection

from evaluation.judging.rules import Configuration
from evaluation.judging.tasks.seats import SHUFFLE_MODULUS
from evaluation.models import Comparison, Matchup, Output, Study, System
from evaluation.storage.batches import delete_rows, insert_rows
from regen_core.errors import InputError

Outputs = dict[int, dict[int, tuple[int, str]]]


class Planned(NamedTuple):
    matchup_id: int
    item_id: int
    output_a_id: int
    output_b_id: int
    first_swapped: bool
    sweep: int
    shuffle: int


def load_outputs(study: Study, names: set[str]) -> Outputs:
    """Return output ids and texts by system and item. The systems in `names` must have them all."""
    outputs: Outputs = defaultdict(dict)
    rows = Output.objects.filter(system__study=study, item__sampled=True)
    for maker, item, output, text in rows.values_list("system", "item", "id", "text").iterator(10_000):
        outputs[maker][item] = (output, text.strip())
    sentences = study.items.filter(sampled=True).count()
    for system in study.systems.filter(name__in=names):
        if missing := sentences - len(outputs[system.id]):
            cause = f"System “{system.name}” has no output for {missing} of {sentences} sentences."
            raise InputError(cause, "Let its generation finish, or retry it, and launch again.")
    return outputs


def lay_out(matchups: list[Matchup], outputs: Outputs, seed: int) -> Iterator[tuple[Matchup, int, int, int]]:
    """Yield a Latin square: each sweep meets every sentence once, and each batch every pair of systems.

    A batch's comparisons share a `shuffle`, so they go out together, and coverage is even at any moment.
    """
    random = Random(f"comparisons:{seed}")
    items = sorted(outputs[matchups[0].a_id])
    random.shuffle(items)
    width = len(matchups)
    batches = [(items[at : at + width], random.sample(matchups, width)) for at in range(0, len(items), width)]
    for sweep in range(width):
        random.shuffle(batches)
        shuffles = sorted(random.sample(range(1, SHUFFLE_MODULUS), len(batches)))
        for shuffle, (batch, turn) in zip(shuffles, batches, strict=True):
            for index, item in enumerate(batch):
                yield turn[(index + sweep) % width], item, sweep, shuffle


def plan(matchups: list[Matchup], outputs: Outputs, config: Configuration) -> Iterator[Planned]:
    """Yield the comparisons to show, and count on each matchup the identical outputs passed over."""
    random = Random(f"sides:{config.seed}")
    sides: dict[int, list[bool]] = defaultdict(list)
    for matchup in matchups:
        matchup.identical = 0
    for matchup, item, sweep, shuffle in lay_out(matchups, outputs, config.seed):
        (a, text_a), (b, text_b) = outputs[matchup.a_id][item], outputs[matchup.b_id][item]
        if text_a == text_b and config.identical == "skip":
            matchup.identical += 1
            continue
        # An odd quota gives one side a seat more. Dealing that side in twos evens it out over the study.
        pending = sides[matchup.id] = sides[matchup.id] or random.sample([False, True], 2)
        yield Planned(matchup.id, item, a, b, pending.pop(), sweep, shuffle)


def build_comparisons(study: Study, config: Configuration, *, active: bool = True) -> list[Matchup]:
    """Lay out the pairs of systems that judges have not been given yet, and return their matchups.

    What an interrupted call left is dropped first. The caller holds the study.
    """
    given = list(study.matchups.select_related("a", "b")) if study.launched_at else []
    leftovers = Matchup.with_hidden.filter(study=study).exclude(pk__in=[each.pk for each in given])
    if study.launched_at:
        leftovers = leftovers.filter(b__status=System.Status.PROPOSED)
    delete_rows(study, Comparison.objects.filter(matchup__in=leftovers))
    leftovers.delete()
    known = {(each.a.name, each.b.name) for each in given}
    pairs = [pair for pair in config.system_pairs() if pair not in known]
    outputs = load_outputs(study, {name for pair in pairs for name in pair})
    systems = {system.name: system for system in study.systems.all()}
    matchups = Matchup.objects.bulk_create(Matchup(study=study, a=systems[a], b=systems[b]) for a, b in pairs)
    if matchups:
        shared = {"study_id": study.pk, "quota": config.judgements_per_pair, "active": active}
        insert_rows(study, Comparison, Planned._fields, plan(matchups, outputs, config), **shared)
        Matchup.with_hidden.bulk_update(matchups, ["identical"])
    if connection.vendor == "postgresql":
        # Until it knows of the new rows, the planner may sort them all for each judge.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE evaluation_comparison")
    return matchups


def count_comparisons(study: Study, config: Configuration) -> int:
    """Count the comparisons that a launch would make. An output yet to be generated is taken to differ."""
    outputs = load_outputs(study, set())
    by_name = {system.name: outputs[system.id] for system in study.systems.all()}
    total = len(config.system_pairs()) * study.items.filter(sampled=True).count()
    if config.identical == "skip":
        for a, b in config.system_pairs():
            first, second = by_name.get(a, {}), by_name.get(b, {})
            total -= sum(first[item][1] == second[item][1] for item in first.keys() & second.keys())
    return total
