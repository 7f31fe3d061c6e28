import csv
import io

import pytest

from evaluation.judging.observations import iter_answers
from evaluation.judging.screening.standing import exclude_judge
from evaluation.judging.tabulation import tabulate
from evaluation.models import Judgement
from evaluation.reports.exports import export_study
from evaluation.reports.exports.answers import disclosed_answers
from tests.factories import UNSCREENED, Visitor, counted, make_study

pytestmark = pytest.mark.django_db

HEADER = (
    "judge,item,system_1,system_2,choice,winner,text_1,text_2,"
    "kind,counted,excluded_reason,answered_at,seconds"
)


def exported(study, **options):
    text = b"".join(export_study(study, "csv", **options).chunks).decode()
    return text.splitlines()[0], list(csv.DictReader(io.StringIO(text, newline="")))


def test_the_table_has_the_public_columns_and_every_answer(study):
    header, rows = exported(study)
    assert header == HEADER
    assert len(rows) == Judgement.objects.of(study).count()
    assert sum(row["counted"] == "true" for row in rows) == counted(study).count() == 24
    checks = [row for row in rows if row["kind"] != "regular"]
    assert {row["kind"] for row in checks} == {"gold", "quiz"}
    assert {row["counted"] for row in checks} == {"false"}
    assert {row["winner"] for row in checks} <= {"original", "tie"}


@pytest.mark.parametrize("between", [1, 20])
def test_studies_that_run_side_by_side_keep_their_own_answers(between):
    """With many answers between its own, a study's are found by index and not by a scan."""
    ours, theirs = (make_study(slug=slug, screening=UNSCREENED, count=20) for slug in ("ours", "theirs"))
    assert not Judgement.objects.of(ours).counted().exists()
    visitor = Visitor(ours)
    other = Visitor(theirs)
    for _ in range(2 * between):
        other.answer(regular="2")
    visitor.answer(regular="1")
    visitor.answer(regular="1")
    assert [answer.values["choice"] for answer in iter_answers(ours)] == ["1", "1"]
    assert [answer.values["choice"] for answer in iter_answers(theirs)] == ["2"] * 2 * between


def test_times_are_rounded_alike_in_results_and_exports(study):
    times = [0.0005, 0.0015, 2.6745, 1.0005, 8.3465, 3.14159]
    for at, judgement in enumerate(Judgement.objects.order_by("id")):
        Judgement.objects.filter(pk=judgement.pk).update(seconds=times[at % len(times)])
    assert tabulate(study)[0].seconds.tolist() == [answer.seconds for answer in iter_answers(study)]


def test_rows_are_in_screen_order():
    study = make_study(screening=UNSCREENED)
    visitor, seen = Visitor(study), []
    for _ in range(12):
        seen.append(visitor.texts)
        visitor.answer(regular="2")
    _, rows = exported(study)
    assert [(row["text_1"], row["text_2"]) for row in rows] == seen
    for row in rows:
        # The factory's systems add one, two and three of this word.
        assert (
            row["winner"]
            == row["system_2"]
            == ["alpha", "bravo", "charlie"][row["text_2"].count("again") - 1]
        )


def test_answers_that_do_not_count_say_why():
    study = make_study(screening=UNSCREENED)
    Visitor(study).answer(regular="1").undo().answer(regular="tie")
    exclude_judge(Visitor(study).answer().judge, "asleep")
    assert [
        (answer.values["choice"], answer.counted, answer.excluded_reason)
        for answer in disclosed_answers(study)
    ] == [
        ("1", False, "undone"),
        ("tie", True, ""),
        ("1", False, "excluded by an admin"),
    ]


def test_a_study_with_no_answers_exports_its_header():
    assert exported(make_study()) == (HEADER, [])


def test_the_number_of_queries_does_not_grow_with_the_answers(study, django_assert_max_num_queries):
    with django_assert_max_num_queries(7):
        assert len(list(iter_answers(study))) > 24
