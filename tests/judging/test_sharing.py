"""Which steps run beside other judges' steps. On SQLite none does, so these bite on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.judging.session.entry import admit_judge
from tests.factories import UNSCREENED, Visitor, make_study


@pytest.mark.parametrize("stopping", [False, True])
def test_a_whole_visit_holds_up_nobody_unless_its_end_may_settle_a_pair(stopping):
    study = make_study(screening=UNSCREENED, pairs_per_judge=3, stopping={"enabled": stopping})
    with CaptureQueriesContext(connection) as queries:
        assert Visitor(study).work().judge.ending == "complete"
    alone = [query for query in queries if "pg_advisory_xact_lock(" in query["sql"]]
    assert len(alone) == (stopping and connection.vendor == "postgresql")


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("prolific", [None, {"PROLIFIC_PID": "a" * 24}])
def test_start_pressed_many_times_at_once_admits_one_judge(prolific):
    study, together = make_study(3, screening=UNSCREENED), Barrier(6)

    def press(_):
        connection.ensure_connection()
        together.wait()
        try:
            return admit_judge(study, "visit", prolific).token
        finally:
            connection.close()

    with ThreadPoolExecutor(together.parties) as pool:
        assert set(pool.map(press, range(together.parties))) == {study.judges.get().token}
