import pytest
from django.test import Client

from tests.factories import Visitor, make_study


def favour_later_systems(visitor):
    """Answers everything: gold rightly, and regular pairs for the system listed later."""
    while visitor.has("sentence-1") or visitor.form.get("step") == "feedback":
        if visitor.has("sentence-1"):
            visitor.answer(regular="1" if visitor.assignment.order == "10" else "2")
        else:
            visitor.submit()
    return visitor


@pytest.fixture
def study(db):
    """Three systems on four sentences, judged to completion by two people."""
    study = make_study(count=4, judgements_per_pair=2, screening={"quiz": 2})
    for _ in range(2):
        favour_later_systems(Visitor(study))
    return study


@pytest.fixture
def researcher(study, django_user_model):
    user = django_user_model.objects.create(username="researcher")
    study.researchers.add(user)
    client = Client()
    client.force_login(user)
    return client
