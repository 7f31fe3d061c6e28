"""Plain SQL does as the ORM does, although PostgreSQL gets each write only with the next statement."""

import pytest
from django.db import IntegrityError, connection, transaction
from django.forms import model_to_dict
from django.utils import timezone

from evaluation.models import Assignment, Judge, Study, Task, rows
from tests.factories import UNSCREENED, Visitor, make_study

pytestmark = pytest.mark.django_db(transaction=True)
RENAME = "UPDATE evaluation_study SET title = %s"
TITLE = "SELECT title FROM evaluation_study"


def title():
    return Study.objects.get().title


def test_rows_are_read_and_written_as_the_orm_has_them():
    visitor = Visitor(make_study(3, screening=UNSCREENED)).work(2)
    judge = visitor.judge
    judge.intake, judge.qualified, judge.ended_at = {"é": ["'%s'", None]}, False, timezone.now()
    judge.stage = Judge.Stage.FEEDBACK
    rows.update(judge, "intake", "qualified", "ended_at", "stage")
    assert model_to_dict(visitor.judge) == model_to_dict(judge)
    made = rows.insert(Assignment, judge_id=judge.pk, number=9, purpose=Assignment.Purpose.GOLD)
    assert model_to_dict(made) == model_to_dict(Assignment.objects.get(number=9))
    for model in (Study, Judge, Task, Assignment):
        found = rows.select(model, "ORDER BY id")
        assert [repr(model_to_dict(each)) for each in found] == [
            repr(model_to_dict(each)) for each in model.objects.order_by("id")
        ]


def test_a_write_is_seen_by_whatever_follows_it_and_undone_with_its_transaction():
    make_study(1, launch=False)
    with transaction.atomic():
        rows.write(RENAME, "first")
        assert title() == "first"
        rows.write(RENAME, "second")
        assert rows.read(TITLE) == [("second",)]
        rows.write(RENAME, "committed")
        with pytest.raises(KeyError), transaction.atomic():
            rows.write(RENAME, "in a savepoint")
            raise KeyError
    assert title() == "committed"
    with pytest.raises(KeyError), transaction.atomic():
        rows.write(RENAME, "undone")
        raise KeyError
    assert title() == "committed"
    with transaction.atomic():
        rows.write(RENAME, "last")
    connection.close()
    assert title() == "last"


@pytest.mark.parametrize("bad", ["SET title = NULL", "SET id = id + 1"], ids=["at once", "at the commit"])
def test_a_refused_write_fails_its_transaction_and_leaves_the_connection_usable(bad):
    make_study(1, launch=False)
    with pytest.raises(IntegrityError), transaction.atomic():
        rows.write(RENAME, "lost")
        rows.write(f"UPDATE evaluation_study {bad}")
    assert rows.read(TITLE) == [("Test",)]
