"""Making the sentences that people ordered into a system of a new, blind, pairwise study."""

import io
import json
from random import Random
from typing import Any

from evaluation.config import limits
from evaluation.config.study import StudyConfig, parse_config
from evaluation.judging.rules import asked_in
from evaluation.judging.writers import studies_excluding
from evaluation.models import Study
from evaluation.storage.casing import study_casing
from evaluation.storage.holds import hold_study
from evaluation.studies.creation import create_study, free_slug
from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.text.tokenise import split_spaces

FILE = "ordered-sentences.jsonl"


def find_follow_up(study: Study) -> Study | None:
    """Return the first study that was made of this one's sentences. A pilot of it is none."""
    made = (each for each in studies_excluding(study) if each.config["sentences"].get("file") == FILE)
    return next((each for each in made if each.is_whole and each.simulated <= study.simulated), None)


def compare_people(study: Study, actor: Any = None, *, slug: str = "") -> tuple[Study, bool]:
    """Return the draft of the blind study, and whether it is new. Only a `slug` of its own makes a second."""
    with hold_study(study):
        if not asked_in(study).orders_words:
            cause = f"The judges of {study.slug} do not order words, so they have no sentences to compare."
            raise InputError(cause, "Use a study with a word_order question.")
        if (made := find_follow_up(study)) and slug in ("", made.slug):
            return made, False
        before = parse_config(study.config)
        names, rows = _tabulate(study, before)
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        config = _configure(before, slug or free_slug(f"{study.slug[:54]}-blind"), names, rows)
        files = {FILE: Upload(FILE, io.BytesIO(text.encode()))}
        made = create_study(config, files, actor, started=_mark_simulated if study.simulated else None)
        study.log("sentences compared", f"{len(rows):,} of them, in {made.slug}.", actor)
    return made, True


def _mark_simulated(study: Study) -> None:
    study.simulated = True
    study.save(update_fields=["simulated"])


def _tabulate(study: Study, config: StudyConfig) -> tuple[list[str], list[dict[str, str]]]:
    """Return the systems' names, people's last, and a row of their sentences for each bag that was ordered.

    Of the sentences for a bag, one is drawn at random: the best of several would flatter people.
    """
    from evaluation.reports.word_order import ordered_bags  # SciPy is slow to import.

    if not (bags := ordered_bags(study).bags):
        raise InputError("No judge's sentence counts yet.", "Wait for some answers.")
    names, casing = config.names or ["original"], study_casing(study)
    originals = [system.name for system in config.systems if system.original] if config.names else names
    sample = study.items.filter(sampled=True).values_list("key", "words", "tag")
    items = {key: (casing.show(split_spaces(words)), tag) for key, words, tag in sample}
    rows = []
    for bag in bags:
        restyled, tag = items[bag.item]  # Spaced as people's sentences are, or it could be told from them.
        texts = [restyled if name in originals else bag.outputs[name] for name in names]
        texts.append(Random(f"{config.seed}:{bag.item}").choice(sorted(bag.people.values())))
        row = {"id": bag.item, "original": bag.original, "tag": tag, "document": bag.document}
        rows.append(row | {f"output_{number}": text for number, text in enumerate(texts, 1)})
    people = "simulated people" if study.simulated else "people"
    while people in map(str.casefold, names):
        people += " (new)"
    return [*names, people], rows


def _configure(before: StudyConfig, slug: str, names: list[str], rows: list[dict[str, str]]) -> StudyConfig:
    """Return the paper's study of fluency, with the earlier study's languages and way of recruiting."""
    table = {"file": FILE, "id_column": "id", "aligned": True}
    extras = {f"{key}_column": key if any(row[key] for row in rows) else "" for key in ("tag", "document")}
    recruiting = before.recruiting.model_dump(include={"mode", "hourly_pay"})
    display = before.display.model_dump(include={"language", "judge_language", "item_noun"})
    return parse_config(
        {
            "slug": slug,
            "title": f"{(before.title or before.slug)[: limits.NAME_CHARACTERS - 20]}: blind comparison",
            "seed": before.seed,
            "sentences": table | {"column": "original"} | extras,
            "systems": [table | {"name": name, "column": f"output_{at}"} for at, name in enumerate(names, 1)],
            "display": display | {"context": 0},
            "wording": before.wording,
            "screening": before.screening.model_dump(include={"consent", "intake"}),
            "recruiting": recruiting | {"exclude_writers_of": [before.slug]},
        }
    )
