"""Each operation is stopped at each of its writes, by a death or by a full disk, and then finished."""

import errno
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from random import Random

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler

from benchmarks.servers import REGEN
from benchmarks.sites import made_up_sentences
from evaluation.cli.study import command
from evaluation.models import Judgement, Output, Study, StudyFile, System
from evaluation.site.tokens import create_token
from evaluation.storage import batches
from evaluation.studies.deletion import delete_study
from evaluation.studies.drafts.revising import revising
from evaluation.studies.extending import add_judgements, add_system, withdraw_system
from evaluation.studies.finishing import can_finish, finish_operation
from evaluation.studies.launch import can_launch, launch_study
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, outputs_of, sentences
from tests.studies.admin import Admin
from tests.studies.making import make, uploads

TEXTS = {
    f"{name}.txt": "".join(f"{line[:-1]} {word}.\n" for line in sentences(4))
    for name, word in zip("abcd", ["again", "too", "twice", "alone"], strict=True)
}


class Died(BaseException):
    pass


def draft():
    return make(TEXTS, screening=UNSCREENED, judgements_per_pair=1)


def running():
    launch_study(study := draft())
    Visitor(study).work(answers=2)
    return study


def add(study):
    add_system(study, {"name": "c", "file": "c.txt"}, uploads({"c.txt": TEXTS["c.txt"]}))


def extended():
    add(study := running())
    return study


def extended_and_judged():
    Visitor(study := extended()).work()
    return study


def mend(study):
    with revising(study, "Systems") as revision:
        revision.add_file(uploads({"b.txt": TEXTS["d.txt"]})["b.txt"], "text", "b.txt")
        revision.add_system("c", file=revision.add_file(uploads(TEXTS)["c.txt"], "text"))


#: What there is beforehand, and the operation.
OPERATIONS = {
    "create": (lambda: None, lambda _: draft()),
    "revise": (draft, mend),
    "launch": (draft, launch_study),
    "add a system": (running, add),
    "add judgements": (running, lambda study: add_judgements(study, 3)),
    "withdraw": (extended, lambda study: withdraw_system(study, "c")),
    "withdraw after answers": (
        extended_and_judged,
        lambda study: withdraw_system(study, "c", confirmed=True),
    ),
    "delete": (running, lambda study: delete_study(study, "s")),
}


@contextmanager
def failing_from(write, failure):
    """Fails that write, to the database or to the file store, and every later one."""
    writes = count()

    def guarded(real, error):
        def call(*arguments):
            if next(writes) >= write:
                raise Died if failure == "death" else error
            return real(*arguments)

        return call

    def watch(execute, sql, *rest):
        is_write = sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE"))
        return (guarded(execute, OperationalError("database or disk is full")) if is_write else execute)(
            sql, *rest
        )

    with pytest.MonkeyPatch.context() as patch, connection.execute_wrapper(watch):
        for name in ("save", "delete"):
            patch.setattr(
                default_storage,
                name,
                guarded(getattr(default_storage, name), OSError(errno.ENOSPC, "No space")),
            )
        yield


def visible():
    """Returns all that judges and researchers can learn of the study: None if it is absent or says so."""
    study = Study.objects.first()
    if not study or not study.is_whole:
        return None
    files = dict(study.files.filter(name__in=["a.txt", "b.txt"]).values_list("name", "sha256"))
    offered = study.tasks.filter(active=True, study__launched_at__isnull=False)
    return {
        "set-up": (study.state, study.config, files, study.extended),
        "pairs": [str(each) for each in study.lineups.all()] if study.launched_at else [],
        "seats": sorted((*outputs_of(task), task.quota) for task in offered),
        "answers": (Judgement.objects.count(), Judgement.objects.counted().count()),
        "log": [each.action for each in study.events.exclude(action="system proposed")],
    }


def stored(folder):
    """Returns what is stored besides, which may lag only while the study is marked."""
    return {
        "systems": sorted(System.with_withdrawn.values_list("name", "status", "ready")),
        "outputs": Counter(Output.objects.values_list("system__name", "item__key", "text")),
        "files": sorted(StudyFile.objects.values_list("name", flat=True)),
        "bytes": sum(path.is_file() for path in folder.rglob("*")),
    }


def visit_everything(client, token):
    """Fails on a 500 from any page or API route, or on a traceback from any command, that reads a study."""
    steps = ["sentences", "systems", "comparison", "screening", "recruiting", "review"]
    pages = ["", "progress/", "added/", "results/", "sentences/", "judges/", "downloads/", "study.zip"]
    pages += ["systems/0/", "systems/new/uploaded/", "downloads/csv/", *(f"setup/{step}/" for step in steps)]
    routes = ["", "/progress", "/results", "/bundle", "/export"]
    paths = ["/studies/", "/try/", "/api/studies", *(f"/studies/s/{page}" for page in pages)]
    paths += [f"/api/studies/s{route}" for route in routes]
    for path in [*paths, *(study.judge_path for study in Study.objects.all())]:
        response = client.get(path, headers={"Authorization": f"Bearer {token}"})
        assert response.status_code in (200, 302, 400, 404) and response.getvalue() is not None, path
    for arguments in (["list"], ["status", "s"], ["log", "s"], ["results", "s"], ["export", "s"]):
        error = CliRunner().invoke(command, arguments).exception
        assert error is None or isinstance(error, InputError), (arguments, error)


@pytest.fixture
def folder(transactional_db, settings, tmp_path, monkeypatch):
    """An empty file store, and batches so small that every loop has several."""
    monkeypatch.setattr(batches, "BATCH", 5)
    monkeypatch.setattr(batches, "LONGEST_PAUSE", 0)
    settings.MEDIA_ROOT = tmp_path / "files"
    return settings.MEDIA_ROOT


