"""A few of a study's own texts, and the judge's page as it would show them."""

from collections.abc import Iterable

from django.db.models import QuerySet

from evaluation.config.study import StudyConfig
from evaluation.judging.session.documents import contexts
from evaluation.judging.session.pages import preview_page
from evaluation.judging.session.rendering import render_page
from evaluation.models import Item, Output, Study
from evaluation.storage.casing import bag_maker
from regen_core.text.tiles import shuffle_words

NOT_MADE = "(An output will be here, once there is one.)"
NO_WORDS = "your words will be here"
NO_SOURCE = "(The source text will be here, once you add it.)"

#: An item, with each system's output if it has been made.
Sample = tuple[Item, dict[str, str | None]]


def sampled_items(study: Study) -> QuerySet[Item]:
    return study.items.filter(sampled=True).order_by("position")


def sample_outputs(config: StudyConfig, items: Iterable[Item]) -> list[Sample]:
    items = list(items)
    rows = Output.objects.filter(item__in=items).values_list("item", "system__name", "text")
    texts = {(item, name): text for item, name, text in rows}
    return [(item, {name: texts.get((item.pk, name)) for name in config.names}) for item in items]


def preview_screen(config: StudyConfig, samples: list[Sample]) -> str:
    """Render a screen whose texts differ, if there is one, or else one with notes in place of them."""
    asked, lineups = config.questionnaire, config.lineups()
    if asked.orders_words:
        item = next((item for item, _ in samples if item.text), None)
        words = shuffle_words(bag_maker(item.study)(item), item.key) if item else NO_WORDS.split()
        page = preview_page(asked, [" ".join(words)], (item and item.source) or NO_SOURCE)
        return render_page(page, config.catalogue)
    screens = [
        ([outputs[name] or "" for name in names], item.source, item, names)
        for item, outputs in samples
        for names in lineups
        if all(outputs[name] is not None for name in names)
    ]
    empty = ([NOT_MADE] * asked.size, NO_SOURCE, None, ())
    texts, source, item, names = max(screens, key=lambda screen: len(set(screen[0])), default=empty)
    systems = dict(item.study.systems.values_list("name", "pk")) if item else {}
    around = contexts(item, [systems[name] for name in names], asked.display.context) if item else []
    return render_page(preview_page(asked, texts, source or NO_SOURCE, around, config.slug), config.catalogue)
