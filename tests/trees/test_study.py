import json

import pytest
from click.testing import CliRunner

from evaluation.cli.study import command
from evaluation.models import Judgement, Output, Study
from tests.factories import Visitor
from tests.trees.making import FIXTURES


def letters(text):
    return sorted(text.lower().replace(" ", ""))


@pytest.mark.slow
def test_the_example_study_is_created_generated_launched_and_judged(transactional_db, realisers, held_out):
    args = ["create", str(FIXTURES / "study.toml"), "--launch", "--json"]
    made = json.loads(CliRunner().invoke(command, args, catch_exceptions=False).stdout)
    assert (made["slug"], made["state"]) == ("trees", "running")

    texts = {}
    for name, text in Output.objects.order_by("item__position").values_list("system__name", "text"):
        texts.setdefault(name, []).append(text)
    assert texts.keys() == {"2g", "3g", "4g", "head-marked-pos", "best", "original"}
    assert texts["original"] == [tree.text for tree in held_out]
    for outputs in texts.values():
        assert list(map(letters, outputs)) == list(map(letters, texts["original"]))
    for model in ("best", "head-marked-pos"):
        for tree, text, original in zip(held_out, texts[model], texts["original"], strict=True):
            found = realisers[model].realise(tree)
            assert text.lower().replace(" ", "") == "".join(found.words)
            # Neither capitals nor spacing may tell a perfect order from the original.
            assert (text == original) == (found.text == " ".join(tree.words).lower())

    Visitor(Study.objects.get()).work(answers=12)
    assert Judgement.objects.count() == 12
