"""Work that is too large for a request. Here every study counts as large, and the test is the worker."""

import sqlite3
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from evaluation.config.study import parse_config
from evaluation.generation import leases
from evaluation.judging.launch import set_state
from evaluation.judging.screening.standing import erase_judge
from evaluation.models import Job, Study
from evaluation.site.tokens import create_token
from evaluation.storage import batches, sizes
from evaluation.storage.job_files import remove_old_jobs
from evaluation.studies import extending
from evaluation.studies.deletion import delete_study
from evaluation.studies.drafts.revising import revising
from evaluation.studies.finishing import finish_operation
from evaluation.studies.jobs import asking, running, work
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from tests.factories import UNSCREENED, Visitor, sentences
from tests.studies.admin import Admin, attach
from tests.studies.making import make, make_ordering, uploads

pytestmark = pytest.mark.django_db

TEXTS = {f"{name}.txt": "".join(f"{line[:-1]} {name}.\n" for line in sentences(4)) for name in "abc"}
CONFIG = {
    "slug": "s",
    "systems": [{"name": name, "file": f"{name}.txt"} for name in "ab"],
    "screening": UNSCREENED,
}
ADDED = {"name": "c", "file": "c.txt"}
ASYNC = {"Prefer": "respond-async"}


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch, settings):
    """Also gives a file store that has no paths on a disk."""
    monkeypatch.setattr(sizes, "MOST_ROWS", 0)
    monkeypatch.setattr(batches, "BATCH", 3)
    monkeypatch.setattr(batches, "LONGEST_PAUSE", 0)
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}


@pytest.fixture
def admin():
    return Admin()


@pytest.fixture
def user(admin):
    return User.objects.get()


@pytest.fixture
def api(user):
    return Client(headers={"Authorization": f"Bearer {create_token(user, 'test')}"})


def draft():
    return make(TEXTS, **CONFIG)


def judged():
    launch_study(study := draft())
    Visitor(study).work(answers=2)
    return study


def worked(admin):
    """Checks that the admin is on a job's page, does the job, and loads the page again."""
    assert admin.path.startswith("/jobs/") and "Waiting for a worker" in admin.text
    assert run_next_job()
    return admin.open(admin.path)


def job_files():
    return default_storage.listdir("jobs")[1] if default_storage.exists("jobs") else []


def test_a_study_goes_from_its_files_to_its_deletion_by_jobs(admin):
    admin.start({name: TEXTS[name] for name in ("a.txt", "b.txt")})
    assert not admin.study.items.exists()
    assert "Ready to launch?" in worked(admin.step("review")).text
    assert "The study is launched." in worked(admin.press("Launch the study")).text
    assert "now gets 7 judgements" in worked(admin.press("Add judgements", per_pair="7")).text
    assert list(admin.study.tasks.values_list("quota", flat=True)) == [7] * 4
    admin.follow("Add a system").press(
        "Add the system", name="c", file_upload=attach({"c.txt": TEXTS["c.txt"]})
    )
    assert "This adds 8 pairs" in worked(admin).text
    assert "Judges now get the outputs of c." in worked(admin.press("Send to judges")).text
    assert "“c” is withdrawn." in worked(admin.press("Withdraw")).text
    assert "“S” is deleted." in worked(admin.press("Delete")).text
    assert (Study.objects.count(), job_files(), default_storage.listdir("studies")[1]) == (0, [], [])


def test_the_papers_study_is_small_and_many_pairs_of_it_are_not(monkeypatch):
    monkeypatch.undo()
    systems = [{"name": f"s{number}", "file": f"{number}.txt"} for number in range(30)]
    paper, many = (parse_config({"slug": "s", "systems": each}) for each in (systems[:3], systems))
    assert not sizes.would_be_large(paper, 4 * 2000 * 130, items=100)
    assert sizes.would_be_large(many, 30 * 100 * 130)


def test_a_second_tab_joins_the_job_and_a_different_request_is_refused(admin):
    draft()
    other = Admin()
    worked(admin.step("review"))
    other.step("review")
    assert admin.press("Launch the study").path == other.press("Launch the study").path
    assert Job.objects.filter(state="waiting").count() == 1
    assert "not finished: launching" in other.open("/studies/s/").press("Delete").text
    assert "Launching: s" in other.open("/studies/").text


def test_a_page_says_if_no_worker_is_running_and_a_waiting_job_can_be_cancelled(admin):
    draft()
    worked(admin.step("review")).press("Launch the study")
    assert "No worker is running" in admin.text
    assert admin.page.xpath("//noscript/meta[@http-equiv='refresh']")
    leases.record_heartbeat()
    assert "No worker" not in admin.open(admin.path).text
    assert "nothing was changed" in admin.press("Cancel").text
    assert (run_next_job(), admin.study.state) == (False, "draft")


