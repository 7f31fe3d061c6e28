"""Paying a Prolific study's participants: the ledger, its batches, and what to enter in Prolific."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.judging.pay import payments, prolific
from evaluation.judging.pay.ledger import Due, Entry, find_entry, read_ledger
from evaluation.judging.progress import lineup_progress
from evaluation.judging.rules import Rules
from evaluation.models import Judge, Participant, PaymentBatch, Study
from evaluation.site.access import manages_study
from evaluation.studies.overview import recruiting_link
from evaluation.views.crowd.judges import JUDGES_A_PAGE, launched_rules
from regen_core.errors import InputError

Kind = PaymentBatch.Kind

OWED = {
    Due.APPROVAL: "Reward",
    Due.SCREEN_OUT: "Screen-out payment",
    Due.TIME: "Part payment",
    Due.NOTHING: "Nothing",
    Due.UNDECIDED: "Not yet known",
}


@dataclass(frozen=True)
class Line:
    """An entry of the ledger, in words."""

    entry: Entry

    @property
    def story(self) -> str:
        work = self.entry.work
        if work.ending:
            return str(Judge.Ending(work.ending).label)
        if not (self.entry.judge or self.entry.participant.erased_at):
            return "Did not start"
        if work.ran_out:
            return "Was left waiting for work"
        return "Under way" if work.may_go_on else "Left before the end"

    @property
    def codes(self) -> list[str]:
        codes = self.entry.recruiting.completion_codes.items()
        return [code for shown in self.entry.endings_shown for ending, code in codes if ending == shown]

    @property
    def owed(self) -> str:
        owed, cents = OWED[self.entry.due], self.entry.cents_earned
        if not cents:
            return owed
        return f"{owed}{'' if self.entry.due == Due.TIME else ', and a bonus'} of {prolific.amount(cents)}"


def prolific_rules(study: Study) -> Rules:
    if (rules := launched_rules(study)).recruiting.mode != "prolific":
        raise Http404
    return rules


@manages_study
def payments_page(request: HttpRequest, study: Study) -> HttpResponse:
    """Show the ledger, or make a batch from it."""
    rules, error = prolific_rules(study), None
    if request.method == "POST":
        try:
            batch = payments.make_batch(
                study, request.POST.get("kind", ""), request.user, next_number(request)
            )
            return redirect("payment-batch", study.slug, batch.number)
        except InputError as refusal:
            error = refusal
    entries = read_ledger(study)
    wanted = request.GET.get("find", "").strip().casefold()
    found = [
        Line(each) for each in entries if wanted in f"{each.participant.prolific_id} {each.judge}".casefold()
    ]
    context = {
        "arrived": len(entries),
        "unpaid": sum(entry.is_unpaid for entry in entries),
        "older": any(entry.participant.arrived_at is None and entry.unlisted for entry in entries),
        "mistyped": [entry.participant for entry in entries if entry.unlisted and not entry.has_real_id],
        "lists": [(kind, len(payments.to_list(entries, kind))) for kind in Kind],
        "batch_size": prolific.BATCH_SIZE,
        "batches": [describe_batch(batch) for batch in study.payment_batches.prefetch_related("payments")],
        "page": Paginator(found, JUDGES_A_PAGE).get_page(request.GET.get("page")),
    }
    return show(request, study, "payments", context | set_up(request, study, rules), error)


def next_number(request: HttpRequest) -> int | None:
    number = request.POST.get("number", "")
    return int(number) if number.isdecimal() and len(number) < 9 else None


def set_up(request: HttpRequest, study: Study, rules: Rules) -> dict[str, Any]:
    """Return what the admin enters in Prolific."""
    recruiting, screens = rules.recruiting, rules.quiz + rules.expected_pairs + rules.gold_planned
    lacking = sum(max(matchup.wanted - matchup.counted, 0) for matchup in lineup_progress(study))
    # Prolific works out the hourly rate from whole minutes.
    minutes = math.ceil(screens * recruiting.seconds_per_pair / 60)
    codes = recruiting.completion_codes.items()
    return {
        "link": recruiting_link(study, request),
        "minutes": minutes,
        "reward": prolific.amount(prolific.cents_for_time(recruiting, Decimal(60 * minutes))),
        "places": math.ceil(lacking / rules.expected_pairs),
        "pay_warning": prolific.pay_warning(recruiting),
        "codes": [(Judge.Ending(name).label, code, prolific.ACTIONS[name].value) for name, code in codes],
    }


def describe_batch(batch: PaymentBatch) -> dict[str, Any]:
    cents = [payment.cents for payment in batch.payments.all()]
    return {"batch": batch, "size": len(cents), "total": prolific.amount(sum(cents)) if any(cents) else ""}


@manages_study
def batch_page(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    """Show a batch, or record what Prolific made of it."""
    batch, error = get_object_or_404(study.payment_batches, number=number), None
    if request.method == "POST":
        try:
            payments.settle_batch(batch, request.POST.get("state", ""), request.user)
            messages.success(request, f"Batch {batch.number} is marked as {batch.state}.")
            return redirect("payments", study.slug)
        except InputError as refusal:
            error = refusal
    text = payments.as_text(batch.payments.select_related("participant").order_by("id"))
    erased = batch.payments.filter(participant__prolific_id="").count()
    return show(request, study, "batch", describe_batch(batch) | {"text": text, "erased": erased}, error)


@manages_study
def participant_page(request: HttpRequest, study: Study, digest: str) -> HttpResponse:
    """Show one line of the ledger, correct its id, or overrule it."""
    if not (entry := find_entry(study, digest)):
        raise Http404
    error = None
    if request.method == "POST":
        try:
            if "prolific_id" in request.POST:
                payments.correct_id(study, digest, request.POST["prolific_id"], request.user)
            else:
                payments.decide_pay(study, digest, request.POST.get("decision", ""), request.user)
            messages.success(request, "The ledger is updated.")
            return redirect("payments", study.slug)
        except InputError as refusal:
            error = refusal
    context = {"line": Line(entry), "entry": entry, "decisions": Participant.Decision.choices}
    return show(request, study, "participant", context, error)


def show(
    request: HttpRequest, study: Study, page: str, context: dict[str, Any], error: InputError | None
) -> HttpResponse:
    context = context | {"study": study, "tab": "judges", "error": error}
    response = render(request, f"crowd/{page}.html", context, status=400 if error else 200)
    # Going back must not show a batch that has since been paid as if it were still to paste.
    response["Cache-Control"] = "no-store"
    return response
