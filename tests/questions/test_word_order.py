"""People order words: from the tiles to the blind study of their sentences."""

import csv
import html
import io
import json
import re
from random import Random

import pytest
import sacrebleu

from evaluation.config.study import parse_config
from evaluation.judging.screening.bag_gold import pairs_needed
from evaluation.judging.screening.flags import simulated_outcomes
from evaluation.judging.simulation.pilot import simulate_crowd
from evaluation.models import Judgement, Study
from evaluation.reports.exports import EXPORTS, export_study, lacking_exports
from evaluation.reports.results import study_results
from evaluation.studies.extending import propose_system
from evaluation.studies.follow_up import compare_people
from evaluation.studies.launch import launch_study
from evaluation.studies.model_judges import add_model_judge
from regen_core.errors import InputError
from regen_core.questions import Unanswered
from regen_core.stats.importing.reading import analyse_file
from regen_core.text.tiles import shuffle_words
from tests.factories import UNSCREENED, Visitor, sentences
from tests.studies.making import make

ORDER = {"key": "order", "kind": "word_order", "text": "Order them."}
WHY = {"key": "why", "kind": "text", "text": "Why?"}


def asking(bag=""):
    return parse_config({"slug": "s", "questions": [ORDER]}).questionnaire.about([bag])


def launched(lines=None, files=(), sample=4, simulated=False, **config):
    """A study of these sentences, and of a system that swaps each one's first two words."""
    lines = lines or sentences(30)
    swapped = [re.sub(r"(\w+) (\w+)", lambda m: f"{m[2].title()} {m[1].lower()}", s, count=1) for s in lines]
    files = {"s.txt": "\n".join(lines), "swap.txt": "\n".join(swapped), **dict(files)}
    usual = {"questions": [ORDER], "systems": [{"name": "swap", "file": "swap.txt"}], "screening": UNSCREENED}
    study = make(files, **usual | {"sentences": {"file": "s.txt", "sample": sample}} | config)
    Study.objects.filter(pk=study.pk).update(simulated=simulated)
    launch_study(study)
    return study


def tiles(visitor):
    return [html.unescape(each) for each in re.findall(r'class="word"[^>]*>(.*?)<', visitor.page)]


def rebuild(visitor, screens=100):
    """Type the original of each screen."""
    while screens and "turn" in visitor.form:
        at, screens = visitor.assignment, screens - 1
        visitor.submit(order=at.gold.contents[0] if at.gold else at.item.text)
    return visitor


@pytest.mark.parametrize(
    ("bag", "typed"),
    [
        ("I don 't know , John .", "i DON’T know, john."),
        ("we do n't", "We don't"),
        ("“ a part ” apart", '"a part"\r\napart'),
        ("the cat and the cat and the dog", "the cat and the cat and the dog"),
        ("in New\xa0York is new", "in new york is new"),
        ("US told us İstanbul", "US told us istanbul"),
        ("我 爱 猫 。", "我爱猫。"),
        ("cafe\u0301 किताब कि", "café किताब कि"),
    ],
)
def test_typing_finds_the_tiles_whatever_its_case_and_spacing(bag, typed):
    asked = asking(" ".join(shuffle_words(bag.split(" "), "seed")))
    assert asked.parse({"order": [typed]}) == {"order": bag.split(" ")}
    assert asked.parse(asked.fill({"order": bag.split(" ")})) == {"order": bag.split(" ")}


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("the cat saw dog.", "Missing: “the”."),
        ("the the cat saw the dog.", "each once. Extra: “the”."),
        ("the cats saw the dog", "Missing: “.” “cat”. Extra: “cats”."),
    ],
)
def test_missing_and_extra_words_are_named(typed, problem):
    with pytest.raises(Unanswered) as refusal:
        asking("the cat saw the dog .").parse({"order": [typed]})
    assert refusal.value.problems["order"].endswith(problem)


def test_a_shuffle_is_never_the_original_and_does_not_follow_from_it():
    shown = {seed: shuffle_words(["a", "b", "c"], str(seed)) for seed in range(100)}
    assert (
        len({"".join(each) for each in shown.values()} - {"abc"}) == len(set(map(tuple, shown.values()))) == 5
    )
    assert shuffle_words(list("abcdefgh"), "1") == shuffle_words(list("hgfedcba"), "1")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"questions": [ORDER, {"key": "r", "kind": "rating", "text": "?"}]}, "only a comment"),
        ({"questions": [WHY | {"required": True}, ORDER]}, "only a comment"),
        ({"stopping": {"aim": "best"}}, "aim is for judging outputs"),
        ({"display": {"outputs": 2}}, "outputs is for judging outputs"),
        ({"model_judges": [{"name": "m", "endpoint": "e", "model": "m"}]}, "model_judges is for judging"),
        ({}, "there are no sentences"),
    ],
)
def test_what_does_not_apply_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        parse_config({"slug": "s", "questions": [ORDER]} | config).require_complete()


