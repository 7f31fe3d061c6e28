import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from evaluation.generation.queue import cancel_generation
from evaluation.judging.tasks import layout as comparisons
from evaluation.models import Item, Judgement, Study
from evaluation.storage import batches
from evaluation.studies.changes import clone_study
from evaluation.studies.creation import create_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.extending import add_judgements, add_system, withdraw_system
from evaluation.studies.inputs.loading import load_study
from evaluation.studies.jobs.waiting import wait_for_jobs
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from tests.factories import Visitor
from tests.studies.making import CORPUS, EXAMPLE, make, outputs_of, uploads

pytestmark = pytest.mark.django_db

NUMBERED = "".join(f"Line {number}.\n" for number in range(1, 25))
GENERATED = {"name": "lm", "corpus": ["c.txt"], "solver": "nearest"}


@pytest.fixture
def study():
    study = create_study(*load_study(EXAMPLE / "study.toml"))
    launch_study(study)
    Visitor(study).work(answers=8)
    return study


def test_an_added_system_meets_the_others_on_the_same_sentences(study):
    before, answers = outputs_of(study), Judgement.objects.count()
    system = {"name": "new", "file": "fluent.txt", "aligned": True}
    add_system(study, system, uploads({"fluent.txt": NUMBERED}), "admin")
    assert outputs_of(study) == {key: [*texts, f"Line {key}."] for key, texts in before.items()}
    assert study.tasks.filter(lineup__members__system__name="new").count() == 3 * 12
    assert (study.extended, Judgement.objects.count()) == (True, answers)
    assert study.config["expected_order"] == ["literal", "phrasal", "fluent"]


def test_a_refused_system_changes_nothing(study):
    config, files = study.config, study.files.count()
    with pytest.raises(InputError, match="2 lines"):
        add_system(study, {"name": "new", "file": "n.txt"}, uploads({"n.txt": "a\nb\n"}))
    with pytest.raises(InputError, match="not sent"):
        add_system(study, {"name": "new", "file": str(EXAMPLE / "literal.txt")}, {})
    study.refresh_from_db()
    assert (study.config, study.files.count(), study.extended) == (config, files, False)


def test_a_generated_system_joins_when_it_is_ready(study):
    add_system(study, GENERATED, uploads({"c.txt": CORPUS}))
    add_judgements(study, 5)
    assert study.lineups.count() == 3
    wait_for_jobs(study)
    assert study.lineups.count() == 6
    assert set(study.tasks.values_list("quota", flat=True)) == {5}


def test_a_system_that_never_finished_can_be_withdrawn(study):
    config = study.config
    add_system(study, GENERATED, uploads({"c.txt": CORPUS}))
    cancel_generation(study)
    withdraw_system(study, "lm")
    assert (study.config, study.systems.count(), study.jobs.count()) == (config, 3, 0)


def test_judgements_can_only_be_raised(study):
    with pytest.raises(InputError, match="already gets 3"):
        add_judgements(study, 2)


def test_deleting_takes_the_slug_and_leaves_a_clone_its_files(study):
    clone = clone_study(study, "copy")
    paths = [stored.file.name for stored in clone.files.all()]
    with pytest.raises(InputError, match="8 judgements"):
        delete_study(study, "yes")
    delete_study(study, "example")
    assert not (Judgement.objects.exists() or Item.objects.exists())
    launch_study(clone)
    assert clone.state == "running"
    delete_study(clone)
    assert not Study.objects.exists()
    assert not any(map(default_storage.exists, paths))


def test_a_long_launch_keeps_its_hold_on_the_study(monkeypatch):
    study, real = make({"a.txt": "One.\nTwo.\n", "b.txt": "Uno.\nDos.\n"}), comparisons.plan

    def slow_plan(*arguments):
        for planned in real(*arguments):
            assert Study.objects.get().busy_until > timezone.now()
            Study.objects.update(busy_until=timezone.now())
            yield planned

    monkeypatch.setattr(comparisons, "plan", slow_plan)
    monkeypatch.setattr(batches, "BATCH", 1)
    launch_study(study)
    assert (study.tasks.count(), Study.objects.get().busy_until) == (2, None)
