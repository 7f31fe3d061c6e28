"""The overview's buttons. Each does one thing, and says where to go next if that is not back."""

from collections.abc import Callable

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from evaluation.config.summary import words_of
from evaluation.generation.queue import cancel_generation, retry_generation
from evaluation.judging.launch import set_state
from evaluation.judging.rules import asked_in
from evaluation.models import Job, Study
from evaluation.site.access import admin_only, reads_any_study
from evaluation.storage.holds import require_whole
from evaluation.storage.proposed import proposed_systems
from evaluation.studies import changes
from evaluation.studies.extending import raise_judges_cap
from evaluation.studies.follow_up import compare_people
from evaluation.studies.jobs import asking
from evaluation.studies.launch import can_launch
from evaluation.views.jobs import follow
from evaluation.views.studies.dashboard import show_overview
from evaluation.views.studies.steps import import_for_review, offer_import
from regen_core.errors import InputError

Action = Callable[[HttpRequest, Study], str | None]


@require_POST
@reads_any_study
@admin_only
def act(request: HttpRequest, study: Study, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    try:
        if action not in ("finish", "delete"):
            require_whole(study)
        destination = ACTIONS[action](request, study)
    except InputError as error:
        study = get_object_or_404(Study, pk=study.pk)
        if action == "import" and study.is_whole and not study.launched_at:
            return offer_import(request, study, error)
        return show_overview(request, study, {action if action in HAVE_FIELDS else "other": str(error)})
    return redirect(destination or reverse("study", args=[study.slug]))


def _changing_state(state: str) -> Action:
    return lambda request, study: set_state(study, state, request.user)


def _steering_generation(steer: Callable[..., None]) -> Action:
    def action(request: HttpRequest, study: Study) -> str | None:
        steer(study, request.user)
        if not can_launch(study) or study.jobs.filter(kind=Job.Kind.OPEN).exists():
            return None
        return reverse("study-added" if study.launched_at else "study-review", args=[study.slug])

    return action


def _finish(request: HttpRequest, study: Study) -> str:
    return follow(request, asking.ask_to_finish(study, request.user))


def _add_judgements(request: HttpRequest, study: Study) -> str:
    typed = request.POST.get("per_pair", "").strip()
    if not (typed.isdecimal() and len(typed) < 10):
        raise InputError(f"“{typed[:20]}” is not a whole number.", "Give the new number of judgements.")
    return follow(request, asking.ask_for_judgements(study, int(typed), request.user))


def _raise_cap(request: HttpRequest, study: Study) -> None:
    raise_judges_cap(study, request.POST.get("cap", ""), request.user)
    screens = words_of(asked_in(study))["screens"]
    messages.success(request, f"Each judge may now answer {study.config['pairs_per_judge']} {screens}.")


def _send(request: HttpRequest, study: Study) -> str:
    """Send judges the proposed systems, if they are still the ones that the preview showed."""
    if not (proposed := proposed_systems(study)):
        raise InputError("No added system is waiting to go to judges.")
    if {str(system.pk) for system in proposed} != set(request.POST.getlist("system")):
        raise InputError("The added systems were changed in another tab.", "Preview them again.")
    return follow(request, asking.ask_to_launch(study, request.user))


def _withdraw(request: HttpRequest, study: Study) -> str:
    name, confirmed = request.POST.get("name", ""), "confirm" in request.POST
    return follow(request, asking.ask_to_withdraw(study, name, request.user, confirmed=confirmed))


def _sharing(shared: bool) -> Action:
    def action(request: HttpRequest, study: Study) -> None:
        name = request.POST.get("username", "").replace("\0", "")
        changes.share_study(study, name, request.user, shared=shared)
        messages.success(request, f"{name} can {'now' if shared else 'no longer'} read this study.")

    return action


def _clone(request: HttpRequest, study: Study) -> str:
    slug, title = (request.POST.get(name, "").strip() for name in ("slug", "title"))
    clone = changes.clone_study(study, slug, request.user, title=title)
    messages.success(request, f"This is a new draft, with the set-up and files of {study.slug}.")
    return reverse("study", args=[clone.slug])


def _compare(request: HttpRequest, study: Study) -> str:
    blind, is_new = compare_people(study, request.user)
    said = "is a new draft of" if is_new else "was made earlier from"
    messages.success(request, f"This {said} the sentences of {study.slug}, whose writers cannot judge it.")
    if blind.simulated:
        messages.info(
            request, f"It is simulated too, so it takes no people. Run `regen simulate {blind.slug}`."
        )
    return reverse("study" if blind.launched_at else "study-review", args=[blind.slug])


def _delete(request: HttpRequest, study: Study) -> str:
    return follow(request, asking.ask_to_delete(study, request.POST.get("confirm", ""), request.user))


ACTIONS: dict[str, Action] = {
    "pause": _changing_state(Study.State.PAUSED),
    "resume": _changing_state(Study.State.RUNNING),
    "close": _changing_state(Study.State.CLOSED),
    "cancel": _steering_generation(cancel_generation),
    "retry": _steering_generation(retry_generation),
    "leave-out": _steering_generation(changes.leave_out_failures),
    "import": import_for_review,
    "finish": _finish,
    "send": _send,
    "withdraw": _withdraw,
    "extend": _add_judgements,
    "cap": _raise_cap,
    "share": _sharing(True),
    "unshare": _sharing(False),
    "clone": _clone,
    "compare": _compare,
    "delete": _delete,
}
# Their refusals are shown beside the field.
HAVE_FIELDS = ("extend", "cap", "withdraw", "share", "clone", "delete")
