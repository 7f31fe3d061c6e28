"""Laying out a study's tasks in the order in which they go to judges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from evaluation.config.study import StudyConfig
from evaluation.judging import queries
from evaluation.judging.tasks.seats import SHUFFLE_MODULUS
from evaluation.models import Lineup, Member, Output, Study, System, Task
from evaluation.storage.batches import delete_rows, insert_rows
from regen_core.errors import InputError
from regen_core.questions.orders import screen_orders

#: Each system's text for each sampled item, by their ids.
Outputs = dict[int, dict[int, str]]


class Planned(NamedTuple):
    lineup_id: int
    item_id: int
    rotation: int
    sweep: int
    shuffle: int


def load_outputs(study: Study, names: set[str]) -> Outputs:
    """Return the sample's outputs. The systems in `names` must have them all."""
    outputs: Outputs = defaultdict(dict)
    rows = Output.objects.filter(system__study=study, item__sampled=True)
    for maker, item, text in rows.values_list("system", "item", "text").iterator(10_000):
        outputs[maker][item] = text.strip()
    sentences = study.items.filter(sampled=True).count()
    for system in study.systems.filter(name__in=names):
        if missing := sentences - len(outputs[system.id]):
            cause = f"System “{system.name}” has no output for {missing} of {sentences} sentences."
            raise InputError(cause, "Let its generation finish, or retry it, and launch again.")
    return outputs


def lay_out(lineups: list[Lineup], items: Iterable[int], seed: int) -> Iterator[tuple[Lineup, int, int, int]]:
    """Yield a Latin square: each sweep meets every item once, and each batch every lineup.

    A batch's tasks share a `shuffle`, so they go out together, and coverage is even at any moment.
    """
    random = Random(f"comparisons:{seed}")
    items = sorted(items)
    random.shuffle(items)
    width = len(lineups)
    batches = [(items[at : at + width], random.sample(lineups, width)) for at in range(0, len(items), width)]
    for sweep in range(width):
        random.shuffle(batches)
        shuffles = sorted(random.sample(range(1, SHUFFLE_MODULUS), len(batches)))
        for shuffle, (batch, turn) in zip(shuffles, batches, strict=True):
            for index, item in enumerate(batch):
                yield turn[(index + sweep) % width], item, sweep, shuffle


def is_skipped(texts: list[str | None], config: StudyConfig) -> bool:
    """Say whether there is nothing to tell apart. An output yet to be generated is taken to differ."""
    return config.identical == "skip" and len(texts) > 1 and None not in texts and len(set(texts)) == 1


def plan(
    lineups: dict[Lineup, list[int]], items: list[int], outputs: Outputs, config: StudyConfig
) -> Iterator[Planned]:
    """Yield the tasks of lineups with these systems, and count on each the identical outputs passed over."""
    random, orders = Random(f"sides:{config.seed}"), len(screen_orders(config.questionnaire.size))
    rotations: dict[int, list[int]] = defaultdict(list)
    for lineup, item, sweep, shuffle in lay_out(list(lineups), items, config.seed):
        if is_skipped([outputs[system][item] for system in lineups[lineup]], config):
            lineup.identical += 1
            continue
        # A quota may give some orders a seat more. Dealing the rotations in rounds evens that out.
        pending = rotations[lineup.id] = rotations[lineup.id] or random.sample(range(orders), orders)
        yield Planned(lineup.id, item, pending.pop(), sweep, shuffle)


def build_tasks(study: Study, config: StudyConfig, *, active: bool = True) -> list[Lineup]:
    """Lay out the lineups that judges have not been given, and return them. The caller holds the study."""
    drop_leftovers(study)
    given = {tuple(lineup.names) for lineup in study.lineups.with_systems()}
    wanted = [names for names in config.lineups() if names not in given]
    outputs = load_outputs(study, {name for names in wanted for name in names})
    ids = dict(study.systems.values_list("name", "id"))
    lineups = create_lineups(study, [[ids[name] for name in names] for names in wanted])
    if lineups:
        items = list(study.items.filter(sampled=True).values_list("id", flat=True))
        shared = {"study_id": study.pk, "quota": config.judgements_per_pair, "active": active}
        insert_rows(study, Task, Planned._fields, plan(lineups, items, outputs, config), **shared)
        Lineup.with_hidden.bulk_update(lineups, ["identical"])
    queries.update_task_statistics()
    return list(lineups)


def drop_leftovers(study: Study) -> None:
    """Delete what an interrupted call to `build_tasks` left."""
    leftovers = Lineup.with_hidden.filter(study=study)
    if study.launched_at:
        leftovers = leftovers.filter(members__system__status=System.Status.PROPOSED)
    delete_lineups(study, leftovers)


def delete_lineups(study: Study, lineups: QuerySet[Lineup]) -> None:
    """Delete lineups that no judge has been shown, with their tasks."""
    found = list(lineups.values_list("pk", flat=True))
    delete_rows(study, Task.objects.filter(lineup__in=found))
    Lineup.with_hidden.filter(pk__in=found).delete()


@transaction.atomic
def create_lineups(study: Study, members: list[list[int]]) -> dict[Lineup, list[int]]:
    """Store a lineup for each list of systems' ids."""
    lineups = dict(
        zip(Lineup.objects.bulk_create(Lineup(study=study) for _ in members), members, strict=True)
    )
    Member.objects.bulk_create(
        Member(lineup=lineup, position=position, system_id=system)
        for lineup, systems in lineups.items()
        for position, system in enumerate(systems)
    )
    return lineups


def count_tasks(study: Study, config: StudyConfig) -> int:
    """Count the tasks that a launch would make."""
    outputs, items = load_outputs(study, set()), study.items.filter(sampled=True).values_list("id", flat=True)
    by_name = {system.name: outputs[system.id] for system in study.systems.all()}
    columns = ([by_name.get(name, {}) for name in names] for names in config.lineups())
    return sum(
        not is_skipped([each.get(item) for each in texts], config) for texts in columns for item in items
    )
