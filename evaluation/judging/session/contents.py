"""What an assignment shows, in screen order."""

from evaluation.judging import queries
from evaluation.judging.screening.deck import gold_of
from evaluation.models import Assignment, Member, Output, Study
from regen_core.questions import Form, Questionnaire
from regen_core.questions.orders import arrange


def contents_of(assignment: Assignment, study: Study) -> tuple[list[str], str]:
    """Return the texts in their order on screen, and their source."""
    if assignment.gold_id:
        gold = gold_of(study.token)[assignment.gold_id]
        texts, source = gold.contents, gold.source
    else:
        texts, source = queries.contents_of(assignment)
    return arrange(texts, assignment.order), source


def prefilled_form(assignment: Assignment, asked: Questionnaire) -> Form:
    """Return the fields that the outputs come with. An empty one is left for the judge to answer."""
    if assignment.gold_id or not (questions := [each for each in asked.questions if each.file_names()]):
        return {}
    systems = list(Member.objects.filter(lineup__tasks=assignment.task_id).values_list("system", flat=True))
    outputs = Output.objects.filter(item=assignment.item_id, system__in=systems)
    details = dict(outputs.values_list("system", "details"))
    form: dict[str, list[str]] = {}
    for question in questions:
        value = [details[system]["prefill"][question.key] for system in arrange(systems, assignment.order)]
        fields = zip(question.fill(value, asked.size).items(), value, strict=True)
        form |= {name: sent for (name, sent), entry in fields if entry}
    return form
