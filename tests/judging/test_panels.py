"""A panel: named people, each of whom judges everything."""

import pytest

from evaluation.config.study import parse_config
from evaluation.judging.capacity import panel_links, shortfall
from evaluation.judging.rules import Rules
from regen_core.errors import InputError
from tests.factories import Visitor, assert_exactly_full, make_study

PANEL = ["expert 1", "expert 2", "expert 3"]


def test_each_member_has_a_link_and_judges_everything_unscreened(db):
    study = make_study(2, panel=PANEL)
    links, rules = panel_links(study), Rules.of(study)
    assert list(links) == PANEL
    assert (rules.panel, rules.screened, shortfall(study)) == (3, False, None)
    for path in links.values():
        assert Visitor(path=path).work().judge.regular_answers == 6
    assert_exactly_full(study, 3)


def test_a_panel_is_screened_as_far_as_is_asked():
    def counts(**screening):
        config = parse_config({"slug": "s", "panel": PANEL, "screening": screening})
        assert parse_config(config.to_dict()) == config
        return config.screening.quiz, config.screening.gold_rate

    assert (counts(), counts(quiz=3), counts(gold_file="gold.csv")) == ((0, 0), (3, 0), (5, 0.2))


@pytest.mark.parametrize(
    ("given", "place"),
    [
        ({"panel": ["a b", "A  b"]}, ("panel",)),
        ({"judgements_per_pair": 2}, ("judgements_per_pair",)),
        ({"pairs_per_judge": 20}, ("pairs_per_judge",)),
        ({"recruiting": {"mode": "open"}}, ("recruiting", "mode")),
        ({"stopping": {"enabled": True}}, ("stopping", "enabled")),
    ],
)
def test_what_contradicts_a_panel_is_refused(given, place):
    with pytest.raises(InputError) as refusal:
        parse_config({"slug": "s", "panel": PANEL} | given)
    assert refusal.value.place == place
