import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluation.generation import generators, leases, outputs, training
from evaluation.generation.queue import cancel_generation, retry_generation
from evaluation.generation.status import generation_status
from evaluation.models import Job, Output, Study
from evaluation.studies.changes import clone_study, leave_out_failures
from evaluation.studies.drafts.revising import revising
from evaluation.studies.importing import prepare_study
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.jobs.waiting import wait_for_jobs
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from tests.studies.making import CORPUS, make, make_ordering, outputs_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def on_bag(monkeypatch):
    """Calls a function with each sentence before its output is made."""

    def install(before):
        def load(system):
            real = generators.load_generator(system)
            return generators.Generator(lambda item: before(item.text) or real.make(item))

        monkeypatch.setattr(outputs, "load_generator", load)

    return install


def test_a_study_opens_after_its_last_output():
    study = make_ordering(identical="show")
    launch_study(study, "admin")
    assert study.state == "draft"
    seen = []
    wait_for_jobs(study, progress=lambda status: seen.append((status.made, status.total)))
    assert (seen[0], seen[-1]) == ((0, 60), (60, 60))
    assert (study.state, study.tasks.count()) == ("running", 30)
    assert study.events.get(action="launched").actor == "admin"
    for item in study.items.all():
        for text in outputs_of(study)[item.key]:
            assert sorted(text.lower().replace(" ", "")) == sorted(item.text.lower().replace(" ", ""))


def test_a_model_is_trained_once_and_loaded_once(monkeypatch):
    loads, real = [], training.load_model
    monkeypatch.setattr(training, "load_model", lambda source: loads.append(source.name) or real(source))
    training._models.clear()
    study = make_ordering(sentences=60)
    wait_for_jobs(study)
    assert loads == [study.files.get(kind="trained").name]


def test_originals_are_restyled_beside_generated_texts():
    systems = [{"name": "lm", "corpus": "c.txt", "solver": "nearest"}, {"name": "human", "original": True}]
    files = {"c.txt": CORPUS, "s.txt": "The cat sat , then slept .\n"}
    study = make(files, sentences={"file": "s.txt"}, systems=systems)
    wait_for_jobs(study)
    assert outputs_of(study)["1"][1] == "The cat sat, then slept."


def test_a_failing_sentence_is_named_and_the_rest_go_on(on_bag):
    def refuse(bag):
        if bag == "The dog sat on the porch.":
            raise InputError("Too hard.")

    on_bag(refuse)
    study = make_ordering(identical="show")
    launch_study(study)
    with pytest.raises(InputError, match=r"greedy: Sentence 2 \(“The dog sat on the porch.”\): Too hard"):
        wait_for_jobs(study)
    assert (generation_status(study).made, study.state) == (58, "draft")

    leave_out_failures(study)
    wait_for_jobs(study)
    assert (study.state, study.tasks.count()) == ("running", 29)
    clone = clone_study(study, "clone")
    launch_study(clone)
    wait_for_jobs(clone)
    assert outputs_of(clone) == outputs_of(study)


def test_cancelling_stops_within_a_sentence_and_retrying_goes_on(on_bag):
    study, bags = make_ordering(), []
    on_bag(lambda bag: bags.append(bag) or (cancel_generation(study) if len(bags) == 4 else None))
    with pytest.raises(InputError, match="cancelled"):
        wait_for_jobs(study)
    assert Output.objects.count() == 3
    retry_generation(study)
    wait_for_jobs(study)
    assert (Output.objects.count(), len(bags)) == (60, 61)
    assert all(system.ready for system in study.systems.all())


def test_a_worker_that_lost_its_lease_stores_nothing_more(on_bag):
    study, bags = make_ordering(), []

    def stall(bag):
        bags.append(bag)
        if len(bags) == 3:
            Job.objects.filter(state="running").update(lease_expires_at=timezone.now() - timedelta(seconds=1))
            leases.recover_jobs()

    on_bag(stall)
    assert run_next_job()
    assert run_next_job()
    assert Output.objects.count() == 2
    wait_for_jobs(study)
    assert Output.objects.count() == 60


