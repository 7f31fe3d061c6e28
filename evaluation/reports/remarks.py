"""One judge's answers to a screen, in words, for whoever reads them beside the texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evaluation.judging.observations import Answer, analysed_as, observe
from regen_core.questions import Questionnaire
from regen_core.questions.observations import Preferred, Scored, Written
from regen_core.text.edits import edit_distance
from regen_core.text.scripts import split_words


def describe_votes(asked: Questionnaire, answer: Answer, systems: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each question's key, and what the judge chose or gave for these systems."""
    for question in asked.questions:
        choices, scores = [], defaultdict(list)
        for seen in question.observe(answer.values[question.key]):
            if isinstance(seen, Preferred):
                if {answer.systems[seen.first], answer.systems[seen.second]} & set(systems):
                    choices += _describe_choice(seen, answer.systems, systems)
            elif isinstance(seen, Scored):
                scores[answer.systems[seen.place]].append(str(seen.score) or "none")
        rank = "rank " * (analysed_as(question) == "ranking")
        given = [
            f"{name} = " * (len(systems) > 1) + rank + " + ".join(scores[name])
            for name in systems
            if name in scores
        ]
        if choices or given:
            yield question.key, ", ".join(choices + given)


def _describe_choice(seen: Preferred, shown: Sequence[str], systems: Sequence[str]) -> list[str]:
    """Put a choice into words, unless the screen has others that are more to the point."""
    pair = [shown[seen.first], shown[seen.second]]
    if len(systems) > 1 and not set(pair) <= set(systems):
        return []
    if not seen.choice.isdigit():
        return [seen.choice.replace("_", " ")]
    grade = f" by {seen.grade}" if seen.grade else ""
    return [" over ".join(pair if seen.choice == "1" else pair[::-1]) + grade]


def written_about(
    asked: Questionnaire, answer: Answer, systems: Sequence[str]
) -> Iterator[tuple[str, Written]]:
    """Yield the judge's comments, and their post-edits of these systems, each with its question's key."""
    for _, key, seen in observe(asked, [answer]):
        if isinstance(seen, Written) and (seen.place is None or answer.systems[seen.place] in systems):
            yield key, seen


def measure_edit(output: str, edited: str) -> tuple[int, int]:
    """Return a post-edit's distance in characters and in words. What a form does to a text is no edit."""
    output = output.replace("\r\n", "\n").replace("\r", "\n").strip()
    return edit_distance(output, edited), edit_distance(split_words(output), split_words(edited))
