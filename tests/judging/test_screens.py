"""Studies with one output on a screen, or more than two."""

from collections import Counter
from itertools import combinations, islice
from random import Random

import pytest

from evaluation.config.study import parse_config
from evaluation.judging.observations import iter_answers
from evaluation.judging.progress import study_progress
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import deal
from evaluation.judging.screening.flags import is_one_button
from evaluation.judging.screening.gold import read_gold
from evaluation.judging.screening.scramble import words_of
from evaluation.judging.screening.standing import exclude_judge, reinstate_judge
from evaluation.judging.simulation.pilot import simulate_crowd, usual_crowd
from evaluation.judging.simulation.scripted import Script, add_scripted_judge, answer_one, run_judge
from evaluation.studies import extending
from evaluation.studies.launch import launch_study
from evaluation.studies.preview import preview_proposal
from evaluation.studies.review import review_study
from regen_core.errors import InputError
from tests.factories import UNSCREENED, counted, make_study, sentences
from tests.studies.making import make, uploads

RATING = {"key": "fluency", "kind": "rating", "text": "How fluent?"}
RANKING = {"key": "order", "kind": "ranking", "text": "Rank them."}
LABEL = {"key": "fault", "kind": "label", "text": "Which fault?", "options": ["none", "some"]}
REASON = {"key": "reason", "kind": "text", "text": "Why?"}
GRADED = [(RATING, 1), (RATING, 3), (RANKING, 3), (RANKING | {"best_worst": True}, 4)]


def asking(question, outputs):
    return {"questions": [question, REASON], "display": {"outputs": outputs}}


def script(study, kind="perfect"):
    return Script(kind, Random(0), Rules.of(study).questionnaire)


def from_files(names, count=10, **config):
    lines = sentences(count)
    files = {name: "\n".join(f"{name} {line}" for line in lines) for name in names}
    systems = [{"name": name, "file": name} for name in names]
    return make(files | {"r": "\n".join(lines)}, systems=systems, sentences={"file": "r"}, **config)


def test_a_review_counts_balanced_blocks_and_a_launch_makes_them():
    study = from_files("abcdef", **asking(RANKING, 3))
    size = review_study(study).size
    launch_study(study)
    assert (size.pairs, size.identical, study_progress(study).wanted) == (20, 0, size.judgements)
    met = Counter(pair for task in study.tasks.all() for pair in combinations(task.lineup.names, 2))
    assert len(met) == 15 and set(met.values()) == {4}


@pytest.mark.parametrize(("question", "size"), [(RATING, 1), (RANKING, 3)])
def test_an_added_system_gets_one_screen_an_item_and_can_be_withdrawn(question, size):
    launch_study(study := from_files("abc", 6, questions=[question], screening=UNSCREENED))
    before = study_progress(study).wanted
    extending.propose_system(study, {"name": "d", "file": "d"}, uploads({"d": "\n".join(sentences(6))}))
    assert preview_proposal(study).pairs == 6
    launch_study(study)
    added = [task.lineup.names for task in study.tasks.filter(lineup__members__system__name="d")]
    assert Counter(name for names in added for name in names) == Counter("d" * 6 + "abc" * 2 * (size - 1))
    extending.add_judgements(study, 10)
    assert study_progress(study).wanted == 2 * before + 60
    extending.withdraw_system(study, "d")
    assert study_progress(study).wanted == 2 * before


def test_identical_outputs_are_rated_but_not_ranked():
    counts = [
        make_study(4, slug=f"s{at}", screening=UNSCREENED, text=text, **asking(*asked)).tasks.count()
        for text in [lambda index, original: original + "!" * index * (original == sentences(14)[0])]
        for at, asked in enumerate([(RATING, 1), (RATING, 3), (RANKING, 3)])
    ]
    assert counts == [12, 4, 1]


def test_one_system_can_be_rated_but_not_ranked():
    assert review_study(from_files("a", questions=[RATING])).size.pairs == 10
    with pytest.raises(InputError, match="at least two systems"):
        from_files("a", slug="other", questions=[RANKING])


def test_judges_who_work_together_each_meet_the_systems_evenly():
    study = make_study(12, simulated=True, pairs_per_judge=6, screening=UNSCREENED, questions=[RATING])
    judges = [add_scripted_judge(study, "perfect", seed) for seed in range(4)]
    for judge in judges * 6:
        answer_one(judge, script(study))
    met = Counter((answer.judge, *answer.systems) for answer in iter_answers(study))
    assert list(met.values()) == [2] * 12


