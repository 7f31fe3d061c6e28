"""The names that people give to the columns of a table of judgements, likeliest first."""

import re
from collections.abc import Sequence

from regen_core.stats.importing.frame import key_of
from regen_core.stats.importing.layout.reshaping import COLUMN


def _suffixed(stems: str, endings: Sequence[str] = ("", "id", "name", "index", "idx")) -> list[str]:
    return [f"{stem}_{ending}" for stem in stems.split() for ending in endings]


_NUMBERS = ("id", "number", "no", "index", "idx")
_SIDES = [("1", "2"), ("a", "b"), ("left", "right"), ("x", "y"), ("0", "1")]
SYSTEM_STEMS = "system model sys generator method systems models options"
TEXT_STEMS = "text output response sentence translation completion summary"
NAMES = {
    "judge": [
        *_suffixed("judge worker annotator rater participant"),
        "PROLIFIC_PID",
        *_suffixed("user", ("id", "", "name")),
        *_suffixed("evaluator assessor reviewer labeler labeller coder respondent turker"),
        "subject_id",
    ],
    "item": [
        *("item", "item_id", "question_id", "prompt_id", "sentence_id", "segment_id", "prompt"),
        *_suffixed("item question prompt sentence sent segment seg instance example sample", _NUMBERS),
        *_suffixed("source src input query mr context stimulus exp_item", _NUMBERS),
        *("instruction", COLUMN),
    ],
    "document": _suffixed("document doc", ("", "id"))
    + _suffixed("article conversation dialogue story", ["id"]),
    "turn": _suffixed("turn", ("", *_NUMBERS)),
    "system": _suffixed("system model sys generator method team policy engine algorithm", ("", "name", "id")),
    "pair": ["pair", "systems", "models", "options", "comparison", "matchup"],
    "choice": [
        *("choice", "winner", "preference", "preferred", "answer", "vote", "label"),
        *("best", "selected", "judgement", "judgment", "verdict", "overall_preference", "rating"),
    ],
    "score": ["score", "rating", "raw_score", "human_score", "grade", "value", "answer", "label"],
    "rank": ["rank", "system_rank", "ranking"],
    "ranking": ["ranking"],
    "rank_1": ["system1rank", "rank_1", "rank_a"],
    "rank_2": ["system2rank", "rank_2", "rank_b"],
    "screen": ["screen", "ranking_id"],
    **{name: [name] for name in ("seconds", "tag", "kind", "counted", "excluded_reason")},
}
LAST_ITEMS = ["question", "sentence", "segment"]
SOURCE_TEXTS = ["input", "source", "src", "source_text", "mr", "query", "context"]
QUESTIONS = _suffixed("question criterion criteria aspect dimension attribute condition", ("", "name"))
LANGUAGES = ["srclang", "trglang", "source_language", "target_language", "lp", "language_pair"]
_CRITERIA = re.compile(
    r"(fluency|adequacy|coherence|consistency|relevance|grammar|grammaticality|meaning|simplicity|quality"
    r"|naturalness|informativeness|accuracy|correctness|faithfulness|factuality|helpfulness|harmlessness"
    r"|honesty|safety|clarity|readability|conciseness|completeness|coverage|engagingness|interestingness"
    r"|creativity|complexity|verbosity|empathy|surprise|engagement|style|overall)"
    r"(score|rating|winner|choice|preference)?"
)
#: A column with such a name may name a system without naming the winner.
NOT_WINNERS = re.compile(
    r"wors|los|reject|less|least|first|second|left|right|order|shown|pos|gold|expect|correct|base|model|sys"
)


def keys_of(name: str) -> list[str]:
    """Return the keys under which a column is known: `Input.system` is also `system`."""
    parts = name.split(".")
    nested = len(parts) > 1 and not any(map(str.isdigit, parts[:-1]))
    return [key_of(name), *(key_of(".".join(parts[at:])) for at in range(1, len(parts)) if nested)]


def is_named_as(name: str, *fields: str) -> bool:
    return not set(keys_of(name)).isdisjoint(key_of(each) for field in fields for each in NAMES[field])


def is_criterion(name: str) -> bool:
    return any(map(_CRITERIA.fullmatch, keys_of(name)))


def paired_names(stems: str) -> list[tuple[str, str]]:
    """List the usual names of two columns for the two sides, such as `model_a` and `model_b`."""
    forms = ("{stem}_{side}", "{side}_{stem}", "{stem}_{side}_name", "{stem}_{side}_id", "{stem}_name_{side}")
    return [
        (form.format(stem=stem, side=one), form.format(stem=stem, side=two))
        for form in forms
        for one, two in _SIDES
        for stem in stems.split()
    ]
