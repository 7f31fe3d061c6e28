import csv
import io
import json

import pytest
from django.apps import apps
from django.core import serializers
from django.test import Client

from evaluation.judging.simulation.scripted import add_scripted_judge
from evaluation.reports.exports import export_study
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, make_study

ID = "5f0a" * 6
INTAKE = [
    {
        "name": "native",
        "text": "Is English your first language?",
        "options": ["Yes", "No"],
        "accept": ["Yes"],
    },
    {"name": "other", "text": "Other languages", "required": False},
]


def participant(study, name):
    return Visitor(path=f"{study.judge_path}?PROLIFIC_PID={name}&STUDY_ID=s1&SESSION_ID=x{name}")


def test_opening_the_link_makes_no_judge_and_a_double_start_makes_one():
    study = make_study()
    visitor = Visitor(study, start=False)
    assert not study.judges.exists()
    assert len({Client().post(study.judge_path, visitor.form).url for _ in range(2)}) == 1
    assert study.judges.count() == 1


def test_a_draft_tells_judges_to_come_back():
    assert "not open yet" in Visitor(make_study(launch=False), start=False).page


def test_consent_is_recorded_and_declining_ends_the_visit():
    study = make_study(screening={"consent": "We <store> your answers."})
    agreeing, declining = Visitor(study), Visitor(study)
    assert "We &lt;store&gt; your answers." in agreeing.page
    assert agreeing.submit().has("sentence-1") and agreeing.judge.consented_at
    assert declining.submit(decline="1").has("finished") and declining.judge.ending == "no_consent"


def test_intake_asks_until_it_is_answered_and_screens_out():
    study = make_study(screening={"intake": INTAKE})
    visitor = Visitor(study).submit(**{"intake-other": "Czech"})
    assert "Please answer every question" in visitor.page and 'value="Czech"' in visitor.page
    assert visitor.submit(**{"intake-native": "Yes", "intake-other": "Czech"}).has("sentence-1")
    assert visitor.judge.intake == {"native": "Yes", "other": "Czech"}
    assert Visitor(study).submit(**{"intake-native": "No"}).judge.ending == "screened_out"


def test_invitations_are_the_only_way_into_a_closed_circle(admin_client):
    study = make_study(recruiting={"mode": "invitation"})
    assert Client().post(study.judge_path).status_code == 403
    admin_client.post("/studies/test/invitations/", {"labels": "seat 1\r\n\r\n=seat 2\r\n"})
    rows = list(csv.DictReader(io.StringIO(admin_client.get("/studies/test/invitations/").text)))
    assert [row["label"] for row in rows] == ["seat 1", "'=seat 2"]
    assert Visitor(path=rows[0]["link"]).has("sentence-1")
    refused = admin_client.post("/studies/test/invitations/", {"labels": "seat 3\nseat 1"})
    assert "line 2" in refused.text and "seat 3" in refused.text and study.judges.count() == 2


def test_a_prolific_participant_has_one_place_from_any_browser():
    study = make_study(recruiting={"mode": "prolific"})
    first = participant(study, ID).answer()
    again = Visitor(path=f"{study.judge_path}?PROLIFIC_PID={ID}", start=False)
    assert again.path == first.path and study.judges.count() == 1
    assert first.judge.entry == {"PROLIFIC_PID": ID, "STUDY_ID": "s1", "SESSION_ID": f"x{ID}"}


def test_a_link_without_a_participant_id_asks_for_it():
    study = make_study(recruiting={"mode": "prolific"})
    visitor = Visitor(path=study.judge_path + "?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    assert "Your Prolific ID" in visitor.page and not study.judges.exists()
    assert "24 characters" in visitor.submit(PROLIFIC_PID="no").page and not study.participants.exists()
    assert visitor.submit(PROLIFIC_PID=f" {ID.upper()}@email.prolific.com ").judge.external_id == ID


def test_exports_use_pseudonyms_unless_asked():
    study = make_study(recruiting={"mode": "prolific"}, screening=UNSCREENED)
    judge = participant(study, ID).answer().judge
    plain, named = (b"".join(export_study(study, identities=ask).chunks).decode() for ask in (False, True))
    assert judge.pseudonym in plain and ID not in plain and judge.token not in plain + named
    assert ID in named


def test_no_address_is_stored():
    study = make_study()
    client = Client(REMOTE_ADDR="203.0.113.77", HTTP_X_FORWARDED_FOR="203.0.113.78")
    assert client.post(study.judge_path, follow=True).status_code == 200
    stored = [serializers.serialize("json", model.objects.all()) for model in apps.get_models()]
    assert study.judges.exists() and "203.0.113" not in "".join(stored)


def test_a_classroom_behind_one_address_gets_in_and_a_flood_is_asked_to_wait(settings, monkeypatch):
    monkeypatch.setattr("evaluation.site.throttle.time", lambda: 1_800_000_000)
    study = make_study(1)
    assert settings.REGEN_ENTRIES_PER_MINUTE >= 200
    settings.REGEN_ENTRIES_PER_MINUTE = 20
    statuses = [Client().post(study.judge_path).status_code for _ in range(21)]
    assert statuses == [303] * 20 + [429]
    assert Client(REMOTE_ADDR="203.0.113.9").post(study.judge_path).status_code == 303


def test_scripts_never_judge_a_study_for_people_nor_people_a_simulated_one():
    with pytest.raises(InputError, match="is for people"):
        add_scripted_judge(make_study(), "careful", 1)
    assert Client().post(make_study(slug="pilot", simulated=True).judge_path).status_code == 403


@pytest.mark.slow
def test_simulate_pilots_a_copy_and_marks_it_everywhere(regen):
    regen("study", "create", "fixtures/example/study.toml", "--launch")
    pilot = json.loads(regen("simulate", "example", "--judges", "perfect=7,same-button=1", "--json").stdout)
    assert pilot["simulated"] and pilot["counted"] == pilot["wanted"] > 0
    assert pilot["judges"]["perfect"]["excluded"] == 0
    rows = list(csv.DictReader(io.StringIO(regen("study", "export", pilot["slug"]).stdout)))
    assert {(row["simulated"], row["judge"][:10]) for row in rows} == {("true", "simulated-")}
    assert "simulated" in regen("study", "results", pilot["slug"]).stdout.lower()
    assert json.loads(regen("study", "results", "example", "--json").stdout)["judgements"] == 0
    refused = regen("simulate", "example", "--judges", "lazy=3")
    assert refused.returncode == 2 and "The kinds are" in refused.stderr
