"""A study's answers and design -> its results document."""

from collections import Counter
from itertools import combinations
from typing import Any, cast

from django.db.models import Exists, OuterRef

from evaluation.judging.observations import Lineups
from evaluation.judging.rules import Rules, asked_in
from evaluation.judging.status import Status, study_status
from evaluation.judging.tabulation import tabulate
from evaluation.judging.tasks.stopping import finished_judges
from evaluation.models import Study, Task
from evaluation.reports.bleu import StudyBleu, score_study
from evaluation.reports.disclosure import PUBLIC
from evaluation.reports.model_judges import model_rows
from evaluation.reports.word_order import ordered_bags
from regen_core.stats import Criterion, Design, Stopping, analyse
from regen_core.stats.models.tables import with_models
from regen_core.text.scripts import count_words

#: The results do not depend on whether a study that has its judgements has also been closed.
FINISHED = (Status.COMPLETE, Status.CLOSED)


def study_results(study: Study) -> dict[str, Any]:
    """Return the results as they stand; docs/results-document.md describes the fields."""
    design = study_design(study)
    if design.word_order:
        return analyse([], design)
    return analyse(*with_models(tabulate(study, reword=PUBLIC.reason), design, model_rows(study)))


def study_design(study: Study) -> Design:
    """Return the design. Take it before the answers: a study that finishes in between is still running."""
    status, asked, names = study_status(study), asked_in(study), Lineups(study).names
    lineups = dict(study.lineups.values_list("id", "identical"))
    identical: Counter[tuple[str, str]] = Counter()
    for lineup, count in lineups.items():
        identical.update(dict.fromkeys(combinations(names[lineup], 2), count))
    compared = {name for lineup in lineups for name in names[lineup]}
    systems = [name for name in study.systems.values_list("name", flat=True) if name in compared]
    sample = study.items.filter(sampled=True)
    items = list(sample.order_by("position").values_list("key", "text", "tag"))
    gold = study.judges.filter(gold_answers__gt=0).order_by("id")
    tasks = Task.objects.filter(item=OuterRef("pk"))
    # Items that are left to model judges have tasks without seats.
    for_models = sample.filter(Exists(tasks), ~Exists(tasks.filter(quota__gt=0))).count()
    criteria = [Criterion(**each) for question in asked.questions if (each := question.criterion())]
    chooses = any(each.kind in ("preference", "ranking") for each in criteria)
    bleu = score_study(study) if chooses else StudyBleu()
    stopping = Rules.of(study).stopping if study.rules else None
    stopping = stopping if stopping and stopping.enabled else None
    return Design(
        systems=systems,
        pairs=list(identical),
        identical=[(*pair, count) for pair, count in identical.items()],
        questions=criteria,
        item_noun=asked.item_noun,
        sampled_items=len(items) - for_models,
        identical_items=sample.filter(~Exists(tasks)).count() if identical else 0,
        expected_order=[name for name in study.config.get("expected_order", []) if name in compared],
        alpha=stopping.alpha if stopping else Design.alpha,
        status="finished" if status in FINISHED else cast(Any, status.value),
        extended=study.extended,
        simulated=study.simulated,
        stopping=Stopping(judges=finished_judges(study), aim=stopping.aim, top=stopping.sought)
        if stopping
        else None,
        screening=_screening(study),
        gold={
            name: (asked - missed, asked)
            for name, asked, missed in gold.values_list("pseudonym", "gold_answers", "gold_misses")
        },
        item_lengths={key: count_words(text) for key, text, _ in items if text},
        item_tags={key: tag for key, _, tag in items if tag},
        bleu={name: score for name, score in bleu.corpus.items() if name in compared},
        bleu_signature=bleu.signature,
        sentence_bleu={name: scores for name, scores in bleu.sentences.items() if name in compared},
        word_order=ordered_bags(study) if asked.orders_words else None,
    )


def _screening(study: Study) -> str:
    """Return the exclusion rule, short enough for a signature."""
    if not study.rules or not (rules := Rules.of(study)).screened:
        return "none"
    parts = [f"quiz={rules.quiz_pass}/{rules.quiz}"] if rules.quiz else []
    if most := rules.gold_planned + (rules.gold_extra or 0):
        parts.append(f"gold={most - rules.misses_allowed(most)}/{most}")
    return ",".join(parts)
