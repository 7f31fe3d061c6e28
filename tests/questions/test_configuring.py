"""Questions in study.toml."""

import tomllib

import pytest

from evaluation.config.study import parse_config
from regen_core.errors import InputError

SYSTEMS = "".join(f'\n[[systems]]\nname = "{name}"\nfile = "{name}.txt"' for name in "abc")


def load(question, top=""):
    toml = f'slug = "s"\n{top}\n[[questions]]\nkey = "q"\ntext = "Well?"\n{question}{SYSTEMS}'
    config = parse_config(tomllib.loads(toml), file="study.toml", toml=toml)
    config.require_complete()
    assert parse_config(config.to_dict()) == config
    return config


def test_a_screen_suits_its_questions():
    rated = load('kind = "rating"\nscale = [1, 5]\n[display]\nformat = "markdown"\njudge_language = "es"')
    ranked, adequacy = load('kind = "ranking"'), load('kind = "preference"\npreset = "adequacy"')
    assert [each.questionnaire.size for each in (rated, ranked, adequacy)] == [1, 3, 2]
    assert [each.recruiting.seconds_per_pair for each in (rated, ranked, adequacy)] == [6, 18, 10]
    assert [each.questionnaire.item_noun for each in (rated, adequacy)] == ["item", "sentence"]
    assert adequacy.questionnaire.display.show_source
    hidden = load('kind = "preference"\npreset = "adequacy"\n[display]\nshow_source = false')
    assert not hidden.questionnaire.display.show_source


def test_the_short_form_downloads_with_none_of_the_long_forms_keys():
    assert not {"questions", "display", "panel"} & set(parse_config({"slug": "s"}).to_dict())


@pytest.mark.parametrize(
    ("question", "top", "line", "message"),
    [
        ("", "", 3, "kind of question 1 is missing. Use one of: preference, rating"),
        ('kind = "ratings"', "", 6, "kind of question 1 cannot be “ratings”. Did you mean “rating”?"),
        ('kind = "rating"\nscael = 5', "", 7, "There is no key “scael”. Did you mean “scale”?"),
        ('kind = "rating"\nscale = 5', "", 7, "In scale of question 1, give the lowest and the highest"),
        ('kind = "rating"\nscale = [5, 1]', "", 7, "give the lowest first"),
        ('kind = "rating"\nlabels = ["a", "b", "c", "d"]', "", 7, "4 cannot be spread over 1 to 5"),
        ('kind = "rating"\nties = true', "", 7, "It is for a preference or a ranking, and this is a rating"),
        ('kind = "rating"\noutputs = 2', "", 7, "It belongs under [display]"),
        ('kind = "label"', "", 3, "options of question 1 is missing"),
        ('kind = "label"\noptions = ["a", "A"]', "", 7, "two are the same"),
        ('kind = "preference"\ngrades = 4', "", 7, "grades of question 1 cannot be 4. It should be 5 or 7"),
        ('kind = "text"', "", 3, "cannot be an optional comment"),
        ('kind = "ranking"\n[[questions]]\nkey = "Q"\nkind = "text"\ntext = "?"', "", 8, "Two questions"),
        ('kind = "preference"\n[display]\noutputs = 3', "", 8, "cannot be asked of 3 outputs"),
        ('kind = "ranking"\n[display]\noutputs = 4', "", None, "show 4 outputs, but there are 3 systems"),
        ('kind = "rating"', 'baseline = "a"', 2, "but a screen shows 1"),
        ('kind = "ranking"', 'pairs = [["a", "b"]]', 2, "but a screen shows 3"),
        ('kind = "rating"\n[stopping]\nenabled = true', "", 8, "the first question is a rating"),
    ],
)
def test_a_mistake_is_named_with_its_line(question, top, line, message):
    with pytest.raises(InputError) as refusal:
        load(question, top)
    assert message in str(refusal.value) and refusal.value.line == line
