"""What an assignment shows, in screen order."""

from evaluation.judging import queries
from evaluation.judging.screening.bags import shuffled_bag
from evaluation.judging.screening.deck import gold_of
from evaluation.models import Assignment, Member, Output, Study
from regen_core.questions import Form, Questionnaire, Values
from regen_core.questions.orders import arrange


def contents_of(assignment: Assignment, study: Study) -> tuple[list[str], str]:
    """Return the texts in their order on screen, or else the bag of words, and their source."""
    if not assignment.order:
        return shuffled_bag(assignment, study)
    if assignment.gold_id:
        gold = gold_of(study.token)[assignment.gold_id]
        texts, source = gold.contents, gold.source
    else:
        texts, source = queries.contents_of(assignment)
    return arrange(texts, assignment.order), source


def prefilled_form(assignment: Assignment, study: Study, asked: Questionnaire) -> Form:
    """Return the fields that the outputs come with. An empty one is left for the judge to answer."""
    if not any(question.file_names() for question in asked.questions):
        return {}
    values = _prefilled(assignment, study, asked)
    form: dict[str, list[str]] = {}
    for question in asked.graded(values):
        value = arrange(values[question.key], assignment.order)
        fields = zip(question.fill(value, asked.size).items(), value, strict=True)
        form |= {name: sent for (name, sent), entry in fields if entry}
    return form


def _prefilled(assignment: Assignment, study: Study, asked: Questionnaire) -> Values:
    """Return the values to start from, in the order of the lineup. Gold has decoys."""
    questions = [each for each in asked.questions if each.file_names()]
    if assignment.gold_id:
        expected = gold_of(study.token)[assignment.gold_id].expected
        return {each.key: each.decoys(expected[each.key]) for each in questions if each.key in expected}
    systems = list(Member.objects.filter(lineup__tasks=assignment.task_id).values_list("system", flat=True))
    outputs = Output.objects.filter(item=assignment.item_id, system__in=systems)
    details = dict(outputs.values_list("system", "details"))
    return {each.key: [details[system]["prefill"][each.key] for system in systems] for each in questions}
