"""Which gold a judge meets, on which side and when. All of it follows from the judge's seed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from random import Random

from evaluation.judging.rules import Rules
from evaluation.models import Assignment, Gold, Judge, Study
from regen_core.questions import Questionnaire, Values
from regen_core.questions.orders import screen_orders

#: A gold question, and the order in which its texts are shown.
Showing = tuple[Gold, str]
HAND = 4
SWAP = str.maketrans("01", "10")


def deal(
    pool: Sequence[Gold], asked: Questionnaire, seed: int, orders: dict[int, list[str]] | None = None
) -> Iterator[Showing]:
    """Yield the pool in this judge's order. `orders` are its `orders_of`, if those are known.

    Each screen order is matched by one with the first two texts swapped, so no one button can pass. Gold
    whose answer is the same in any order, such as a tie, comes once in five while there is other gold.
    """
    random, orders = Random(seed), orders or orders_of(pool, asked)
    placed = shuffled([gold for gold in pool if len(orders[gold.pk]) > 1], random)
    fixed = alternated(shuffled([gold for gold in pool if len(orders[gold.pk]) == 1], random), random)
    while placed or fixed:
        sides = [side for _ in range(HAND // 2) for side in random.sample(range(2), 2)]
        drawn = [placed.pop() for _ in range(min(HAND, len(placed)))]
        if asked.size > 2:
            twins = [random.choice(screen_orders(asked.size)) for _ in range(HAND // 2)]
            mirrored = random.sample(twins + [order.translate(SWAP) for order in twins], HAND)
            hand = list(zip(drawn, mirrored, strict=False))
        else:
            hand = [(gold, orders[gold.pk][side]) for gold, side in zip(drawn, sides, strict=False)]
        if fixed:
            at = random.randint(0, len(hand))
            hand.insert(at, (fixed.pop(), screen_orders(asked.size)[-(random.random() < 0.5)]))
        yield from hand


def alternated(pool: list[Gold], random: Random) -> list[Gold]:
    """Reorder so that, drawn from the end, every right answer comes up once before any comes up again."""
    by_answer = defaultdict(list)
    for gold in reversed(pool):
        by_answer[str(gold.expected)].append(gold)
    turns = [[gold for gold in turn if gold] for turn in zip_longest(*by_answer.values())]
    for turn in turns:
        random.shuffle(turn)
    return [gold for turn in reversed(turns) for gold in turn]


def orders_of(pool: Sequence[Gold], asked: Questionnaire) -> dict[int, list[str]]:
    return {gold.pk: distinct_orders(gold, asked) for gold in pool}


def distinct_orders(gold: Gold, asked: Questionnaire) -> list[str]:
    """Return a screen order for each different right answer that the gold can have, sorted by that answer."""
    by_answer = {str(asked.reorder(gold.expected, order)): order for order in screen_orders(asked.size)}
    return [by_answer[answer] for answer in sorted(by_answer)]


def shuffled(pool: list[Gold], random: Random) -> list[Gold]:
    """Shuffle so that, drawn from the end, every item comes up once before any comes up again."""
    random.shuffle(pool)
    met: Counter[str] = Counter()

    def repeat(gold: Gold) -> int:
        met[gold.key] += 1
        return -met[gold.key]

    return sorted(pool, key=repeat)


@lru_cache(maxsize=64)
def gold_of(study_token: str) -> dict[int, Gold]:
    # Gold never changes after launch, and a token, unlike a row id, is never used again.
    return {gold.pk: gold for gold in Gold.objects.filter(study__token=study_token).order_by("id")}


@lru_cache(maxsize=64)
def dealer_of(study_token: str) -> Callable[[int], tuple[Showing, ...]]:
    """Return a function from a judge's seed to their deck, which remembers recent judges."""
    asked = Rules.of(Study.objects.only("rules").get(token=study_token)).questionnaire
    pool = list(gold_of(study_token).values())
    orders = orders_of(pool, asked)
    return lru_cache(maxsize=1024)(lambda seed: tuple(deal(pool, asked, seed, orders)))


def next_gold(judge: Judge) -> Showing | None:
    deck, used = dealer_of(judge.study.token)(judge.seed), judge.quiz_answers + judge.gold_answers
    return deck[used] if used < len(deck) else None


def expected_on_screen(assignment: Assignment, study: Study, asked: Questionnaire) -> Values:
    """Return what a gold or quiz assignment expects, for the texts as its judge sees them."""
    return asked.reorder(gold_of(study.token)[assignment.gold_id or 0].expected, assignment.order)


def gold_is_due(judge: Judge, rules: Rules) -> bool:
    """Return whether gold comes next. It falls at a random place in each equal stretch of pairs."""
    if not rules.gold_planned:
        return False
    place = Random(judge.seed + judge.gold_answers).random()
    spacing = rules.expected_pairs / rules.gold_planned
    if rules.pairs_per_judge == "all" and rules.screening.gold_rate:
        # Nobody knows how long such a judge will stay, so a small supply is spent early.
        spacing = min(spacing, 1 / rules.screening.gold_rate)
    due_after = int((judge.gold_answers + place) * spacing)
    return due_after <= judge.regular_answers and due_after < rules.cap


def is_in_doubt(judge: Judge, rules: Rules) -> bool:
    """Return whether a judge who has run out of pairs should meet more gold before they finish."""
    if not judge.regular_answers or judge.reinstated:
        return False
    return not judge.qualified or rules.is_unclear(judge.gold_answers, judge.gold_misses)
