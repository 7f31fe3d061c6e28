"""All of judging's plain SQL: its locks, and the queries of an answer. Callers are in a transaction.

The ORM takes several times longer to compose these queries than they take to run. Conditions are spelt as in
the partial indexes, so that the planner can use those.
"""

from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache

from django.db import connection
from django.utils import timezone

from evaluation.models import Assignment, Judge, Study, Task, rows

# PostgreSQL's advisory locks queue fairly, so sharers cannot starve a writer as they can on a row.
STUDY_LOCKS = 0x7265_6765
LOCK_STUDY = f"SELECT pg_advisory_xact_lock({STUDY_LOCKS}, %s::int)"
SHARE_STUDY = f"SELECT pg_advisory_xact_lock_shared({STUDY_LOCKS}, %s::int)"
LOCK_OWNER = (
    f"SELECT pg_advisory_xact_lock({STUDY_LOCKS}, study_id::int) FROM evaluation_judge WHERE token = %s"
)
# Each statement keeps one plan, since planning takes longer than running. Scans are ruled out because a plan
# that was made while a table was tiny would go on scanning it as a crowd fills it.
SHARE_OWNER = f"""
    SELECT set_config('plan_cache_mode', 'force_generic_plan', true),
           set_config('enable_seqscan', 'off', true)
    FROM evaluation_judge this CROSS JOIN pg_advisory_xact_lock_shared({STUDY_LOCKS}, this.study_id::int)
    WHERE token = %s FOR NO KEY UPDATE OF this"""
JUDGE_AND_STUDY = """
    SELECT {}, {} FROM evaluation_judge judge JOIN evaluation_study study ON study.id = judge.study_id
    WHERE judge.token = %s"""
# A judge's step seldom wants these of the study, and they load if it does.
UNREAD = ("config", "title", "signature", "busy_until", "busy_by", "created_at")

# A form can name a number that is too large for the column.
NUMBERED = "WHERE judge_id = %s AND number = CAST(%s AS bigint)"
OPEN = "WHERE judge_id = %s AND state = 'open' ORDER BY number"
EXPIRED = "WHERE expires_at <= %s AND (SELECT study_id FROM evaluation_judge WHERE id = this.judge_id) = %s"
ANY_OPEN_OR_EXPIRED = f"""
    SELECT EXISTS (SELECT 1 FROM evaluation_assignment {OPEN})
        OR EXISTS (SELECT 1 FROM evaluation_assignment this {EXPIRED} AND expires_at >= %s)"""
# The offset makes PostgreSQL look up each task that it tries, and not read all that the judge has ever met.
NEXT_UNMET = """
    WHERE study_id = %s AND active AND filled < quota
    AND NOT EXISTS (SELECT 1 FROM evaluation_assignment met WHERE met.judge_id = %s AND {} LIMIT 1 OFFSET 0)
    ORDER BY filled, sweep, shuffle, id LIMIT 1"""
NEXT_ITEM = NEXT_UNMET.format("met.item_id = this.item_id")
NEXT_TASK = NEXT_UNMET.format("met.task_id = this.id")
MET_SINCE = """
    SELECT met.number, task.lineup_id,
           (SELECT COUNT(*) FROM evaluation_system WHERE study_id = %s AND status = 'compared')
    FROM evaluation_assignment met JOIN evaluation_task task ON task.id = met.task_id
    WHERE met.judge_id = %s AND met.number >= %s"""
CONTENTS = """
    SELECT (SELECT source FROM evaluation_item WHERE id = task.item_id),
           (SELECT text FROM evaluation_output WHERE system_id = member.system_id AND item_id = task.item_id)
    FROM evaluation_task task JOIN evaluation_member member ON member.lineup_id = task.lineup_id
    WHERE task.id = %s ORDER BY member.position"""


def lock_study(study: Study, *, sharing: bool = False) -> None:
    if connection.vendor == "postgresql":
        rows.write(SHARE_STUDY if sharing else LOCK_STUDY, study.pk)


