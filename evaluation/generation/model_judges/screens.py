"""What a model is asked: every task, whether people get it or not, and some of the gold, in both orders."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from django.db.models import QuerySet

from evaluation.judging.rules import Rules
from evaluation.judging.session.documents import Context, contexts_of
from evaluation.models import Assignment, ModelJudge, Study, Task
from regen_core.questions import Values
from regen_core.questions.orders import arrange, screen_orders

#: Enough to tell a model that reads from one that does not. A study's pool can hold thousands.
MOST_GOLD = 40


class Screen(NamedTuple):
    """A task or a gold question, by its id, in one order."""

    task: int | None
    gold: int | None
    order: str


class Contents(NamedTuple):
    """What a screen shows, and for gold what it expects, in screen order."""

    texts: list[str]
    source: str
    expected: Values | None = None
    contexts: Sequence[Context] = ()
    """In a document, the source's and then each text's."""


def compared_tasks(study: Study) -> QuerySet[Task]:
    """Return the tasks that show no withdrawn or proposed system."""
    return study.tasks.filter(lineup__in=study.lineups.all())


def all_screens(study: Study) -> Iterator[Screen]:
    """Yield the gold, the people's items and then the rest, so that a run that stops has a random part."""
    rules = Rules.of(study)
    orders, random = screen_orders(rules.questionnaire.size), Random(f"models:{rules.seed}")

    def both(rotation: int) -> list[str]:
        order = orders[rotation % len(orders)]
        return sorted({order, order[::-1]})

    gold = list(study.gold.order_by("id").values_list("id", flat=True))
    for at, card in enumerate(random.sample(gold, min(len(gold), MOST_GOLD))):
        yield from (Screen(None, card, order) for order in both(at))
    items = study.items.filter(sampled=True).order_by("position").values_list("id", flat=True)
    turn = {item: random.random() for item in items}
    tasks = compared_tasks(study).values_list("id", "item", "quota", "rotation")
    for task, _, _, rotation in sorted(tasks, key=lambda row: (not row[2], turn[row[1]], row[0])):
        yield from (Screen(task, None, order) for order in both(rotation))


def screens_left(judge: ModelJudge) -> list[Screen]:
    stored = set(judge.answers.values_list("task", "gold", "order"))
    return [screen for screen in all_screens(judge.study) if screen not in stored]


def contents_of(screen: Screen, rules: Rules) -> Contents:
    asked, seen = (
        rules.questionnaire,
        Assignment(task_id=screen.task, gold_id=screen.gold, order=screen.order),
    )
    if seen.gold:
        study, texts, source = seen.gold.study, seen.gold.contents, seen.gold.source
        expected = asked.reorder(seen.gold.expected, screen.order)
    else:
        task = Task.objects.select_related("item", "study").get(pk=screen.task or 0)
        systems = list(task.lineup.members.values_list("system", flat=True))
        outputs = dict(task.item.outputs.filter(system__in=systems).values_list("system", "text"))
        study, texts, source = task.study, [outputs[system] for system in systems], task.item.source
        seen.item, expected = task.item, None
    contexts = contexts_of(seen, study, asked.display.context)
    return Contents(arrange(texts, screen.order), asked.display.shown_source(source), expected, contexts)
