"""Drilling down from a system to the items behind its result."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.judging.observations import Answer, observe
from evaluation.judging.rules import asked_in
from evaluation.judging.session.display import Shown, direction, show, show_written, with_differences
from evaluation.models import Study, System
from evaluation.reports.examples import Example, find_examples, list_outcomes, marked_by
from evaluation.reports.remarks import describe_votes, measure_edit, written_about
from evaluation.site.access import reads_study
from evaluation.storage.media import media_path
from evaluation.views.reports.orders import orders_page
from regen_core.english import plural
from regen_core.questions import Questionnaire
from regen_core.questions.observations import Scored
from regen_core.text.conversations import is_conversation
from regen_core.text.media import media_kind
from regen_core.text.spans import cut_at_marks

PAGE_SIZE = 20
MOST_ANSWERS = 50


@require_safe
@never_cache
@reads_study
def examples_page(request: HttpRequest, study: Study) -> HttpResponse:
    asked, query = asked_in(study), request.GET
    if asked.orders_words:
        return orders_page(request, study)
    systems = {system.name: system for system in study.systems.filter(status=System.Status.COMPARED)}
    questions = {question.key: question for question in asked.questions}
    name, against = query.get("system") or next(reversed(systems), ""), query.get("against", "")
    question = questions.get(query.get("question") or asked.primary.key)
    if name not in systems or (against and against not in systems) or not question:
        raise Http404
    outcomes = list_outcomes(question)
    shown = query.get("show", "")
    if shown and not any(shown in list_outcomes(each) for each in asked.questions):
        raise Http404
    # The form keeps the list when the question changes, and the new one may have no such list.
    shown = shown if shown in outcomes else next(iter(outcomes))
    system, opponent = systems[name], systems.get(against) if against != name and asked.size > 1 else None
    search = query.get("find", "").replace("\0", "").strip()[:200]
    examples = find_examples(study, question, system, opponent, search)
    page = Paginator(outcomes[shown].select(examples), PAGE_SIZE).get_page(query.get("page"))
    context = {
        "study": study,
        "tab": "examples",
        "asked": asked,
        "items": plural(asked.item_noun),
        "question": question,
        "mark": marked_by(question),
        "systems": list(systems),
        "system": system,
        "opponent": opponent,
        "search": search,
        "outcomes": [
            (key, each.label, len([*filter(each.holds, examples)])) for key, each in outcomes.items()
        ],
        "shown": shown,
        "meaning": outcomes[shown].meaning,
        "judged": bool(examples),
        "page": page,
        "cards": [_card(study, asked, example) for example in page],
    }
    return render(request, "reports/examples.html", context)


def _card(study: Study, asked: Questionnaire, example: Example) -> dict[str, Any]:
    def shown(text: str, language: str = "") -> Shown:
        if media_kind(text):
            return show(text, address=media_path(study.slug, text))
        return show_written(text, language, asked.display.format == "markdown" and not is_conversation(text))

    systems = list(example.texts)
    texts = with_differences([shown(text, asked.display.language) for text in example.texts.values()])
    answers = sorted(example.answers, key=lambda answer: not any(written_about(asked, answer, systems)))
    return {
        "example": example,
        "source": shown(example.item.source),
        "texts": list(zip(systems, texts, strict=True)),
        "answers": [_remarks(asked, answer, systems) for answer in answers[:MOST_ANSWERS]],
        "more": len(answers[MOST_ANSWERS:]),
    }


def _remarks(asked: Questionnaire, answer: Answer, systems: list[str]) -> dict[str, Any]:
    """Return a judge's votes and words. A post-edit has its changes marked."""
    written = []
    for key, seen in written_about(asked, answer, systems):
        remark: dict[str, Any] = {"key": key, "text": seen.text}
        if seen.place is not None:
            output = answer.texts[seen.place]
            remark["text"] = with_differences([show_written(output), show_written(seen.text)])[1].html
            remark |= {"system": answer.systems[seen.place], "distance": measure_edit(output, seen.text)[0]}
        written.append(remark)
    marked = [
        {"pieces": list(cut_at_marks(answer.texts[seen.place], seen.spans)), "spans": seen.spans}
        | {"direction": direction(answer.texts[seen.place], asked.display.language)}
        for _, _, seen in observe(asked, [answer])
        if isinstance(seen, Scored) and seen.spans and answer.systems[seen.place] in systems
    ]
    votes = list(describe_votes(asked, answer, systems))
    return {"judge": answer.judge, "votes": votes, "written": written, "marked": marked}