def lock_judge(token: str, *, sharing: bool) -> Judge:
    """Lock the judge's study, alone or shared, and return the judge, or raise `Judge.DoesNotExist`."""
    if connection.vendor == "postgresql":
        rows.write(SHARE_OWNER if sharing else LOCK_OWNER, token)
    # In a statement of its own, so that it sees all that was committed during the wait for the lock.
    judges, studies = rows.reader_of(Judge, "judge"), rows.reader_of(Study, "study", UNREAD)
    for row in rows.read(JUDGE_AND_STUDY.format(judges.columns, studies.columns), token):
        judge: Judge = judges.load(row[: len(judges.names)])
        judge.study = studies.load(row[len(judges.names) :])
        return judge
    raise Judge.DoesNotExist


def numbered_assignment(judge: Judge, number: int) -> Assignment | None:
    return next(iter(rows.select(Assignment, NUMBERED, judge.pk, number)), None)


def open_assignments(judge: Judge) -> list[Assignment]:
    return rows.select(Assignment, OPEN, judge.pk)


def expired_leases(study: Study) -> list[Assignment]:
    return rows.select(Assignment, EXPIRED, timezone.now(), study.pk)


def has_open_or_expired(judge: Judge) -> bool:
    """Say whether the judge has an open assignment, or anyone in the study an expired lease.

    Those that expired before the judge's start were ended as their first task was found. Looking no further
    back passes over the leases that lie in studies which nobody visits any more.
    """
    since = (judge.handed and judge.started_at) or datetime.min.replace(tzinfo=UTC)
    return bool(rows.read(ANY_OPEN_OR_EXPIRED, judge.pk, timezone.now(), judge.study_id, since)[0][0])


def least_judged_task(judge: Judge, *, new_item: bool, skip_locked: bool = False) -> Task | None:
    """Return the first task in the queue that is new to the judge, or with `new_item`, whose item is."""
    clauses = (NEXT_ITEM if new_item else NEXT_TASK) + " FOR NO KEY UPDATE SKIP LOCKED" * skip_locked
    if ahead := lineups_ahead(judge):
        behind = clauses.replace(
            "ORDER BY", f"AND lineup_id NOT IN ({', '.join(['%s'] * len(ahead))}) ORDER BY"
        )
        if found := rows.select(Task, behind, judge.study_id, judge.pk, *ahead):
            return found[0]
    return next(iter(rows.select(Task, clauses, judge.study_id, judge.pk)), None)


def lineups_ahead(judge: Judge) -> list[int]:
    """Return the lineups that a judge of single outputs has met more than their share of times."""
    rules = judge.study.rules
    if rules["questionnaire"]["size"] != 1 or rules.get("panel"):
        return []
    met = lineups_met(judge.token, judge.seed)
    if not (latest := rows.read(MET_SINCE, judge.study_id, judge.pk, max(met, default=0))):
        return []
    met.update((number, lineup) for number, lineup, _ in latest)
    share = len(met) // latest[0][2]
    return [lineup for lineup, times in Counter(met.values()).items() if times > share]


@lru_cache(maxsize=4096)
def lineups_met(token: str, seed: int) -> dict[int, int]:
    """Return the lineup of each of a judge's assignments, by its number, as far as this process has read."""
    return {}


def seats_taken(task: Task) -> set[int]:
    return {
        seat for (seat,) in rows.read("SELECT seat FROM evaluation_assignment WHERE task_id = %s", task.pk)
    }


def fill_seat(task: Task, shuffle: int) -> None:
    rows.write("UPDATE evaluation_task SET filled = filled + 1, shuffle = %s WHERE id = %s", shuffle, task.pk)


def contents_of(assignment: Assignment) -> tuple[list[str], str]:
    """Return a regular assignment's outputs, in the order of its lineup, and its source."""
    found = rows.read(CONTENTS, assignment.task_id)
    return [text for _, text in found], found[0][0]


def update_task_statistics() -> None:
    """Tell PostgreSQL's planner of new tasks. Until it knows, it may sort them all for each judge."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE evaluation_task")