def check_interruptions(name, writes, folder, look):
    """Stops the operation at each of `writes` until it needs no more. `look` sees each state that is left."""
    (arrange, operate), random, seen = OPERATIONS[name], Random(name), []
    study = arrange()
    before = visible()
    operate(study)
    after, whole = visible(), stored(folder)
    for write in writes:
        Study.objects.all().delete()
        shutil.rmtree(folder, ignore_errors=True)
        study = arrange()
        with suppress(Died, OperationalError, OSError), failing_from(write, random.choice(["death", "disk"])):
            operate(study)
            break
        assert visible() in (before, after) or (name == "delete" and visible() is None), write
        left = Study.objects.first()
        if (state := (left and left.operation, visible(), stored(folder))) not in seen:
            seen.append(state)
            look(left)
        if left and left.operation and can_finish(left):
            finish_operation(left)
        if visible() != after:
            left = Study.objects.first()
            (launch_study if left and left.launched_at and can_launch(left) else operate)(left)
        assert (visible(), stored(folder)) == (after, whole), write
        assert not Study.objects.exclude(operation="").exists()
    assert seen


@pytest.mark.parametrize("name", ["create", "launch", "add a system", "delete"])
def test_an_operation_that_is_stopped_midway_says_so_and_can_be_finished(name, folder):
    def look(study):
        assert "was interrupted" in Admin().open("/studies/s/").text
        assert "interrupted" in Admin().open("/studies/").text

    check_interruptions(name, [Random(name).randint(5, 9)], folder, look)


@pytest.mark.slow
@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_is_whole_absent_or_marked_at_every_write(name, folder):
    client = Admin().client
    token = create_token(User.objects.get(), "test")

    def look(study):
        visit_everything(client, token)
        assert not (study and study.operation) or "was interrupted" in client.get("/studies/s/").text

    check_interruptions(name, count(), folder, look)


@pytest.fixture
def migrate(django_db_blocker):
    """Brings an empty database of its own to a migration, and returns the models as they were then."""
    usual = connections["default"]
    own = ConnectionHandler({"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})
    connections["default"] = own["default"]
    with django_db_blocker.unblock():
        yield lambda name: MigrationExecutor(own["default"]).migrate([("evaluation", name)]).apps
    connections["default"] = usual


@pytest.mark.slow
def test_the_upgrade_marks_what_release_1_left_unfinished(migrate):
    studies = migrate("0001_initial").get_model("evaluation", "Study").objects
    systems = [{"name": name, "file": f"{name}.txt"} for name in "ab"]
    sound, added = {"sentences": {}, "screening": {}, "pairs": [], "systems": systems}, {"name": "d"}
    for slug, names in (("half", "a"), ("sound", "ab")):
        draft = studies.create(slug=slug, config=sound)
        for name in names:
            draft.files.create(name=f"{name}.txt", size=1)
    study = studies.create(
        slug="s", state="running", extended=True, config=sound | {"systems": [*systems, added]}
    )
    study.systems.create(name="d", position=2)
    study.events.create(action="system added", detail="d")
    studies = migrate("0002_unfinished_operations").get_model("evaluation", "Study").objects
    assert dict(studies.values_list("slug", "operation")) == {"half": "create", "sound": "", "s": ""}
    assert studies.get(slug="s").config == sound
    assert list(studies.get(slug="s").systems.values_list("status", "options")) == [("proposed", added)]


def kill_once_marked(site, random, operation, *arguments):
    """Runs a command, and kills it at a random moment after it has marked the study. Returns the mark."""
    with subprocess.Popen(
        [*REGEN, "study", *map(str, arguments)], env=site.env, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not site.count(f"evaluation_study WHERE operation = '{operation}'"):
            time.sleep(0.005)
        time.sleep(random.uniform(0, 0.08))
        process.send_signal(signal.SIGKILL)
    return "".join(mark for (mark,) in site.query("SELECT operation FROM evaluation_study"))


@pytest.mark.slow
def test_commands_that_are_really_killed_can_be_finished_at_once(site):
    random, size = Random(1), 3000
    texts = made_up_sentences(size)
    for name in "abc":
        (site.folder / f"{name}.txt").write_text("".join(f"{text[:-1]} {name}.\n" for text in texts))
    systems = "".join(f'[[systems]]\nname = "{name}"\nfile = "{name}.txt"\n' for name in "ab")
    (toml := site.folder / "study.toml").write_text(f'slug = "s"\n{systems}')
    site.run("study", "list")
    marks = [kill_once_marked(site, random, "create", "create", toml)]
    if marks[0]:
        assert "Creating this study was interrupted" in site.run("study", "status", "s")
        site.run("study", "create", toml)
    assert site.count("evaluation_output") == 2 * size

    for operation, arguments, before, after in [
        ("launch", ["launch", "s"], 0, size),
        ("extend", ["extend", "s", "--system", "c", "--file", site.folder / "c.txt"], size, 3 * size),
        ("withdraw", ["withdraw", "s", "c"], 3 * size, size),
        ("delete", ["delete", "s"], size, 0),
    ]:
        marks.append(kill_once_marked(site, random, operation, *arguments))
        offered = "evaluation_task, evaluation_study WHERE active AND state = 'running'"
        assert site.count(offered) in (before, after)
        if marks[-1]:
            site.run("study", "finish", "s")
        if site.count(offered) == before:  # It was killed before it had changed anything.
            site.run("study", *arguments)
        assert site.count("evaluation_task") == site.count(offered) == after
    assert sum(map(bool, marks)) >= 3, f"most commands should be caught at work: {marks}"
    assert not list((site.folder / "home" / "files" / "studies").iterdir())
