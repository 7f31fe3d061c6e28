"""A panellist's going back to change an answer. Callers hold the study's lock, through `locked_judge`."""

from django.db.models import QuerySet
from django.utils import timezone

from evaluation.judging.locking import require_whole_study
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import expected_on_screen
from evaluation.judging.screening.grading import tally_gold
from evaluation.judging.screening.standing import may_return, review_stopping
from evaluation.judging.session.answers import find_turn, require_repeat
from evaluation.judging.session.notices import Notice, NotRecorded
from evaluation.models import Assignment, Judge, Judgement, Study
from regen_core.questions import Values


def may_look_back(judge: Judge, rules: Rules) -> bool:
    """Return whether the judge is a panellist in good standing who has answered something."""
    has_answered = bool(rules.panel and screens_answered(judge, rules))
    return has_answered and (not judge.ending or may_return(judge, rules))


def may_change(judge: Judge, rules: Rules) -> bool:
    return may_look_back(judge, rules) and judge.study.state == Study.State.RUNNING


def standing_answers(judge: Judge) -> QuerySet[Judgement]:
    """Return the judge's answers in the order of their screens. Gold is among them, or it would stand out."""
    standing = Judgement.objects.filter(assignment__judge=judge, undone_at=None).select_related("assignment")
    # A withdrawn system's tasks have no quota.
    listed = standing.exclude(assignment__purpose=Assignment.Purpose.QUIZ).exclude(assignment__task__quota=0)
    return listed.order_by("assignment__number")


def screens_answered(judge: Judge, rules: Rules) -> int:
    """Count the judge's progress, with gold. Screens of a withdrawn system count only towards a cap."""
    if rules.pairs_per_judge == "all" and judge.study.extended:
        return standing_answers(judge).count()
    return judge.regular_answers + judge.gold_answers


def change_judgement(judge: Judge, rules: Rules, turn: str, values: Values) -> Assignment:
    """Replace an answer, which stays stored as undone, or raise `NotRecorded`. Its seat is never let go."""
    assignment, revision = find_turn(judge, turn)
    if not may_change(judge, rules):
        raise NotRecorded(Notice.UNCHANGED)
    if not (earlier := standing_answers(judge).filter(assignment=assignment).first()):
        raise NotRecorded(Notice.STALE)
    if revision != assignment.revision:
        require_repeat(assignment, assignment.revision, values)
    elif values != earlier.values:
        require_whole_study()
        judge.last_seen_at = earlier.undone_at = timezone.now()
        earlier.save(update_fields=["undone_at"])
        assignment.revision += 1
        # The reading was done the first time, so a quick change must not make the judge look hasty.
        assignment.judgements.create(revision=assignment.revision, values=values, seconds=earlier.seconds)
        if assignment.gold_id:
            regrade(judge, rules, assignment, values)
        assignment.save(update_fields=["revision", "correct"])
        review_stopping(judge.study)
    return assignment


def regrade(judge: Judge, rules: Rules, assignment: Assignment, values: Values) -> None:
    asked = rules.questionnaire
    tally_gold(judge, assignment, -1)
    assignment.correct = asked.is_right(values, expected_on_screen(assignment, judge.study, asked))
    tally_gold(judge, assignment, 1)