def test_a_page_gives_no_order_away_and_keeps_what_was_typed(db):
    study = launched(["Zebras, I hear, don't like <b> Paris or the BBC."], panel=["one", "two"])
    one, two = (Visitor(path=judge.path) for judge in study.judges.all())
    words = "zebras , i hear , don 't like < b > paris or the BBC .".replace(" i ", " I ").split()
    assert sorted(tiles(one)) == sorted(words) and words != tiles(one) != tiles(two)
    assert tiles(one) == tiles(one.load()) and "Zebras" not in one.page and not one.texts
    one.submit(order="Zebras </textarea> like")
    assert "Zebras &lt;/textarea&gt; like</textarea>" in one.page and "“paris”" in one.page
    assert not Judgement.objects.exists()
    rebuild(one)
    for query in ("?answers", "?change=1"):
        assert "Zebras" not in one.client.get(one.path + query).content.decode()
    one.send({"turn": "1.0", "step": "change", "order": " ".join(words[::-1])})
    assert Judgement.objects.counted().get().values["order"][:3] == [".", "BBC", "the"]
    with pytest.raises(InputError, match="order words"):
        add_model_judge(study, {"name": "m", "endpoint": "e", "model": "m"})


def test_uploaded_gold_accepts_each_listed_order_and_no_other(db):
    gold = {"gold.csv": "answer\n" + "Today it rains. | It rains today.\n" * 2}
    study = launched(
        files=gold, screening={"gold_file": "gold.csv", "quiz": 2, "quiz_pass": 1, "gold_rate": 0}
    )
    judge = Visitor(study).submit(order="rains it today.")
    assert (
        judge.has("retry")
        and "today it rains. | it rains today." in judge.submit(order=". it rains today").page
    )
    assert Visitor(study).submit(order="It rains today.").submit(order="today it rains .").judge.qualified
    assert b"rains" not in b"".join(export_study(study, "csv").chunks)
    with pytest.raises(InputError, match=r"(?s)line 2.*Extra: “pours”"):
        launched(
            slug="t",
            files={"g.csv": "answer,reason\nIt rains. | It pours.,"},
            screening={"gold_file": "g.csv"},
        )


def test_automatic_gold_passes_other_good_orders_and_few_random_ones():
    bag, random = (
        ["the", "baker", "sold", "a", "wooden", "boat", "to", "my", "neighbour", "on", "Monday", "."],
        Random(0),
    )
    asked, expected = asking(" ".join(bag)), {"order": {"orders": [bag], "pairs": pairs_needed(bag)}}
    for typed in (
        "On Monday my neighbour sold a wooden boat to the baker.",
        "My baker sold the wooden boat to a neighbour on Monday.",
    ):
        assert asked.is_right(asked.parse({"order": [typed]}), expected)
    assert sum(asked.is_right(asked.guess(random), expected) for _ in range(500)) < 75


def test_a_pilot_is_screened_scored_exported_and_stays_simulated(db, tmp_path):
    screening = {"quiz": 4, "quiz_pass": 4}
    study = launched(sample=8, simulated=True, screening=screening, questions=[ORDER, WHY], pairs_per_judge=5)
    assert not set(study.gold.values_list("key")) & set(study.items.filter(sampled=True).values_list("key"))
    simulate_crowd(study, {"perfect": 9, "same-button": 2})
    assert [row["excluded"] for row in simulated_outcomes(study).values()] == [0, 2]
    wanted = EXPORTS.keys() - lacking_exports(study).keys()
    files = {
        each: b"".join(export_study(study, each).chunks)
        for each in wanted
        if not re.match("bars|matrix", each)
    }
    rows = [
        row
        for row in csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig")))
        if row["counted"] == "true"
    ]
    written, originals = ([row[column] for row in rows] for column in ("sentence", "original"))
    found = study_results(study)["word_order"]
    assert len(rows) == 40 and 50 < found["people"]["bleu"] < 100
    assert found["people"]["bleu"] == pytest.approx(
        sacrebleu.corpus_bleu(written, [originals], lowercase=True).score
    )
    assert found["people"]["exact"] == pytest.approx(sum(map(str.__eq__, written, originals)) / 40)
    (tmp_path / "archive.zip").write_bytes(files["archive"])
    assert analyse_file(tmp_path / "archive.zip") == json.loads(files["json"])
    for format in ("text", "html", "latex", "markdown", "datasheet"):
        assert b"delta method" in b" ".join(files[format].split()) and b"imulated" in files[format]
    blind, _ = compare_people(study)
    assert blind.simulated and parse_config(blind.config).names == ["swap", "simulated people"]


def test_a_system_added_after_launch_is_scored_on_the_bags_already_ordered(db):
    study = launched()
    rebuild(Visitor(study))
    propose_system(study, {"name": "same", "original": True}, {})
    launch_study(study)
    found = study_results(study)["word_order"]
    assert [(each["name"], each["exact"]) for each in found["systems"]] == [("swap", 0), ("same", 1)]
    assert study.tasks.count() == found["judgements"] == 4


def test_a_source_and_documents_go_with_bags_and_gold_without_any_system(db):
    rows = "".join(f"{text},hint {at},d{at // 3}\n" for at, text in enumerate(sentences(20)))
    table = {"file": "t.csv", "column": "text", "source_column": "hint", "sample": 2}
    files, display = {"t.csv": f"text,hint,doc_id\n{rows}"}, {"show_source": True}
    study = launched(files=files, sentences=table, systems=[], display=display, screening={"quiz": 1})
    judge = Visitor(study)
    assert judge.has("source") and judge.assignment.gold
    assert rebuild(judge).judge.ending == "complete"
