"""Drilling down from a system to its sentences."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.models import Study, System
from evaluation.reports.sentences import OUTCOMES, load_sentences, tally_sentences, with_outcome
from evaluation.site.access import reads_study

PAGE_SIZE = 20


@require_safe
@never_cache
@reads_study
def sentences_page(request: HttpRequest, study: Study) -> HttpResponse:
    systems = {system.name: system for system in study.systems.filter(status=System.Status.COMPARED)}
    name = request.GET.get("system") or next(reversed(systems), "")
    against, shown = request.GET.get("against", ""), request.GET.get("show", "won")
    if name not in systems or (against and against not in systems) or shown not in OUTCOMES:
        raise Http404
    system, opponent = systems[name], systems.get(against) if against != name else None
    search = request.GET.get("find", "").replace("\0", "").strip()[:200]
    tallies = tally_sentences(study, system, opponent, search)
    page = Paginator(with_outcome(tallies, OUTCOMES[shown]), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "tab": "sentences",
        "systems": list(systems),
        "system": system,
        "opponent": opponent,
        "search": search,
        "outcomes": [(key, each.label, sum(map(each.holds, tallies))) for key, each in OUTCOMES.items()],
        "shown": shown,
        "meaning": OUTCOMES[shown].meaning,
        "judged": bool(tallies),
        "page": page,
        "sentences": load_sentences(study, list(page)),
    }
    return render(request, "reports/sentences.html", context)