@pytest.mark.parametrize("who", [{"judgements_per_pair": 2}, {"panel": ["x", "y"]}])
def test_seats_fill_exactly_with_more_orders_than_seats(who):
    study = make_study(6, simulated=True, screening=UNSCREENED, questions=[RANKING], **who)
    first = run_judge(study, script(study))
    exclude_judge(first, "A test")
    for _ in range(1 if "panel" in who else 2):
        run_judge(study, script(study))
    reinstate_judge(first, "A test")
    assert counted(study).count() == 12 and study_progress(study).complete
    if "panel" not in who:
        assert list(Counter(counted(study).values_list("assignment__order")).values()) == [2] * 6


@pytest.mark.parametrize(("question", "outputs"), GRADED)
def test_automatic_gold_fills_the_screen_and_no_fixed_answer_gets_over_half(question, outputs):
    study = make_study(25, "abcd", **asking(question, outputs))
    asked, pool = Rules.of(study).questionnaire, list(study.gold.all())
    assert len(pool) == 40 and len({tuple(gold.contents) for gold in pool}) == 40
    assert all(len({tuple(words_of(text)) for text in gold.contents}) == outputs for gold in pool)
    for seed in range(10):
        fixed, deck = asked.guess(Random(seed)), deal(pool, asked, seed)
        for _ in range(3):
            assert sum(asked.is_right(fixed, asked.reorder(g.expected, o)) for g, o in islice(deck, 4)) <= 2


@pytest.mark.parametrize(("question", "outputs"), [*GRADED, (LABEL, 1)])
def test_a_simulated_study_fills_and_its_words_are_marked(question, outputs):
    config = asking(question, outputs) | {"screening": {"quiz": 2, "gold_rate": 0}, "panel": ["x", "y"]}
    config["questions"][1] = REASON | {"required": True}
    study = make_study(2, "abcd", simulated=True, **config)
    assert sum(usual_crowd(study).values()) == 2
    simulate_crowd(study, {"perfect": 2})
    assert study_progress(study).complete
    assert {answer.values["reason"] for answer in iter_answers(study) if answer.counted} == {
        "(Simulated text.)"
    }


def test_lenient_judges_rate_higher_than_harsh_ones():
    study = make_study(6, simulated=True, screening=UNSCREENED, questions=[RATING])
    simulate_crowd(study, {"lenient": 1, "harsh": 1})
    totals = Counter()
    for answer in iter_answers(study):
        totals[answer.judge.split("-")[1]] += answer.values["fluency"][0]
    assert totals["lenient"] > totals["harsh"] + 18


def test_review_says_where_no_gold_can_be_made_or_gold_can_be_guessed():
    def warnings(study):
        return " ".join(each.message for each in review_study(study).warnings)

    assert "No gold can be made for a label" in warnings(from_files("ab", questions=[LABEL]))
    files = {"a.txt": "One.", "b.txt": "Two.", "g.csv": "text,answer\nA,none\nB,none\nC,none\nD,some\n"}
    study = make(files, slug="other", questions=[LABEL], screening={"gold_file": "g.csv"})
    assert "A judge who does not read can get about 7" in warnings(study)


def test_one_rating_throughout_is_flagged_unless_the_others_mostly_give_it_too():
    mine = Counter({"[5]": 20})
    assert is_one_button(mine, mine + Counter({"[5]": 30, "[3]": 70}))
    assert not is_one_button(mine, mine + Counter({"[5]": 80, "[3]": 20}))


@pytest.mark.parametrize(
    ("question", "outputs", "table", "expected"),
    [
        (RATING, 1, "Text,Fluency,Reason\na,4 to 5,Fine", [[4, 5]]),
        (RATING, 2, "text_1;text_2;answer_1;answer_2\na;b;;1", [None, [1, 1]]),
        (RANKING, 3, "text_1,text_2,text_3,order_1,order_2,order_3\na,b,c,2,,1", [2, None, 1]),
        (GRADED[3][0], 3, "text_1,text_2,text_3,answer_best,answer_worst\na,b,c,2,1", [3, 1, None]),
        (LABEL, 1, "text,answer\na,None", [["none"]]),
    ],
)
def test_gold_is_read_for_each_kind(tmp_path, question, outputs, table, expected):
    (tmp_path / "gold.csv").write_text(table)
    asked = parse_config({"slug": "s"} | asking(question, outputs)).questionnaire
    assert [gold.expected for gold in read_gold(tmp_path / "gold.csv", asked)] == [
        {question["key"]: expected}
    ]
