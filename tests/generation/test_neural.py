import sys

import pytest

from evaluation.config.study import parse_config
from evaluation.generation.neural import open_neural_model
from evaluation.models import Output
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.jobs.waiting import wait_for_jobs
from regen_core.errors import InputError
from regen_core.lm import load_model, train_model
from regen_core.ordering import load_neural_model, order_bag
from tests.ordering.neural.tiny import save_tiny_model
from tests.studies.admin import Admin, attach
from tests.studies.making import CORPUS, EXAMPLE, make, outputs_of

pytestmark = pytest.mark.django_db

LINES = ["the old farmer walked along the river", "she bought fresh bread at the market"]


@pytest.fixture(autouse=True)
def own_models(settings, tmp_path):
    settings.REGEN_NEURAL_MODELS, settings.REGEN_NEURAL_MEGABYTES = tmp_path / "models", 0
    settings.MEDIA_ROOT = tmp_path / "files"
    (tmp_path / "models/tiny").mkdir(parents=True)
    open_neural_model.cache_clear()


def make_study(neural):
    plain = {"name": "2g", "corpus": "c.txt", "order": 2, "solver": "nearest"}
    systems = [plain, plain | {"name": "neural", "neural": neural, "neural_budget": 20}]
    return make({"c.txt": CORPUS, "s.txt": "\n".join(LINES)}, sentences={"file": "s.txt"}, systems=systems)


@pytest.mark.slow
def test_a_study_gets_what_the_library_gives(tmp_path):
    neural = load_neural_model(save_tiny_model(tmp_path / "models/tiny"))
    train_model(EXAMPLE.parent / "corpus.txt", 2, tmp_path / "2.arpa")
    model = load_model(tmp_path / "2.arpa")
    wait_for_jobs(study := make_study("tiny"))
    plain, ours = zip(*outputs_of(study).values(), strict=True)
    expected = [order_bag(line.split(), model, "nearest", neural=neural, neural_budget=20) for line in LINES]
    assert ours == tuple(" ".join(found.words) for found in expected) != plain
    assert not Output.objects.filter(details__optimal=True).exists()


@pytest.mark.slow
def test_a_name_is_never_read_as_a_folder_outside_the_operators(tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    save_tiny_model(tmp_path / "private")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="downloads none"):
        open_neural_model("private")


@pytest.mark.slow
def test_a_model_over_the_sites_limit_is_refused(settings):
    pytest.importorskip("transformers", reason="needs the neural extra")
    settings.REGEN_NEURAL_MEGABYTES = 100
    with pytest.raises(InputError, match=r"takes 35\d MB, and the limit is 100 MB"):
        open_neural_model("distilbert/distilgpt2")


def test_without_the_extra_generation_fails_with_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[neural\]"'):
        wait_for_jobs(make_study("tiny"))


@pytest.mark.parametrize("name", ["/etc", "../up", "./here", "a/../b", "https://example.org/model"])
def test_a_study_cannot_name_a_path_or_an_address(name):
    with pytest.raises(InputError, match="not the name of a neural model"):
        parse_config({"slug": "s", "systems": [{"name": "n", "lm": "m.arpa", "neural": name}]})


def test_the_systems_step_offers_the_operators_models_and_keeps_what_is_typed(tmp_path):
    (tmp_path / "models/tiny/config.json").write_text("{}")
    make_study("other")
    admin = Admin().open("/studies/s/systems/new/ordering/")
    assert '<option value="tiny">' in admin.client.get("/studies/s/systems/new/ordering/").text
    admin.press("Add the system", corpus_upload=attach({"d.txt": CORPUS}), neural="../tiny")
    assert "not the name of a neural model" in admin.text and admin.value("neural") == "../tiny"
    admin.press("Add the system", corpus_upload=attach({"d.txt": CORPUS}), neural="tiny", neural_budget="30")
    system = admin.study.config["systems"][-1]
    assert (system["name"], system["neural"], system["neural_budget"]) == ("3g+tiny", "tiny", 30)


@pytest.mark.slow
def test_a_typed_bag_is_ordered_by_a_neural_system_too(tmp_path):
    save_tiny_model(tmp_path / "models/tiny")
    wait_for_jobs(study := make_study("tiny"))
    admin = Admin().open("/try/").press("Put in order", bag=" ".join(sorted(LINES[0].split())))
    assert run_next_job(long=False)
    cards = admin.open(f"/try/?{admin.query}").page.find_class("trial")
    assert [card.find_class("lead")[0].text for card in cards] == outputs_of(study)["1"]
    assert ["neural score" in card.text_content() for card in cards] == [False, True]
