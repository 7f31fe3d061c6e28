"""The catalogues, and a researcher's replacements."""

import re
import tomllib

import pytest
from babel import Locale
from click.testing import CliRunner
from jinja2 import nodes

from evaluation.cli.main import main
from evaluation.config.study import parse_config
from evaluation.config.wording import check_string
from evaluation.judging.session.rendering import JINJA
from regen_core.errors import InputError
from regen_core.languages.loading import LANGUAGES, catalogue_for, for_browser, shipped
from regen_core.text.spans import locate
from tests.languages.extraction import TEMPLATES, extract_strings

MINUTES = ("{count} minute", "{count} minutes")


@pytest.fixture(scope="module")
def extracted():
    return extract_strings()


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_catalogue_has_every_string_with_its_placeholders_and_forms(language, extracted):
    catalogue = shipped(language)
    assert len(extracted) > 200
    assert extracted.keys() - catalogue.strings.keys() == set()
    assert catalogue.strings.keys() == shipped("en").strings.keys()
    for id, plural in extracted.items():
        assert isinstance(catalogue.strings[id], list) == bool(plural), id
        check_string(id, catalogue.strings[id], catalogue)
    assert catalogue.model_translated == (language != "en")
    assert (catalogue.direction == "rtl") == (language == "ar")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_plural_forms_are_those_of_cldr(language):
    category, form = Locale(language).plural_form, shipped(language).form
    pairs = {(category(count), form(count)) for count in range(250)}
    assert len(pairs) == len(dict(pairs)) == len(shipped(language).counts)


def test_a_count_takes_its_form():
    assert [shipped("ru").ngettext(*MINUTES, n) for n in (21, 3, 11)] == ["21 минуту", "3 минуты", "11 минут"]
    assert [shipped("ar").ngettext(*MINUTES, n) for n in (2, 3)] == ["دقيقتين", "3 دقائق"]


@pytest.mark.parametrize("path", TEMPLATES, ids=lambda path: path.name)
def test_no_template_has_words_outside_the_catalogue(path):
    literal = "0".join(each.data for each in JINJA.parse(path.read_text()).find_all(nodes.TemplateData))
    spoken = re.findall(r'(?:aria-label|title|alt|placeholder)="([^"]*)"', literal)
    between_tags = re.sub(r'<[^>]*>|[\w-]+="[^"]*"|data-[\w-]+|&\w+;', " ", literal)
    assert re.findall("[A-Za-z]{2,}", " ".join([between_tags, *spoken])) == []


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("nl, pt-BR;q=0.8, en;q=0.5", "pt"),
        ("zh-CN", "zh"),
        ("zh-TW", "en"),
        ("*", "en"),
        ("", "en"),
        ("-,1", "en"),
    ],
)
def test_a_browser_gets_the_first_of_its_languages_that_there_is(header, language):
    assert for_browser(header).language == language


@pytest.mark.parametrize(
    ("language", "lines", "message"),
    [
        ("es", '"Undo my last anser" = "x"', "Did you mean “Undo my last answer”?"),
        ("es", '"Deshacer mi última respuesta" = "x"', "Did you mean “Undo my last answer”?"),
        ("en", '"Pair {number} of {total}" = "Pair {number}"', "has lost {total}"),
        ("en", '"Start" = "Start {now}"', "no value for {now}"),
        ("en", '"Start" = " "', "is not a text"),
        ("en", '"Start" = 3', "is not a text"),
        ("en", '"Start" = ["a", "b"]', "Give one text."),
        ("ru", '"{count} minute" = ["{count} a", "{count} b"]', "1, 21, 31… | 2, 3, 4… | 0, 5, 6…"),
        ("ru", '"{count} minute" = ["a", "{count} b", "{count} c"]', "has lost {count}"),
        ("nl", "", "`regen wording nl`"),
    ],
)
def test_a_replacement_that_cannot_work_is_refused_at_its_line(language, lines, message):
    toml = f'slug = "s"\n[display]\njudge_language = "{language}"\n[wording]\n{lines}'
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        parse_config(tomllib.loads(toml), file="study.toml", toml=toml)
    assert raised.value.line == (5 if lines else 3)


@pytest.mark.parametrize("language", ["ar", "pl", "it", "he", "zh-Hant", "xx"])
def test_the_listing_is_a_table_that_a_study_takes(language):
    listing = CliRunner().invoke(main, ["wording", language]).output
    assert ("Model-translated" in listing) == (language == "ar")
    config = parse_config({"slug": "s", "display": {"judge_language": language}} | tomllib.loads(listing))
    assert config.catalogue.strings == catalogue_for(language).strings
    assert (config.catalogue.direction == "rtl") == (language in ("ar", "he"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_tutorials_errors_can_be_marked_in_its_sentences(language):
    _ = shipped(language).gettext
    for text, wrong in [
        ("The train leaves at nine tomorow.", "tomorow"),
        ("The train leaves from New York at nine.", "New York"),
    ]:
        assert _(text)[slice(*locate(_(text), _(wrong)))] == _(wrong)
