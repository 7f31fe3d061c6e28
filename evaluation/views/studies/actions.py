"""The overview's buttons. Each does one thing, and says where to go next if that is not back."""

from collections.abc import Callable

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from evaluation.generation.queue import cancel_generation, retry_generation
from evaluation.judging.launch import set_state
from evaluation.models import Job, Study
from evaluation.site.access import manages_study
from evaluation.studies import changes
from evaluation.studies.deletion import delete_study
from evaluation.views.studies.dashboard import show_overview
from regen_core.errors import InputError

Action = Callable[[HttpRequest, Study], str | None]


@require_POST
@manages_study
def act(request: HttpRequest, study: Study, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    try:
        destination = ACTIONS[action](request, study)
    except InputError as error:
        return show_overview(request, study, {action if action in HAVE_FIELDS else "other": str(error)})
    return redirect(destination or reverse("study", args=[study.slug]))


def _changing_state(state: str) -> Action:
    return lambda request, study: set_state(study, state, request.user)


def _steering_generation(steer: Callable[..., None]) -> Action:
    def action(request: HttpRequest, study: Study) -> str | None:
        steer(study, request.user)
        under_review = not study.launched_at and not study.jobs.filter(kind=Job.Kind.OPEN).exists()
        return reverse("study-review", args=[study.slug]) if under_review else None

    return action


def _add_judgements(request: HttpRequest, study: Study) -> None:
    typed = request.POST.get("per_pair", "").strip()
    if not (typed.isdecimal() and len(typed) < 10):
        raise InputError(
            f"“{typed[:20]}” is not a whole number.", "Give the new number of judgements a pair."
        )
    changes.add_judgements(study, int(typed), request.user)
    messages.success(request, f"Each pair now gets {int(typed)} judgements.")


def _sharing(shared: bool) -> Action:
    def action(request: HttpRequest, study: Study) -> None:
        name = request.POST.get("username", "").replace("\0", "")
        changes.share_study(study, name, request.user, shared=shared)
        messages.success(request, f"{name} can {'now' if shared else 'no longer'} read this study.")

    return action


def _clone(request: HttpRequest, study: Study) -> str:
    clone = changes.clone_study(study, request.POST.get("slug", "").strip(), request.user)
    messages.success(request, f"This is a new draft, with the set-up and files of {study.slug}.")
    return reverse("study", args=[clone.slug])


def _delete(request: HttpRequest, study: Study) -> str:
    delete_study(study, request.POST.get("confirm", ""))
    messages.success(request, f"“{study.title}” is deleted.")
    return reverse("studies")


ACTIONS: dict[str, Action] = {
    "pause": _changing_state(Study.State.PAUSED),
    "resume": _changing_state(Study.State.RUNNING),
    "close": _changing_state(Study.State.CLOSED),
    "cancel": _steering_generation(cancel_generation),
    "retry": _steering_generation(retry_generation),
    "leave-out": _steering_generation(changes.leave_out_failures),
    "withdraw": _steering_generation(changes.withdraw_unfinished),
    "extend": _add_judgements,
    "share": _sharing(True),
    "unshare": _sharing(False),
    "clone": _clone,
    "delete": _delete,
}
# Their refusals are shown beside the field.
HAVE_FIELDS = ("extend", "share", "clone", "delete")
