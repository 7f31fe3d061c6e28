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
from evaluation.models import Item, Lineup, Member, Output, Study, System, Task
from evaluation.storage.batches import BATCH, brief_transaction, delete_rows, insert_rows
from evaluation.storage.casing import bag_maker
from regen_core.batching import batched
from regen_core.errors import InputError
from regen_core.questions.blocks import balanced_rounds
from regen_core.questions.orders import screen_orders

#: Each system's text for each sampled item, by the system's name and the item's id.
Outputs = dict[str, dict[int, str]]
#: The systems of a lineup.
Names = tuple[str, ...]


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
    for maker, item, text in rows.values_list("system__name", "item", "text").iterator(10_000):
        outputs[maker][item] = text.strip()
    sentences = study.items.filter(sampled=True).count()
    for system in study.systems.filter(name__in=names):
        if missing := sentences - len(outputs[system.name]):
            cause = f"System “{system.name}” has no output for {missing} of {sentences} sentences."
            raise InputError(cause, "Let its generation finish, or retry it, and launch again.")
    return outputs


def lay_out(lineups: list[Names], items: Iterable[int], seed: int) -> Iterator[tuple[Names, int, int, int]]:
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


def is_skipped(texts: list[str | None]) -> bool:
    """Say whether there is nothing to tell apart. An output yet to be generated is taken to differ."""
    return None not in texts and len(set(texts)) == 1


def missing_rounds(study: Study, config: StudyConfig) -> list[list[Names]]:
    """Return the rounds of lineups that judges have not been given. Items take the rounds in turn.

    On screens of three or more, an added system gets one screen an item, with the earlier systems in turn.
    """
    given = {tuple(each.names) for each in study.lineups.with_systems()} if study.launched_at else set()
    size, names = config.questionnaire.size, config.names
    if size <= 2 or not given:
        return [[each for each in lineups if each not in given] for lineups in config.rounds()]
    known = {name for lineup in given for name in lineup}
    added = [
        [(*(names[each] for each in block), name) for one in balanced_rounds(at, size - 1) for block in one]
        for at, name in enumerate(names)
        if name not in known
    ]
    return [[each[turn % len(each)] for each in added] for turn in range(max(map(len, added), default=1))]


def split_items(study: Study, config: StudyConfig) -> tuple[list[int], list[int]]:
    """Return the sample in an order that the seed fixes: the items that people judge, and the rest."""
    items = list(study.items.filter(sampled=True).order_by("position").values_list("id", flat=True))
    Random(f"people:{config.seed}").shuffle(items)
    cut = config.items_for_people or len(items)
    return items[:cut], items[cut:]


def deal_rounds(rounds: list[list[Names]], items: list[int]) -> list[tuple[list[Names], list[int]]]:
    """Return each round that is used, with its items."""
    return [(each, items[at :: len(rounds)]) for at, each in enumerate(rounds[: len(items)]) if each]


def plan(
    dealt: list[tuple[list[Names], list[int]]],
    lineups: dict[Names, Lineup],
    outputs: Outputs,
    config: StudyConfig,
) -> Iterator[Planned]:
    """Yield the tasks of these rounds, and count on each lineup the identical outputs passed over."""
    random, orders = Random(f"sides:{config.seed}"), len(screen_orders(config.questionnaire.size))
    rotations: dict[Names, list[int]] = defaultdict(list)
    skips = config.skips_identical
    for turn, (shown, items) in enumerate(dealt):
        for names, item, sweep, shuffle in lay_out(shown, items, config.seed + turn):
            if skips and is_skipped([outputs[name][item] for name in names]):
                lineups[names].identical += 1
                continue
            # A quota may give some orders a seat more. Dealing the rotations in rounds evens that out.
            pending = rotations[names] = rotations[names] or random.sample(range(orders), orders)
            yield Planned(lineups[names].id, item, pending.pop(), sweep, shuffle)


def build_tasks(study: Study, config: StudyConfig, *, active: bool = True) -> list[Lineup]:
    """Lay out the lineups that judges have not been given, and return them. The caller holds the study."""
    drop_leftovers(study)
    if config.questionnaire.orders_words:
        load_outputs(study, set(config.names))  # No lineup holds these, but people are scored beside them.
        if not study.launched_at:
            store_bags(study)
    rounds = missing_rounds(study, config)
    for_people, for_models = (deal_rounds(rounds, items) for items in split_items(study, config))
    wanted = list(dict.fromkeys(names for shown, _ in for_people + for_models for names in shown))
    outputs = load_outputs(study, {name for names in wanted for name in names})
    if lineups := create_lineups(study, wanted):
        shared = {"study_id": study.pk, "quota": config.judgements_per_pair, "active": active}
        insert_rows(study, Task, Planned._fields, plan(for_people, lineups, outputs, config), **shared)
        Lineup.with_hidden.bulk_update(lineups.values(), ["identical"])
        # Models judge every task, so the items that people do not get have tasks too, with no seats.
        shared["quota"] = 0
        insert_rows(study, Task, Planned._fields, plan(for_models, lineups, outputs, config), **shared)
    queries.update_task_statistics()
    return list(lineups.values())


def store_bags(study: Study) -> None:
    """Cut the sample into the words that judges order, so that no upgrade can change them."""
    make_bag = bag_maker(study)
    for items in batched(study.items.filter(sampled=True), BATCH):
        for item in items:
            item.words = " ".join(make_bag(item))
        with brief_transaction(study):
            Item.objects.bulk_update(items, ["words"])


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
def create_lineups(study: Study, wanted: list[Names]) -> dict[Names, Lineup]:
    """Store a lineup for each list of systems."""
    ids = dict(study.systems.values_list("name", "id"))
    lineups = dict(zip(wanted, Lineup.objects.bulk_create(Lineup(study=study) for _ in wanted), strict=True))
    Member.objects.bulk_create(
        Member(lineup=lineup, position=position, system_id=ids[name])
        for names, lineup in lineups.items()
        for position, name in enumerate(names)
    )
    return lineups


def count_tasks(study: Study, config: StudyConfig) -> int:
    """Count the tasks that people will have once the study, or its proposed systems, are launched."""
    outputs, skips = load_outputs(study, set()), config.skips_identical
    dealt = deal_rounds(missing_rounds(study, config), split_items(study, config)[0])
    given = (
        study.tasks.filter(quota__gt=0, lineup__in=study.lineups.all()).count() if study.launched_at else 0
    )
    return given + sum(
        not (skips and is_skipped([outputs[name].get(item) for name in names]))
        for shown, items in dealt
        for names in shown
        for item in items
    )
