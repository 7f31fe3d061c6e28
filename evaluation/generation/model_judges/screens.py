"""What a model is asked: every task, whether people get it or not, and some of the gold, in both orders."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from django.db.models import QuerySet

from evaluation.judging.rules import Rules
from evaluation.models import Gold, ModelJudge, Output, Study, Task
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
    asked = rules.questionnaire
    if screen.gold:
        gold = Gold.objects.get(pk=screen.gold)
        texts, source, expected = gold.contents, gold.source, asked.reorder(gold.expected, screen.order)
    else:
        task = Task.objects.select_related("item").get(pk=screen.task or 0)
        systems = list(task.lineup.members.values_list("system", flat=True))
        outputs = dict(
            Output.objects.filter(item=task.item, system__in=systems).values_list("system", "text")
        )
        texts, source, expected = [outputs[system] for system in systems], task.item.source, None
    return Contents(arrange(texts, screen.order), source * asked.display.show_source, expected)
