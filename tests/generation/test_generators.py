import pytest

from evaluation.models import Output
from evaluation.studies.creation import create_study
from evaluation.studies.inputs.loading import load_study
from evaluation.studies.jobs.waiting import wait_for_jobs
from regen_core.errors import InputError
from regen_core.lm import load_model, train_model
from regen_core.ordering.systems import System
from regen_core.trees import read_treebank, train_realiser
from tests.studies.making import CORPUS, EXAMPLE, make, outputs_of

pytestmark = pytest.mark.django_db

TREES = EXAMPLE.parent / "trees"


def letters(text):
    return "".join(text.lower().split())


@pytest.mark.slow
def test_tree_systems_meet_ordering_systems_on_a_treebanks_sentences():
    config, files = load_study(TREES / "study.toml")
    study = create_study(config, files)
    wait_for_jobs(study)
    trees, outputs = read_treebank(TREES / "test.conllu"), outputs_of(study)
    realiser = train_realiser(read_treebank(TREES / "train.conllu"), "head-marked-pos")
    assert list(outputs) == [tree.id for tree in trees]
    for tree in trees:
        texts = dict(zip(config.names, outputs[tree.id], strict=True))
        assert texts["original"] == tree.text
        assert letters(texts["head-marked-pos"]) == letters(realiser.realise(tree).text)
        assert all(sorted(letters(text)) == sorted(letters(tree.text)) for text in texts.values())


def test_a_tree_system_needs_trees():
    files = {"s.txt": CORPUS, "t.conllu": (TREES / "train.conllu").read_text()}
    systems = [{"name": "t", "treebank": "t.conllu"}, {"name": "o", "original": True}]
    with pytest.raises(InputError, match="Give a treebank"):
        make(files, sentences={"file": "s.txt"}, systems=systems)


def test_chopping_and_back_off_give_what_the_library_gives(tmp_path):
    text = CORPUS.lower().replace(".", " .").replace(",", " ,")
    (tmp_path / "c.txt").write_text(text)
    for order in (2, 3):
        train_model(tmp_path / "c.txt", order, tmp_path / f"{order}.arpa", tokenised=True)
    models = {order: load_model(tmp_path / f"{order}.arpa") for order in (2, 3)}
    lines = [" ".join(text.split()[start : start + 16]) for start in range(0, 80, 16)]
    search = {"solver": "nearest", "chop": 10, "long_words": 6}
    systems = [
        {"name": "trained", "corpus": "c.txt", "order": 3, "long_order": 2, **search},
        {"name": "uploaded", "lm": "3.arpa", "long_lm": "2.arpa", **search},
        {"name": "plain", "lm": "3.arpa", "solver": "nearest"},
    ]
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()} | {"s.txt": "\n".join(lines)}
    wait_for_jobs(study := make(files, sentences={"file": "s.txt", "tokenised": True}, systems=systems))
    system = System(models[3], long_model=models[2], **search)
    expected = [letters("".join(system.regenerate(line.split()).words)) for line in lines]
    trained, uploaded, plain = (
        [*map(letters, texts)] for texts in zip(*outputs_of(study).values(), strict=True)
    )
    assert trained == uploaded == expected != plain
    assert Output.objects.first().details["log10prob"] < 0
