"""Reading the gettext catalogues that Regen ships. Babel is slow to import, so it is imported on use."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from regen_core.languages.catalogue import Catalogue, Strings

if TYPE_CHECKING:
    from babel import Locale

FOLDER = Path(__file__).with_name("catalogues")
LANGUAGES = ("en", "es", "fr", "de", "pt", "ru", "ar", "hi", "ja", "zh")


@cache
def shipped(language: str) -> Catalogue:
    """Return the catalogue for one of `LANGUAGES`."""
    from babel.messages.pofile import read_po

    with (FOLDER / f"{language}.po").open("rb") as file:
        read = read_po(file, abort_invalid=True)
    strings: Strings = {}
    for message in read:
        if not isinstance(message.id, str):
            strings[message.id[0]] = list(message.string or ())
        elif message.id:
            strings[message.id] = str(message.string)
    by_model = read.last_translator.startswith("Model-translated")
    return Catalogue(language, _direction(language), read.plural_expr, strings, by_model)


def shipped_for(tag: str) -> str | None:
    """Return which of `LANGUAGES` serves a tag: pt serves pt-BR, but zh, being simplified, not zh-TW."""
    locale = _locale(tag)
    return (
        locale.language
        if locale and locale.language in LANGUAGES and locale.script in (None, "Hans")
        else None
    )


def catalogue_for(tag: str, replacements: Strings | None = None) -> Catalogue:
    """Return a language's wording with a researcher's replacements. One that we lack starts from English."""
    from babel.messages.plurals import get_plural

    tag, replacements = tag or "en", replacements or {}
    if language := shipped_for(tag):
        base = shipped(language)
    else:
        base = Catalogue(tag, _direction(tag), get_plural(_locale(tag) or "en").plural_expr, {})
        english = shipped("en").strings
        base.strings.update({id: _in_forms(each, base) for id, each in english.items()})
    by_model = base.model_translated and not base.strings.keys() <= replacements.keys()
    return replace(base, language=tag, strings=base.strings | replacements, model_translated=by_model)


def _in_forms(english: str | list[str], catalogue: Catalogue) -> str | list[str]:
    return english if isinstance(english, str) else [english[counts != [1]] for counts in catalogue.counts]


def for_browser(accept_language: str) -> Catalogue:
    """Return the catalogue for the first language in an Accept-Language header that Regen has."""
    tags = re.findall(r"(?:^|,)\s*([A-Za-z0-9-]+)", accept_language[:200])
    return shipped(next(filter(None, map(shipped_for, tags)), "en"))


def language_name(tag: str) -> str:
    locale = _locale(tag)
    return (locale and locale.get_language_name("en")) or f"“{tag}”"


def _direction(tag: str) -> str:
    locale = _locale(tag)
    return locale.text_direction if locale else "ltr"


@lru_cache(maxsize=256)
def _locale(tag: str) -> "Locale | None":
    """Return the locale for as much of a tag as Babel knows."""
    from babel import Locale, UnknownLocaleError

    parts = tag.split("-")
    for end in range(len(parts), 0, -1):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse("_".join(parts[:end]))
    return None
