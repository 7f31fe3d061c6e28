"""[wording]: a researcher's replacements for the strings of judges' pages."""

from difflib import get_close_matches
from typing import Any

import tomli_w

from evaluation.config.mistakes import Mistake
from regen_core.languages import Catalogue
from regen_core.languages.catalogue import PLACEHOLDER
from regen_core.languages.loading import LANGUAGES, catalogue_for, language_name, shipped, shipped_for

LONGEST = 2000


def check_wording(language: str, wording: dict[str, Any]) -> None:
    """Refuse a replacement that would never be shown or loses a value, and a language with no wording."""
    if not wording:
        if language and not shipped_for(language):
            mend = f"Use one of {', '.join(LANGUAGES)}, or translate what `regen wording {language}` lists."
            raise Mistake(f"Regen has no wording in “{language}”.", mend, "display", "judge_language")
        return
    catalogue = catalogue_for(language)
    for id, given in wording.items():
        if id not in catalogue.strings:
            raise Mistake(
                f"Judges' pages have no string “{id[:200]}”.", _suggest(id, catalogue), "wording", id
            )
        check_string(id, given, catalogue)


def _suggest(typed: str, catalogue: Catalogue) -> str:
    """Suggest an id, also to one who has typed its translation."""
    ids = {str(text).casefold(): id for id in catalogue.strings for text in (catalogue.strings[id], id)}
    close = get_close_matches(typed[:LONGEST].casefold(), ids, n=1)
    return f"Did you mean “{ids[close[0]]}”?" if close else "`regen wording` lists them."


def check_string(id: str, given: Any, catalogue: Catalogue) -> None:
    """Check one replacement. A plural form for just one or two counts may spell the number out."""
    counted, forms = (
        isinstance(shipped("en").strings[id], list),
        given if isinstance(given, list) else [given],
    )
    if not all(isinstance(form, str) and form.strip() and len(form) <= LONGEST for form in forms):
        cause = f"The wording for “{id}” is not a text of 1 to {LONGEST:,} characters."
        raise Mistake(cause, "Put the string and its wording each in double quotes.", "wording", id)
    if isinstance(given, list) and not (counted and len(given) == len(catalogue.counts)):
        mend = "Give one text" + (f", or a list with {describe_forms(catalogue)}" if counted else ".")
        raise Mistake(f"The wording for “{id}” has {len(given)} forms.", mend, "wording", id)
    wanted = set(PLACEHOLDER.findall(id)) | ({"count"} if counted else set())
    for at, form in enumerate(forms):
        found = set(PLACEHOLDER.findall(form))
        spelt_out = {"count"} if isinstance(given, list) and len(catalogue.counts[at]) <= 2 else set()
        if unknown := found - wanted:
            mend = f"Use {_braced(wanted)}." if wanted else "Remove it."
            raise Mistake(f"“{id}” has no value for {_braced(unknown)}.", mend, "wording", id)
        if lost := wanted - found - spelt_out:
            cause = f"The wording for “{id}” has lost {_braced(lost)}."
            raise Mistake(cause, "Put it back, untranslated, where the value belongs.", "wording", id)


def _braced(names: set[str]) -> str:
    return " and ".join(f"{{{name}}}" for name in sorted(names))


def describe_forms(catalogue: Catalogue) -> str:
    examples = (", ".join(map(str, counts[:3])) + "…" * (len(counts) > 3) for counts in catalogue.counts)
    return "a form for each of: " + " | ".join(examples)


def wording_toml(catalogue: Catalogue) -> str:
    """Return every string as a table for study.toml."""
    notes = [f"Judges' pages in {language_name(catalogue.language)}. A list has {describe_forms(catalogue)}"]
    if catalogue.model_translated:
        notes.append("Model-translated: have a fluent speaker read it.")
    return "".join(f"# {note}\n" for note in notes) + tomli_w.dumps({"wording": catalogue.strings})