def test_a_launch_that_waited_does_not_open_a_study_that_has_changed(admin, user):
    job = asking.ask_to_launch(study := draft(), user)
    with revising(study, "Comparison") as revision:
        revision.data["judgements_per_pair"] = 50
    run_next_job()
    for path in (f"/jobs/{job.pk}/", "/studies/s/"):
        assert "Look it over, and launch it again." in admin.open(path).text
    assert admin.study.state == "draft"


def test_a_stored_review_is_not_shown_for_a_changed_draft(admin):
    study = draft()
    assert "4 pairs × 5" in worked(admin.step("review")).text
    with revising(study, "Comparison") as revision:
        revision.data["judgements_per_pair"] = 50
    assert "4 pairs × 50" in worked(admin.step("review")).text


def test_a_refused_upload_ends_on_its_error_and_leaves_nothing(admin):
    toml = 'slug = "s"\n' + "".join(f'[[systems]]\nname = "{n}"\nfile = "{n}.txt"\n' for n in "ab")
    files = {"study.toml": toml, "a.txt": TEXTS["a.txt"], "b.txt": "One line.\n"}
    assert admin.start(files).path == Admin().start(files).path
    assert len(job_files()) == 2
    assert "b.txt" in worked(admin).page.xpath("string(//*[@role='alert'])")
    assert (Study.objects.count(), job_files()) == (0, [])
    assert "failed" in admin.open("/studies/").text


def test_a_full_disk_fails_the_job_with_its_mend(user, monkeypatch):
    def full(*_):
        cause = sqlite3.OperationalError()
        cause.sqlite_errorname = "SQLITE_FULL"
        raise OperationalError from cause

    job = asking.ask_to_launch(draft(), user)
    monkeypatch.setattr(work, "launch_study", full)
    run_next_job()
    job.refresh_from_db()
    assert (job.state, "Free some space" in job.error) == ("failed", True)


class Died(BaseException):
    pass


