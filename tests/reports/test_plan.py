import pytest

from regen_core.stats.planning import PlanRequest, plan_study
from tests.factories import Visitor

pytestmark = pytest.mark.django_db


def test_any_account_gets_the_commands_plan(study, researcher, admin_client, client):
    query = {"preference": "0.8", "systems": "3", "sentences": "", "tie_rate": "0"}
    expected = plan_study(PlanRequest(preference=0.8, systems=3, tie_rate=0))
    for account in (researcher, admin_client):
        response = account.get("/plan/", query)
        assert response.context["plan"] == expected
        assert f"plan for {expected['sentences']} sentences" in response.text
    assert client.get("/plan/").status_code == Visitor(study).client.get("/plan/").status_code == 302


@pytest.mark.parametrize(
    ("query", "message"),
    [("preference=60", "60% is 0.6"), ("seed=x", "Enter a whole number"), ("power=nan", "Enter a number")],
)
def test_mistakes_are_explained(admin_client, query, message):
    page = admin_client.get(f"/plan/?{query}").text
    assert message in page
    assert 'id="finding"' not in page
