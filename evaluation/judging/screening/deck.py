"""Which gold a judge meets, on which side and when. All of it follows from the judge's seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from evaluation.judging.rules import Rules
from evaluation.models import Gold, Judge, Study


class Card(NamedTuple):
    gold_id: int
    key: str
    answer: str


def deal(pool: Sequence[Card], seed: int) -> Iterator[tuple[Card, bool]]:
    """Yield the pool in this judge's order, each card with whether its texts are swapped.

    Of every four, the right answer is twice 1 and twice 2, so no one button can pass. Any tie is a fifth.
    """
    random = Random(seed)
    decided = shuffled([card for card in pool if card.answer != Gold.Answer.TIE], random)
    tied = shuffled([card for card in pool if card.answer == Gold.Answer.TIE], random)
    while decided or tied:
        better_second = [*random.sample([False, True], 2), *random.sample([False, True], 2)]
        cards = [decided.pop() for _ in range(min(4, len(decided)))]
        hand = [
            (card, second != (card.answer == Gold.Answer.B))
            for card, second in zip(cards, better_second, strict=False)
        ]
        if tied:
            hand.insert(random.randint(0, len(hand)), (tied.pop(), random.random() < 0.5))
        yield from hand


def shuffled(cards: list[Card], random: Random) -> list[Card]:
    """Shuffle so that, drawn from the end, every sentence comes up once before any comes up again."""
    random.shuffle(cards)
    met: Counter[str] = Counter()

    def repeat(card: Card) -> int:
        met[card.key] += 1
        return -met[card.key]

    return sorted(cards, key=repeat)


@lru_cache(maxsize=64)
def gold_of(study_token: str) -> dict[int, Gold]:
    # Gold never changes after launch, and a token, unlike a row id, is never used again.
    return {gold.pk: gold for gold in Gold.objects.filter(study__token=study_token).order_by("id")}


@lru_cache(maxsize=64)
def pool_of(study_token: str) -> tuple[Card, ...]:
    return tuple(Card(gold.pk, gold.key, gold.answer) for gold in gold_of(study_token).values())


@lru_cache(maxsize=1024)
def deck_of(study_token: str, seed: int) -> tuple[tuple[Card, bool], ...]:
    return tuple(deal(pool_of(study_token), seed))


def next_card(study: Study, judge: Judge) -> tuple[Card, bool] | None:
    deck, used = deck_of(study.token, judge.seed), judge.quiz_answers + judge.gold_answers
    return deck[used] if used < len(deck) else None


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
    if not judge.regular_answers or judge.vouched:
        return False
    return not judge.qualified or rules.is_unclear(judge.gold_answers, judge.gold_misses)
