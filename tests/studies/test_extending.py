"""Systems added after launch: checked, previewed, sent and withdrawn. And the cap on a judge's pairs."""

import pytest
from click.testing import CliRunner

from evaluation.cli.study import command
from evaluation.generation.queue import cancel_generation
from evaluation.judging.session.entry import invite_judges
from evaluation.models import Judgement, System
from evaluation.reports.results import study_results
from evaluation.studies.creation import create_study
from evaluation.studies.extending import add_judgements, add_system, propose_system, withdraw_system
from evaluation.studies.inputs.loading import load_study
from evaluation.studies.jobs.waiting import wait_for_jobs
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, outputs_of, reasons
from tests.studies.admin import Admin, attach
from tests.studies.making import CORPUS, EXAMPLE, make, uploads

pytestmark = pytest.mark.django_db

TEXTS = {f"{name}.txt": f"The {name} cat sat.\nA {name} dog ran.\n" for name in ("a", "b", "c", "r")}
GENERATED = {"name": "lm", "corpus": ["corpus.txt"], "order": 2, "solver": "nearest"}
LINES = (EXAMPLE / "reference.txt").read_text().splitlines(keepends=True)


@pytest.fixture
def study():
    study = make(TEXTS, sentences={"file": "r.txt"}, screening=UNSCREENED, judgements_per_pair=1)
    launch_study(study)
    return study


def propose(text, name="c", slug="s"):
    admin = Admin().open(f"/studies/{slug}/systems/new/uploaded/")
    return admin.press("Add the system", name=name, file_upload=attach({"new.txt": text}))


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_no_judge_or_report_meets_a_system_before_it_is_sent(study):
    config, admin = study.config, propose("The c cat sat.\n\n")
    assert "This adds 4 pairs and 4 judgements" in admin.text
    assert "“c” has 1 empty output" in admin.text and "The c cat sat." in admin.text
    Visitor(study).work()
    assert (admin.study.config, admin.study.extended, Judgement.objects.count()) == (config, False, 2)
    Visitor(admin.press("Send to judges").study).work()
    assert (admin.study.extended, Judgement.objects.counted().count()) == (True, 6)


def test_a_mended_system_replaces_the_one_in_preview_and_a_stale_preview_cannot_send_it(study):
    stale = propose("Wrong one.\nWrong two.\n")
    admin = propose(TEXTS["c.txt"])
    assert "changed in another tab" in stale.press("Send to judges").text
    admin.press("Send to judges")
    assert study.systems.get(name="c").outputs.filter(text="The c cat sat.").exists()
    assert (System.with_withdrawn.count(), study.files.count()) == (3, 4)


def test_withdrawing_a_system_that_nobody_saw_leaves_the_study_as_it_was(study):
    admin = propose(TEXTS["c.txt"]).press("Send to judges").press("Withdraw c")
    assert (admin.study.config, admin.study.rules, admin.study.extended) == (study.config, study.rules, False)
    assert (System.with_withdrawn.count(), study.files.count(), study.tasks.count()) == (2, 3, 2)


def test_answers_on_a_withdrawn_system_are_kept_and_never_count_again(study):
    add_system(study, {"name": "c", "file": "c.txt"}, uploads({"c.txt": TEXTS["c.txt"]}))
    Visitor(study).work()
    add_judgements(study, 2)
    at_work = Visitor(study)
    while at_work.assignment.task.lineup.names[1] != "c":
        at_work.answer()
    counted = Judgement.objects.counted().exclude(assignment__task__lineup__members__system__name="c").count()
    with pytest.raises(InputError, match="4 judgements, which would stop counting"):
        withdraw_system(study, "c")
    admin = Admin().open("/studies/s/").press("Withdraw c", confirm="on")
    assert Judgement.objects.counted().count() == counted
    at_work.work()
    add_judgements(study, 3)
    assert reasons(study) == {"": 4, "system withdrawn": 5}
    assert [(pair["a"], pair["b"]) for pair in study_results(study)["pairs"]] == [("a", "b")]
    assert admin.open("/studies/s/results/").status == 200
    add_system(study, {"name": "c", "file": "c.txt"}, uploads({"c.txt": TEXTS["c.txt"]}))
    assert study.tasks.filter(active=True).count() == 6


def test_the_systems_of_the_launch_cannot_be_withdrawn(study):
    with pytest.raises(InputError, match="not a system that was added"):
        withdraw_system(study, "b")


def test_judgements_are_added_at_once_while_an_added_system_is_cancelled(study):
    add_system(study, GENERATED, uploads({"corpus.txt": CORPUS}))
    cancel_generation(study)
    add_judgements(study, 4)
    assert set(study.tasks.values_list("quota", flat=True)) == {4}


def test_sending_one_system_does_not_send_a_later_one_unseen(study):
    add_system(study, GENERATED, uploads({"corpus.txt": CORPUS}))
    propose_system(study, {"name": "c", "file": "c.txt"}, uploads({"c.txt": TEXTS["c.txt"]}))
    wait_for_jobs(study)
    assert study.lineups.count() == 1


def test_a_shifted_system_is_refused_unless_it_is_said_to_be_in_line():
    launch_study(study := create_study(*load_study(EXAMPLE / "study.toml")))
    admin = propose("".join([*LINES[1:], "One more."]), slug="example")
    assert (admin.status, study.systems.count()) == (400, 3)
    assert "shifted" in admin.text
    admin.press("Add the system", file_upload=attach({"n.txt": "".join([*LINES[1:], "More."])}), aligned="on")
    assert study.systems.count() == 4


def test_the_command_previews_holds_sends_and_withdraws(study, transactional_db, tmp_path):
    (file := tmp_path / "c.txt").write_text("The c cat sat.\n\n")
    with pytest.raises(InputError, match="already gets"):
        run("extend", "s", "--system", "c", "--file", file, "--judgements-per-pair", 1)
    assert study.systems.count() == 2
    held = run("extend", "s", "--system", "c", "--file", file, "--hold")
    assert "c: The c cat sat." in held.stderr and "Warning: “c” has 1 empty output" in held.stderr
    assert ("not with judges yet" in run("status", "s").stdout, study.lineups.count()) == (True, 1)
    run("launch", "s")
    Visitor(study).work()
    with pytest.raises(InputError, match="add --confirm"):
        run("withdraw", "s", "c")
    run("withdraw", "s", "c", "--confirm")
    assert study.lineups.count() == 1


def test_overview_and_status_say_when_the_people_invited_cannot_finish(transactional_db):
    options = {"pairs_per_judge": 1, "judgements_per_pair": 1, "recruiting": {"mode": "invitation"}}
    launch_study(study := make(TEXTS, screening=UNSCREENED, **options))
    invite_judges(study, ["Reader 1"])
    assert "`regen study cap s all` lifts the cap" in run("status", "s").stdout
    admin = Admin().open("/studies/s/")
    assert "cannot finish this study" in admin.text
    assert "already answer 1" in admin.press("Raise the cap", cap="1").text
    assert "cannot finish" not in admin.press("Raise the cap", cap=" 2").text
    run("cap", "s", "All")
    assert admin.study.rules["pairs_per_judge"] == "all"


def test_an_added_system_may_have_outputs_for_the_sample_alone():
    launch_study(study := make(TEXTS, sentences={"sample": 1}, screening=UNSCREENED))
    propose("The only output.\n").press("Send to judges")
    assert [outputs_of(each)[1] for each in study.tasks.filter(lineup__members__system__name="c")] == [
        "The only output."
    ] * 2
