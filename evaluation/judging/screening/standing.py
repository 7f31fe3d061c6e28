"""A judge's standing: qualified, ended, excluded, reinstated or erased."""

import logging
from typing import Any

from django.utils import timezone

from evaluation.judging.locking import locked_judge, require_whole_study
from evaluation.judging.pay.ledger import record_erasure
from evaluation.judging.rules import Rules
from evaluation.judging.status import note_cleaning
from evaluation.judging.tasks.seats import release_seats, retake_seat, surplus
from evaluation.judging.tasks.stopping import settle_lineups
from evaluation.models import Assignment, Judge, Study
from evaluation.storage.job_files import discard_exports
from regen_core.errors import InputError

logger = logging.getLogger(__name__)

Ending = Judge.Ending
FAILURES = {Ending.FAILED_QUIZ: "failed the quiz", Ending.FAILED_GOLD: "failed the gold checks"}
#: These say how the study stood at the time, and nothing about the judge.
FOR_WANT_OF_WORK = (Ending.COMPLETE, Ending.NO_WORK, Ending.CLOSED)


def qualify(judge: Judge) -> None:
    """Let the judge's answers keep their seats for good, and take back any that lapsed."""
    judge.qualified = True
    judge.save()
    judge.assignments.filter(state=Assignment.State.ANSWERED).update(expires_at=None)
    for assignment in surplus().filter(judge=judge):
        retake_seat(assignment)


def end_visit(judge: Judge, ending: Ending) -> None:
    """Free every seat that will not become a counted answer. A judge's first ending stands."""
    if ending != Ending.COMPLETE:  # That one needs it only if it frees a seat, or may settle a pair.
        require_whole_study()
    if not judge.ending:
        judge.ending, judge.ended_at = ending, judge.ended_at or timezone.now()
        logger.info("%s: %s ended (%s) after %s pairs", judge.study, judge, ending, judge.regular_answers)
    judge.excluded_reason = judge.excluded_reason or FAILURES.get(ending, "")
    if not has_completed(judge):
        judge.last_answered = 0
    judge.save()
    seated = judge.assignments.filter(seat__isnull=False)
    keeps_answers = judge.qualified and not judge.excluded_reason
    release_seats(seated.exclude(state=Assignment.State.ANSWERED) if keeps_answers else seated)
    review_stopping(judge.study)


def has_completed(judge: Judge) -> bool:
    return judge.ending == Ending.COMPLETE and not judge.excluded_reason


def may_return(judge: Judge, rules: Rules) -> bool:
    """Return whether the judge's ending lasts only until there is work. On Prolific, a code ends the job."""
    in_good_standing = judge.ending in FOR_WANT_OF_WORK and not judge.excluded_reason
    return in_good_standing and rules.recruiting.mode != "prolific"


def reopen_visit(judge: Judge, rules: Rules) -> None:
    """Clear the ending, if any, of a judge for whom there is work again."""
    judge.ending = ""
    # The sequential test takes judges in the order of their first finish, so a settled pair stays settled.
    if not (rules.stopping.enabled and judge.regular_answers):
        judge.ended_at = None


def review_stopping(study: Study) -> None:
    if study.rules["stopping"]["enabled"]:
        require_whole_study()
        settle_lineups(study)


def require_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError("A reason is needed for the study's log.", "Say in a few words why.")
    return " ".join(reason.replace("\0", "").split())


def exclude_judge(judge: Judge, reason: str, actor: Any = None) -> None:
    """Take the judge's answers out of the results, keeping them stored, and reopen their pairs."""
    reason = require_reason(reason)
    with locked_judge(judge.token) as judge:
        note_cleaning(judge.study, actor)
        judge.excluded_reason = f"excluded by an admin: {reason}"
        end_visit(judge, Ending.REMOVED)
        judge.study.log("excluded a judge", f"{judge.pseudonym}: {reason}", actor)


def reinstate_judge(judge: Judge, reason: str, actor: Any = None) -> None:
    """Count the judge's answers again where seats are free, and let an unfinished visit go on."""
    reason = require_reason(reason)
    with locked_judge(judge.token) as judge:
        if not judge.excluded_reason:
            raise InputError(f"{judge.pseudonym} is not excluded.", "There is nothing to undo.")
        judge.excluded_reason, judge.reinstated = "", True
        if judge.ending in (*FAILURES, Ending.REMOVED):
            judge.ending, judge.ended_at = "", None
        qualify(judge)
        review_stopping(judge.study)
        judge.study.log("reinstated a judge", f"{judge.pseudonym}: {reason}", actor)


def erase_judge(judge: Judge, actor: Any = None) -> None:
    """Delete the judge with every answer, at their request. The log keeps only the pseudonym."""
    with locked_judge(judge.token) as judge:
        study = judge.study
        note_cleaning(study, actor)
        record_erasure(judge)
        release_seats(judge.assignments.filter(seat__isnull=False))
        study.events.filter(detail__startswith=f"{judge.pseudonym}: ").update(detail=judge.pseudonym)
        study.log("erased a judge", judge.pseudonym, actor)
        forget_member(judge)
        judge.delete()
        review_stopping(study)
    discard_exports(study)


def forget_member(judge: Judge) -> None:
    """Put the judge's pseudonym in place of their name on the study's panel, if it is there."""
    study = judge.study
    names = study.config.get("panel", [])
    panel = [judge.pseudonym if " ".join(name.split()) == judge.external_id else name for name in names]
    if panel != names:
        study.config |= {"panel": panel}
        study.save(update_fields=["config"])
