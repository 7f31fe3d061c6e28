"""Items that belong to documents: the order in which a judge meets them, and the text round each."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q

from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import gold_of
from evaluation.models import Assignment, Item, Judge, Member, Segment, Study, System, Task
from regen_core.questions.orders import arrange

# Gold comes from another document. Unless judges often change document anyway, the change would betray it.
CHANCE_OF_LEAVING = 1 / 3


class Context(NamedTuple):
    """The texts that come before and after one in its document."""

    before: list[str]
    after: list[str]


@lru_cache(maxsize=256)
def has_documents(study_token: str) -> bool:
    # Items never change after launch, and a token, unlike a row id, is never used again.
    return Item.objects.filter(study__token=study_token, document__gt="").exists()


def next_in_order(judge: Judge, rules: Rules, least_judged: Task, *, new_item: bool) -> Task:
    """Return the next task in the judge's document, or else the first left in that of `least_judged`."""
    stays = not rules.gold_planned or Random(f"{judge.seed}:{judge.handed}").random() > CHANCE_OF_LEAVING
    last = Task.objects.filter(assignments__judge=judge, assignments__number=judge.handed).first()
    following = _first_left(judge, last, new_item) if last and stays else None
    return following or _first_left(judge, least_judged, new_item) or least_judged


def _first_left(judge: Judge, beside: Task, new_item: bool) -> Task | None:
    """Return a document's earliest task, with the same systems unless a new item has no seat for them."""
    if not (document := beside.item.document):
        return None
    tasks = Task.objects.filter(item__study=judge.study, item__document=document)
    if new_item:
        tasks = tasks.filter(~Exists(judge.assignments.filter(item=OuterRef("item"))))
    else:
        tasks = tasks.filter(~Exists(judge.assignments.filter(task=OuterRef("pk"))), lineup=beside.lineup_id)
    free = tasks.filter(active=True, filled__lt=F("quota")).alias(other=~Q(lineup=beside.lineup_id))
    return free.order_by("item__position", "other", "filled", "sweep", "shuffle", "id").first()


def contexts_of(assignment: Assignment, study: Study, width: int) -> list[Context]:
    """Return the context of the source, then of each output on screen; or none, outside a document."""
    if not (width and has_documents(study.token)):
        return []
    if assignment.gold_id:
        item, systems = _borrow(study.token, assignment.gold_id)
    else:
        item = Item.objects.get(pk=assignment.item_id or 0)
        members = Member.objects.filter(lineup__tasks=assignment.task_id)
        systems = list(members.values_list("system", flat=True))
    return contexts(item, arrange(systems, assignment.order), width)


def contexts(item: Item, systems: list[int], width: int) -> list[Context]:
    """Return the context of an item's source, then of each system's output.

    A neighbour is shown for all of the systems or for none, so that no gap marks a system.
    """
    if not (width and item.document):
        return []
    others = Item.objects.filter(study=item.study_id, document=item.document).values_list(
        "position", "source"
    )
    before = dict(list(others.filter(position__lt=item.position).order_by("-position")[:width])[::-1])
    after = dict(others.filter(position__gt=item.position).order_by("position")[:width])
    stored = Segment.objects.filter(system__in=systems, position__in=[*before, *after])
    texts = {(system, at): text for system, at, text in stored.values_list("system", "position", "text")}
    shown = [[at for at in side if all((each, at) in texts for each in systems)] for side in (before, after)]
    outputs = [Context(*([texts[system, at] for at in side] for side in shown)) for system in systems]
    return [Context(*(list(filter(None, side.values())) for side in (before, after))), *outputs]


@lru_cache(maxsize=4096)
def _borrow(study_token: str, gold_id: int) -> tuple[Item, list[int]]:
    """Return the item and the systems whose context a gold question is shown in.

    That is its own item, or the one with its source. Failing those, any context stands out less than none.
    """
    gold = gold_of(study_token)[gold_id]
    items = Item.objects.filter(study=gold.study_id).order_by("position")
    own = (
        items.filter(key=gold.key) if gold.automatic else items.filter(source=gold.source).exclude(source="")
    )
    random, sampled = Random(gold_id), items.filter(sampled=True)
    systems = System.objects.filter(study=gold.study_id, status=System.Status.COMPARED)
    item = own.first() or sampled[random.randrange(sampled.count())]
    return item, random.sample(list(systems.values_list("pk", flat=True)), len(gold.names))