#: What there is beforehand, how the job is asked for, and the quotas of the tasks afterwards.
JOBS = {
    "create": (
        lambda: None,
        lambda _, user: asking.ask_to_create(parse_config(CONFIG), uploads(TEXTS), user, launch=True),
        [5] * 4,
    ),
    "launch": (draft, asking.ask_to_launch, [5] * 4),
    "raise": (judged, lambda study, user: asking.ask_for_judgements(study, 7, user), [7] * 4),
    "propose": (judged, lambda s, user: asking.ask_to_propose(s, ADDED, uploads(TEXTS), user), [5] * 4),
    "delete": (judged, lambda study, user: asking.ask_to_delete(study, "s", user), []),
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("name", JOBS)
def test_a_job_whose_worker_dies_is_taken_up_again(name, admin, user, monkeypatch):
    arrange, ask, quotas = JOBS[name]
    monkeypatch.setattr(leases, "has_died", lambda _: True)
    for last in count(2, 7):
        job, writes = ask(arrange(), user), count()

        def dying(execute, sql, *rest, writes=writes, last=last):
            if sql.startswith(("INSERT", "UPDATE", "DELETE")) and next(writes) >= last:
                raise Died
            return execute(sql, *rest)

        with suppress(Died), connection.execute_wrapper(dying):
            run_next_job()
        died = Job.objects.get(pk=job.pk).is_unfinished
        assert "interrupted" not in admin.open("/studies/").text
        leases.recover_jobs()
        assert run_next_job() == died
        job.refresh_from_db()
        assert (job.state, job.error, job_files()) == ("done", "", [])
        studies = list(Study.objects.all())
        assert [task.quota for study in studies for task in study.tasks.all()] == quotas
        for study in studies:
            assert (study.operation, study.events.filter(action="launched").count()) == ("", 1)
            assert study.systems.filter(ready=True).count() == 2 + (name == "propose")
            delete_study(study, "s")
        if not died:
            break
    assert last > 2


def test_an_outage_costs_the_job_no_attempt(user, monkeypatch):
    def lost(*_):
        raise OperationalError

    job = asking.ask_to_launch(draft(), user)
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(work, "launch_study", lost)
        patch.setattr(running.connection, "is_usable", lambda: False)
        patch.setattr(running.connection, "close", lambda: None)
        run_next_job()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("waiting", 0)


def test_short_jobs_go_first_and_studies_take_turns_at_long_ones(user):
    first, second = make_ordering(slug="first"), make_ordering(slug="second")
    launch = asking.ask_to_launch(draft(), user)
    claimed = [leases.claim_job(Job.objects.all()) for _ in range(3)]
    assert (claimed[0], {job.study for job in claimed[1:]}) == (launch, {first, second})
    assert not run_next_job(long=False)


def exported(admin, query=""):
    page = worked(admin.open(f"/studies/s/downloads/csv/{query}")).page
    return page.xpath("//a[starts-with(., 'Download it')]/@href")[0]


def test_an_export_is_the_same_file_and_only_for_its_user(admin, user, api):
    study = judged()
    path = exported(admin, "?identities=true")
    assert study.events.filter(action="exported identities", actor="admin").count() == 1
    made, streamed = admin.client.get(path), api.get("/api/studies/s/export?identities=true")
    assert (made.getvalue(), made["Content-Disposition"]) == (
        streamed.getvalue(),
        streamed["Content-Disposition"],
    )
    (other := Client()).force_login(User.objects.create_user("other", is_staff=True))
    assert other.get(path).status_code == 404
    User.objects.filter(pk=user.pk).update(is_staff=False)
    study.researchers.add(user)
    assert admin.client.get(path).status_code == 403
    assert admin.client.get("/studies/s/downloads/csv/?identities=true").status_code == 403


def test_an_export_is_not_handed_over_once_it_is_stale(admin, user):
    study = judged()
    path = exported(admin)
    Visitor(study).work(answers=1)
    assert admin.client.get(path).status_code == 200
    Job.objects.update(finished_at=timezone.now() - timedelta(minutes=2))
    assert "more answers since" in admin.open(path).text
    path = worked(admin.follow("Export it again")).path
    assert admin.client.get(f"{path}file/").getvalue().count(b"\n") == 1 + 3
    set_state(study, "closed", user)
    assert "has been changed since" in admin.open(f"{path}file/").text


def test_erasing_a_judge_removes_stored_exports_and_stops_those_being_written(admin, user):
    study = judged()
    path = exported(admin, "?identities=true")
    asking.ask_to_export(study, "jsonl", user, identities=True, secrets=False)
    begun = leases.claim_job(Job.objects.all())
    erase_judge(study.judges.get(), user)
    running.run_job(begun)
    assert job_files() == []
    assert "no longer kept" in admin.open(path).text


def test_exports_are_removed_after_an_hour_or_with_their_study(admin):
    study = judged()
    exported(admin)
    default_storage.save("jobs/1-left-by-a-crash", ContentFile(b"?"))
    remove_old_jobs()
    assert len(job_files()) == 1
    Job.objects.update(finished_at=timezone.now() - timedelta(hours=2))
    remove_old_jobs()
    assert (job_files(), Job.objects.count()) == ([], 0)
    exported(admin)
    delete_study(study, "s")
    assert job_files() == []


def post_study(api, files=TEXTS, **options):
    return api.post("/api/studies", {"config": CONFIG, "files": files}, "application/json", **options)


def test_the_api_gives_the_same_answers_by_jobs_even_with_no_worker(api, monkeypatch):
    def answers():
        replies = [
            post_study(api, TEXTS | {"b.txt": "One line.\n"}),
            post_study(api),
            api.post("/api/studies/s/review"),
            api.post("/api/studies/s/launch"),
            api.post("/api/studies/s/launch"),
            api.post("/api/studies/s/extend", {"judgements_per_pair": 7}, "application/json"),
        ]
        varying = dict.fromkeys(["created_at", "launched_at", "judge_path", "judge_url"])
        assert api.delete("/api/studies/s").status_code == 204
        return [(each.status_code, each.json() | varying) for each in replies]

    by_jobs = answers()
    assert Job.objects.count() == 6
    monkeypatch.setattr(sizes, "MOST_ROWS", 1000)
    assert (answers(), Job.objects.count()) == (by_jobs, 6)
    assert [status for status, _ in by_jobs] == [400, 201, 200, 200, 400, 200]


def test_the_api_answers_at_once_if_that_is_preferred(api):
    first, again = (post_study(api, headers=ASYNC) for _ in range(2))
    assert (first.status_code, again["Location"]) == (202, first["Location"])
    assert first.json()["progress"]["no_worker"]
    run_next_job()
    job = api.get(first["Location"]).json()
    assert (job["state"], job["study"], job["warnings"][0]["kind"]) == ("done", "s", "unscreened")
    location = api.get("/api/studies/s/export", headers=ASYNC)["Location"]
    run_next_job()
    assert api.get(file := api.get(location).json()["file"]).getvalue().startswith(b"judge,")
    api.post("/api/studies/s/launch")
    assert api.get(file).status_code == 410


def test_bad_input_is_refused_before_it_is_queued(api):
    judged()
    systems = ['{"name": "c", "corpus": "c.txt", "beam": NaN}', '{"name": "c", "file": "c\\u0000"}']
    replies = [api.post("/api/studies/s/systems", {"system": each}) for each in systems]
    replies.append(api.get("/api/studies/s/export?format=a/b", headers=ASYNC))
    assert ([each.status_code for each in replies], Job.objects.count()) == ([400] * 3, 0)


def test_seats_that_were_left_to_add_are_not_forgotten(monkeypatch):
    def die(*_):
        raise Died

    study = judged()
    monkeypatch.setattr(extending, "open_remaining_seats", die)
    with pytest.raises(Died):
        extending.add_judgements(study, 7)
    with pytest.raises(InputError, match="First finish it"):
        extending.propose_system(study, ADDED, uploads(TEXTS))
    assert study.tasks.filter(quota=5).exists()
    finish_operation(study)
    assert {task.quota for task in study.tasks.all()} == {7}
