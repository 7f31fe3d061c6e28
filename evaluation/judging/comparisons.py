"""Laying out a study's comparisons in the order in which they go to judges."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from django.db import connection

from evaluation.judging.rules import Configuration
from evaluation.judging.seats import SHUFFLE_MODULUS
from evaluation.models import Matchup, Output, Study
from evaluation.studies.batches import brief_transaction
from evaluation.studies.holding import renew_hold
from regen_core.errors import InputError

# Small enough that judges in other studies never wait long for SQLite's one write lock.
ROWS_A_TRANSACTION = 1000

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
    """Output ids and texts by system and item, checked to be all there."""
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
    """A Latin square: each sweep meets every sentence once, and each batch in it every pair of systems once.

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
    """The comparisons to show. Counts the identical outputs that it passes over, on each matchup."""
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


def store(study: Study, planned: Iterator[Planned], quota: int) -> None:
    """Plain SQL, since building 300,000 model instances takes ten times as long as inserting them."""
    into = (
        f"INSERT INTO evaluation_comparison (study_id, quota, filled, active, {', '.join(Planned._fields)})"
    )
    shared = f"{study.pk:d}, {quota:d}, 0, true"
    arrays = [f"%s::{'boolean' if kind is bool else 'bigint'}[]" for kind in Planned.__annotations__.values()]
    while rows := list(islice(planned, ROWS_A_TRANSACTION)):
        with brief_transaction(), connection.cursor() as cursor:
            renew_hold(study)
            if connection.vendor == "postgresql":
                columns = ["{" + ",".join(map(str, column)) + "}" for column in zip(*rows, strict=True)]
                select = f"SELECT {shared}, * FROM unnest({', '.join(arrays)})"
                cursor.execute(f"{into} {select} ON CONFLICT DO NOTHING", columns)
            else:
                cursor.executemany(
                    f"{into} VALUES ({shared}{', %s' * len(arrays)}) ON CONFLICT DO NOTHING", rows
                )
    if connection.vendor == "postgresql":
        # Until it knows of the new rows, the planner may sort them all for each judge.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE evaluation_comparison")


def build_comparisons(study: Study, config: Configuration) -> None:
    """Adds the comparisons that the configuration asks for and the study lacks. Safe to run again."""
    pairs = config.system_pairs()
    outputs = load_outputs(study, {name for pair in pairs for name in pair})
    systems = {system.name: system for system in study.systems.all()}
    matchups = [Matchup.objects.get_or_create(study=study, a=systems[a], b=systems[b])[0] for a, b in pairs]
    if unsettled := [matchup for matchup in matchups if not matchup.settled_at]:
        store(study, plan(unsettled, outputs, config), config.judgements_per_pair)
        Matchup.objects.bulk_update(unsettled, ["identical"])


def count_comparisons(study: Study, config: Configuration) -> int:
    """How many a launch would make. An output that is yet to be generated is taken to differ."""
    outputs = load_outputs(study, set())
    by_name = {system.name: outputs[system.id] for system in study.systems.all()}
    total = len(config.system_pairs()) * study.items.filter(sampled=True).count()
    if config.identical == "skip":
        for a, b in config.system_pairs():
            first, second = by_name.get(a, {}), by_name.get(b, {})
            total -= sum(first[item][1] == second[item][1] for item in first.keys() & second.keys())
    return total
