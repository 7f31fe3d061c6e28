"""BLEU of each system against the study's original sentences."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field, replace

from django.core.cache import cache
from django.db.models import Exists, OuterRef

from evaluation.judging.rules import asked_in
from evaluation.models import Assignment, Output, Study, System
from evaluation.storage.casing import upload_style
from regen_core.text.bleu import choose_tokeniser, score_bleu

#: With more outputs than this on items that nobody has judged, BLEU leaves those items out, and says so.
MOST_UNJUDGED = 5000


@dataclass
class StudyBleu:
    corpus: dict[str, float] = field(default_factory=dict)
    sentences: dict[str, dict[str, float]] = field(default_factory=dict)
    signature: str = ""


def score_study(study: Study) -> StudyBleu:
    """Score the texts as judges saw them. Empty for a study without originals."""
    asked, systems = asked_in(study), study.systems.filter(status=System.Status.COMPARED)
    items, scope = study.items.filter(sampled=True).exclude(text=""), ""
    judged = items.filter(Exists(Assignment.objects.filter(item=OuterRef("pk"), state="answered")))
    if ((total := items.count()) - (met := judged.count())) * systems.count() > MOST_UNJUDGED:
        items, scope = judged, f"|judged-items:{met}/{total}"
    outputs = Output.objects.filter(system__in=systems, item__in=items)
    rows = list(
        outputs.order_by("system__position", "item__position").values_list(
            "system__name", "item__key", "text", "item__text"
        )
    )
    if not rows or asked.display.media:
        return StudyBleu()
    tokenised = bool(study.config.get("sentences", {}).get("tokenised"))
    language = asked.display.language
    key = f"bleu:{hashlib.sha256(json.dumps([tokenised, language, rows]).encode()).hexdigest()}"
    if (scores := cache.get(key)) is None:
        # Judges see tokenised texts joined, so their references must be joined alike.
        show = upload_style(study)
        scores = _score(
            [(system, item, show(text), show(original)) for system, item, text, original in rows], language
        )
        cache.set(key, scores, timeout=None)
    return replace(scores, signature=scores.signature + scope)


def _score(rows: list[tuple[str, str, str, str]], language: str) -> StudyBleu:
    by_system = defaultdict(list)
    for system, *rest in rows:
        by_system[system].append(rest)
    scores = StudyBleu()
    tokeniser = choose_tokeniser(list({reference for *_, reference in rows}), language)
    for system, sentences in by_system.items():
        items, texts, references = zip(*sentences, strict=True)
        score = score_bleu(texts, references, tokeniser=tokeniser)
        scores.corpus[system] = score.bleu
        scores.sentences[system] = dict(zip(items, score.sentences, strict=True))
        scores.signature = score.signature
    return scores
