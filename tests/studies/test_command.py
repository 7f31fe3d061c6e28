import json
import shutil

import pytest
from click.testing import CliRunner

from evaluation.cli.study import command
from evaluation.models import Study
from evaluation.studies.review import review_study
from regen_core.errors import InputError
from tests.factories import Visitor
from tests.studies.making import EXAMPLE


@pytest.fixture
def study(transactional_db):
    def run(*args):
        return CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False).stdout

    return run


@pytest.mark.slow
def test_create_generates_and_launches_with_nothing_else_running(regen):
    done = regen("study", "create", EXAMPLE / "ordering.toml", "--launch", "--json")
    assert done.returncode == 0, done.stderr
    made = json.loads(done.stdout)
    assert (made["slug"], made["state"], made["judge_path"][0]) == ("ordering", "running", "/")


@pytest.mark.slow
def test_bad_input_exits_2_with_the_file_and_line(regen, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example")
    (folder / "fluent.txt").write_text("One line.\n")
    done = regen("study", "create", folder / "study.toml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "fluent.txt, line 2: It has 1 line, but" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_folder_stands_for_its_study_toml(study, tmp_path):
    assert "example is a draft" in study("create", EXAMPLE)
    with pytest.raises(InputError, match="is a folder"):
        study("create", tmp_path)


def test_a_drafts_results_say_to_launch_it(study):
    study("create", EXAMPLE / "study.toml")
    with pytest.raises(InputError, match="regen study launch example"):
        study("results", "example")


def test_a_refused_launch_frees_the_slug(study, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example")
    for name in ("literal", "phrasal"):
        shutil.copy(folder / "fluent.txt", folder / f"{name}.txt")
    with pytest.raises(InputError, match="nothing to judge"):
        study("create", folder / "study.toml", "--launch")
    assert not Study.objects.exists()


def test_a_studys_whole_life(study, tmp_path, django_user_model):
    django_user_model.objects.create_user("reader")
    assert "draft" in study("create", EXAMPLE / "study.toml")
    study("launch", "example")
    Visitor(Study.objects.get()).work(answers=7)
    for step in ("pause", "resume"):
        study(step, "example")
    study(
        "extend",
        "example",
        "--judgements-per-pair",
        4,
        "--system",
        "human",
        "--file",
        EXAMPLE / "reference.txt",
    )
    study("share", "example", "reader")
    study("close", "example")
    study("clone", "example", "second")
    actions = [line.split("\t")[2] for line in study("log", "example").splitlines()]
    assert actions == [
        *["created", "launched", "paused", "resumed", "system proposed", "judgements added", "system added"],
        *["shared", "closed", "cloned"],
    ]
    status = json.loads(study("status", "example", "--json"))
    assert (status["state"], len(status["judging"]["matchups"])) == ("closed", 6)

    study("download", "example", "-o", tmp_path / "e.zip")
    study("create", tmp_path / "e.zip", "--slug", "third", "--launch")
    with pytest.raises(InputError, match="add --confirm example"):
        study("delete", "example")
    study("delete", "example", "--confirm", "example")
    study("launch", "second")
    assert [row["slug"] for row in json.loads(study("list", "--json"))] == ["second", "third"]
    assert {each.tasks.count() for each in Study.objects.all()} == {status["judging"]["wanted"] // 4}


def test_an_unknown_slug_gets_a_suggestion(study):
    study("create", EXAMPLE / "study.toml")
    with pytest.raises(InputError, match="Did you mean “example”"):
        study("pause", "exampel")


def test_create_warns_on_stderr_and_still_makes_the_study(transactional_db, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example")
    shutil.copy(folder / "fluent.txt", folder / "literal.txt")
    done = CliRunner().invoke(command, ["create", str(folder / "study.toml"), "--json"])
    assert "Was one file uploaded twice?" in done.stderr
    assert json.loads(done.stdout)["state"] == "draft"


def test_create_and_launch_print_every_warning_of_the_review(transactional_db, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"{name * 600}\n")
    systems = "".join(f'[[systems]]\nname = "{name}"\nfile = "{name}.txt"\n' for name in "ab")
    (tmp_path / "study.toml").write_text(f'slug = "s"\n{systems}')
    printed = [CliRunner().invoke(command, ["create", str(tmp_path)]).stderr]
    warnings = review_study(Study.objects.get()).warnings
    assert "unscreened" in [each.kind for each in warnings] and len(warnings) >= 3
    printed.append(CliRunner().invoke(command, ["launch", "s"]).stderr)
    printed.append(CliRunner().invoke(command, ["create", str(tmp_path), "--slug", "t", "--launch"]).stderr)
    assert all(f"Warning: {each.message}" in text for each in warnings for text in printed)


def test_rows_out_of_line_are_named_and_never_launched(study, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example")
    first, *rest = (folder / "fluent.txt").read_text().splitlines()
    (folder / "fluent.txt").write_text("\n".join([*rest, first]))
    assert "Cannot launch: “fluent”" in CliRunner().invoke(command, ["create", str(folder)]).stderr
    with pytest.raises(InputError, match="aligned = true"):
        study("launch", "example")
    assert list(Study.objects.values_list("state", "operation")) == [("draft", "")]
