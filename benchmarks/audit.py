"""Sets what a site has stored against what its users were told, by SQL and with none of the site's code."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from benchmarks.clients import stored_answers
from benchmarks.sites import Site
from benchmarks.workload import QUOTA, SCREENS, Plan, Workload

#: How many orders a screen of this many outputs takes in turn.
ORDERS = {0: 1, 1: 1, 2: 2, 3: 6}
STANDING = """evaluation_judgement answer
    JOIN evaluation_assignment assignment ON assignment.id = assignment_id AND undone_at IS NULL"""


def audit(work: Workload) -> Counter[str]:
    """Count each kind of fault. A sound site has none."""
    faults = audit_answers(work)
    studies = dict(work.site.query("SELECT slug, id FROM evaluation_study"))
    kept = [plan for plan in work.plans if not plan.deleted]
    faults += compare("studies", [plan.slug for plan in kept], studies)
    for plan in kept:
        if study := studies.get(plan.slug):
            faults += audit_tasks(work.site, study, plan) + audit_jobs(work.site, study, plan)
    faults["jobs not done"] = work.site.count("evaluation_job WHERE state IN ('waiting', 'running')")
    faults["server errors"] = work.admin.events["server errors"]
    faults["server errors"] += sum(bool(page and page.status != 503) for page in work.tally.failures)
    if "DATABASE_URL" not in work.site.env:
        faults["corrupt databases"] = work.site.query("PRAGMA integrity_check") != [("ok",)]
    return +faults


def compare(what: str, wanted: Iterable[Any], found: Iterable[Any]) -> Counter[str]:
    want, have = Counter(list(wanted)), Counter(list(found))
    return Counter({f"{what} lost": (want - have).total(), f"{what} extra": (have - want).total()})


def audit_answers(work: Workload) -> Counter[str]:
    site, tally = work.site, work.tally
    faults = compare("answers", tally.acknowledged, stored_answers(site))
    faults += compare("undoings", tally.undone, stored_answers(site, "undone_at IS NOT NULL"))
    faults += compare(
        "judges", work.tokens, (row[0] for row in site.query("SELECT token FROM evaluation_judge"))
    )
    theirs = f"SELECT count(*) FROM {STANDING} WHERE judge_id = judge.id AND purpose = 'regular'"
    faults["judges miscounted"] = site.count(f"evaluation_judge judge WHERE regular_answers != ({theirs})")
    return faults


def audit_tasks(site: Site, study: int, plan: Plan) -> Counter[str]:
    tasks = site.query(f"SELECT id, quota, filled FROM evaluation_task WHERE study_id = {study}")
    orders: dict[int, Counter[str]] = defaultdict(Counter)
    seated = f"""SELECT task_id, "order" FROM {STANDING} JOIN evaluation_task task ON task.id = task_id
        WHERE seat IS NOT NULL AND study_id = {study}"""
    for task, order in site.query(seated):
        orders[task][order] += 1
    wanted, kinds = QUOTA * plan.judged, ORDERS[SCREENS[plan.screen][0]]
    faults = Counter({"tasks lost or extra": abs(len(tasks) - plan.tasks)})
    for task, quota, filled in tasks:
        faults["tasks off their quota"] += (quota, filled, orders[task].total()) != (QUOTA, wanted, wanted)
        faults["tasks out of balance"] += any(each != wanted // kinds for each in orders[task].values())
    return faults


def audit_jobs(site: Site, study: int, plan: Plan) -> Counter[str]:
    """Check what importing, generating, launching, extending and exporting left."""
    outputs = site.query(
        f"""SELECT name, item.position, output.text FROM evaluation_output output
        JOIN evaluation_system ON evaluation_system.id = system_id
        JOIN evaluation_item item ON item.id = item_id WHERE item.study_id = {study}"""
    )
    first = min((position for _, position, _ in outputs), default=0)
    # The generated system's outputs are their originals in another order.
    found = [(name, at - first, letters(text) if name == "c" else text) for name, at, text in outputs]
    a, b, originals = plan.files.values()
    given = {"a": a, "b": b, "c": [letters(text) for text in originals]}
    faults = compare("outputs", [(name, *each) for name in given for each in enumerate(given[name])], found)
    once = "created", "launched", "judgements added"
    logged = site.query(
        f"SELECT action FROM evaluation_studyevent WHERE study_id = {study} AND action IN {once}"
    )
    faults += compare("operations", once, (action for (action,) in logged))
    gold = site.query(f"SELECT key, CAST(contents AS text) FROM evaluation_gold WHERE study_id = {study}")
    faults["gold doubled"] = len(gold) - len(set(gold))
    rows = csv.DictReader(io.StringIO(plan.export.decode("utf-8-sig")))
    exported = {row.get("screen", at) for at, row in enumerate(rows) if row["counted"] == "true"}
    faults["exports not whole"] = len(exported) != plan.tasks * QUOTA * plan.judged
    return faults


def letters(text: str) -> str:
    return "".join(sorted(text.lower().replace(" ", "")))


def notices_planted_faults(work: Workload) -> bool:
    """Spoil the database by losing one counted answer and doubling another. Return whether both are found."""
    before = audit(work)
    (lost, doubled), *_ = work.site.query(
        f"SELECT min(answer.id), max(answer.id) FROM {STANDING} WHERE seat IS NOT NULL"
    )
    work.site.query(f"DELETE FROM evaluation_judgement WHERE id = {lost} RETURNING id")
    work.site.query(
        f"""INSERT INTO evaluation_judgement (assignment_id, revision, "values", answered_at, seconds)
        SELECT assignment_id, revision + 1, "values", answered_at, seconds
        FROM evaluation_judgement WHERE id = {doubled} RETURNING id"""
    )
    found = audit(work) - before
    return (found["answers lost"], found["answers extra"], found["tasks off their quota"]) == (1, 1, 2)
