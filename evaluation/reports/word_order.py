"""The sentences that judges made of a study's bags of words, beside the systems' own."""

from collections import defaultdict
from collections.abc import Iterable

from evaluation.judging.observations import Answer, iter_answers, load_texts
from evaluation.judging.rules import asked_in
from evaluation.models import Judgement, Study, System
from evaluation.storage.casing import study_casing, upload_style
from regen_core.stats.common.design import OrderedBag, OrderedBags


def ordered_bags(study: Study, answers: Iterable[Answer] | None = None) -> OrderedBags:
    """Return the bags that have a sentence that counts, cased and spaced as a generator's are."""
    answers = iter_answers(study, Judgement.objects.of(study).counted()) if answers is None else answers
    people: dict[str, dict[str, str]] = defaultdict(dict)
    asked, casing = asked_in(study), study_casing(study)
    for answer in answers:
        if answer.counted:
            people[answer.item][answer.judge] = casing.show(answer.values[asked.primary.key])
    sample = (
        study.items.filter(sampled=True).order_by("position").values_list("pk", "key", "text", "document")
    )
    items = [item for item in sample if item[1] in people]
    names = list(study.systems.filter(status=System.Status.COMPARED).values_list("name", flat=True))
    texts, show = load_texts(study, [item[0] for item in items]), upload_style(study)
    bags = [
        OrderedBag(key, show(text), people[key], {name: texts[pk][name] for name in names}, document)
        for pk, key, text, document in items
    ]
    return OrderedBags(
        key=asked.primary.key, text=asked.primary.text, language=asked.display.language, bags=bags
    )