def test_an_interrupt_gives_the_job_back(on_bag):
    def interrupt(bag):
        raise KeyboardInterrupt

    study = make_ordering()
    on_bag(interrupt)
    with pytest.raises(KeyboardInterrupt):
        wait_for_jobs(study)
    assert set(study.jobs.filter(kind="generate").values_list("state", "attempts")) == {("waiting", 0)}


def test_a_full_disk_is_reported_and_can_be_retried(monkeypatch):
    def fill_disk(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    study = make_ordering()
    with monkeypatch.context() as patch:
        patch.setattr(training, "train_model", fill_disk)
        with pytest.raises(InputError, match="disk is full"):
            wait_for_jobs(study)
    retry_generation(study)
    wait_for_jobs(study)
    assert Output.objects.count() == 60


def test_changing_one_system_keeps_the_outputs_of_the_other():
    study = make_ordering()
    wait_for_jobs(study)
    kept = set(Output.objects.filter(system__name="greedy").values_list("pk", flat=True))
    study.config["systems"][1]["beam"] = 5
    study.save()
    prepare_study(study)
    assert set(Output.objects.values_list("pk", flat=True)) == kept
    wait_for_jobs(study)
    assert Output.objects.count() == 60


def test_every_ordinary_arpa_file_makes_outputs(data):
    paths = sorted((data / "arpa").iterdir())
    assert len(paths) == 7
    for number, path in enumerate(paths):
        files = {"m": path.read_bytes(), "s.txt": "a b\n"}
        systems = [{"name": "lm", "lm": "m", "solver": "nearest"}, {"name": "human", "original": True}]
        config = {"slug": f"s{number}", "sentences": {"file": "s.txt"}, "systems": systems}
        if ".ug." in path.name:
            with pytest.raises(InputError, match="unigram"):
                make(files, **config)
            continue
        study = make(files, **config)
        wait_for_jobs(study)
        assert sorted(outputs_of(study)["1"][0].split()) == ["a", "b"]
        if "nounk" in path.name:
            assert "<unk>" in " ".join(study.systems.get(name="lm").warnings)


def set_beam(study, beam):
    with revising(study, "Systems") as revision:
        revision.data["systems"][0]["beam"] = beam


def test_a_change_that_is_taken_back_leaves_no_output_made_with_it():
    untouched = make_ordering(slug="untouched")
    wait_for_jobs(untouched)
    study = make_ordering()
    set_beam(study, 20)
    while run_next_job():
        pass
    set_beam(study, 1)
    launch_study(study)
    wait_for_jobs(study)
    assert outputs_of(study) == outputs_of(untouched)
    assert study.state == "running"


def test_leaving_out_failures_does_not_pass_off_the_old_sample_as_a_new_one(on_bag):
    def refuse(bag):
        if bag == "The dog sat on the porch.":
            raise InputError("Too hard.")

    on_bag(refuse)
    study = make_ordering()
    with pytest.raises(InputError, match="Too hard"):
        wait_for_jobs(study)
    with revising(study, "Comparison") as revision:
        revision.data["sentences"]["sample"] = 5
    with pytest.raises(InputError, match="set-up has changed"):
        leave_out_failures(study)
    prepare_study(study)
    assert study.items.filter(sampled=True).count() == 5


def test_a_launch_whose_worker_died_waits_for_its_hold_to_lapse():
    study = make_ordering(identical="show")
    launch_study(study)
    Study.objects.update(busy_until=timezone.now() + timedelta(minutes=1))
    while run_next_job():
        pass
    assert generation_status(study).state == "running"
    Study.objects.update(busy_until=timezone.now())
    wait_for_jobs(study)
    assert study.state == "running"
