"""The examples of a study of word order: each bag, with what people and the systems made of it."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evaluation.judging.observations import iter_answers
from evaluation.judging.rules import asked_in
from evaluation.judging.session.display import show_written, with_differences
from evaluation.models import Judgement, Study
from evaluation.reports.examples import fold_for_search
from evaluation.reports.remarks import written_about
from regen_core.english import plural
from regen_core.text.tiles import is_same_order

if TYPE_CHECKING:
    from regen_core.stats.common.design import OrderedBag

PAGE_SIZE, MOST_ORDERS = 20, 20
#: Each list's label and meaning.
LISTS = {
    "all": ("All", "In the order of your file."),
    "missed": ("Not rebuilt", "No judge gave the original order."),
    "split": ("Split the judges", "Judges gave different orders."),
    "exact": ("Always rebuilt", "Every judge gave the original order."),
}


def orders_page(request: HttpRequest, study: Study) -> HttpResponse:
    from evaluation.reports.word_order import ordered_bags  # SciPy is slow to import.

    asked, shown = asked_in(study), request.GET.get("show") or "all"
    if shown not in LISTS:
        raise Http404
    search = request.GET.get("find", "").replace("\0", "").strip()[:200]
    answers = list(iter_answers(study, Judgement.objects.of(study).counted()))
    comments: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for answer in answers:
        comments[answer.item] += [(answer.judge, seen.text) for _, seen in written_about(asked, answer, [])]
    tags, wanted = dict(study.items.filter(sampled=True).values_list("key", "tag")), fold_for_search(search)
    lists = defaultdict(list)
    for bag in ordered_bags(study, answers).bags:
        texts = (
            bag.original,
            *bag.people.values(),
            *bag.outputs.values(),
            *(t for _, t in comments[bag.item]),
        )
        if wanted in map(fold_for_search, (bag.item, tags[bag.item])) or wanted in fold_for_search(
            "\n".join(texts)
        ):
            exact = [is_same_order(text, bag.original) for text in bag.people.values()]
            holds = (True, not any(exact), len(set(map(str.lower, bag.people.values()))) > 1, all(exact))
            for key in (key for key, held in zip(LISTS, holds, strict=True) if held):
                lists[key].append(bag)
    page = Paginator(lists[shown], PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "tab": "examples",
        "asked": asked,
        "items": plural(asked.item_noun),
        "search": search,
        "outcomes": [(key, label, len(lists[key])) for key, (label, _) in LISTS.items()],
        "shown": shown,
        "meaning": f"{LISTS[shown][1]} Words that are out of the original's order are marked.",
        "judged": bool(lists["all"]),
        "page": page,
        "cards": [_card(bag, asked.display.language) | {"comments": comments[bag.item]} for bag in page],
    }
    return render(request, "reports/examples.html", context)


def _card(bag: "OrderedBag", language: str) -> dict[str, Any]:
    original, orders = show_written(bag.original, language), Counter(bag.people.values()).most_common()
    named = [(f"{count} judge{'s' * (count > 1)}", text) for text, count in orders[:MOST_ORDERS]]
    rows = [
        (
            name,
            is_same_order(text, bag.original),
            with_differences([original, show_written(text, language)])[1],
        )
        for name, text in [*named, *bag.outputs.items()]
    ]
    return {"item": bag.item, "original": original, "rows": rows, "more": len(orders[MOST_ORDERS:])}
