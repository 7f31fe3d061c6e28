"""Judges' preferences as prompt, chosen and rejected: the preference data set that TRL's trainers read."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from evaluation.judging.observations import analysed_as, compare_outputs, iter_answers
from evaluation.models import Judgement, Output, Study
from regen_core.questions import Question, Questionnaire
from regen_core.report.writers.rows import write_jsonl
from regen_core.text.conversations import Turn, is_conversation, read_turns

COLUMNS = (
    *("prompt", "chosen", "rejected", "margin", "chosen_votes", "rejected_votes", "ties", "mean_lead"),
    *("item", "question", "chosen_system", "rejected_system"),
)


def comparing_question(asked: Questionnaire) -> Question | None:
    """Return the first question that puts outputs on one screen in order. Several could contradict it."""
    ordering = (each for each in asked.questions if analysed_as(each) in ("preference", "ranking", "rating"))
    return next(ordering, None) if asked.size > 1 else None


def write_training(study: Study, question: Question) -> Iterator[bytes]:
    """Write a line for each two different outputs for an item, of which more judges preferred one."""
    flags = ["simulated"] * study.simulated
    rows = _rows(study, question)
    if _has_conversations(study):
        rows = ([*map(_messages, ("user", "assistant", "assistant"), row), *row[3:]] for row in rows)
    return write_jsonl([*COLUMNS, *flags], (row + [True] * len(flags) for row in rows))


def _has_conversations(study: Study) -> bool:
    sources = study.items.filter(sampled=True, source__startswith="⟦").values_list("source", flat=True)
    outputs = Output.objects.filter(system__study=study, text__startswith="⟦").values_list("text", flat=True)
    return any(is_conversation(text) for texts in (sources, outputs) for text in texts.iterator())


def _messages(speaker: str, text: str) -> list[dict[str, str]]:
    """Return a text in TRL's conversational format. One that has no turns is all this speaker's."""
    turns = read_turns(text) or [Turn(speaker, text)] * bool(text or speaker != "user")
    return [{"role": role, "content": said} for role, said in turns]


def _rows(study: Study, question: Question) -> Iterator[list[Any]]:
    votes: dict[tuple[str, tuple[str, str], tuple[str, str]], list[float]] = defaultdict(list)
    for answer in iter_answers(study, Judgement.objects.of(study).counted()):
        outputs = list(zip(answer.systems, answer.texts, strict=True))
        for first, second, lead in compare_outputs(question, answer.values[question.key]):
            one, other = sorted((outputs[first], outputs[second]))
            votes[answer.item, one, other].append(lead if one == outputs[first] else -lead)
    sources = dict(study.items.filter(sampled=True).values_list("key", "source"))
    for (item, chosen, rejected), leads in votes.items():
        wins, losses, lead = sum(each > 0 for each in leads), sum(each < 0 for each in leads), fmean(leads)
        if wins < losses:
            chosen, rejected, wins, losses, lead = rejected, chosen, losses, wins, -lead
        if wins > losses and chosen[1].strip() != rejected[1].strip():
            tally = (wins - losses) / len(leads), wins, losses, len(leads) - wins - losses, lead
            yield [sources[item], chosen[1], rejected[1], *tally, item, question.key, chosen[0], rejected[0]]
