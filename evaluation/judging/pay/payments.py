"""Listing participants for payment in batches, and an admin's corrections to the ledger."""

from collections.abc import Iterable
from typing import Any

from evaluation.judging.locking import locked_study
from evaluation.judging.pay import prolific
from evaluation.judging.pay.ledger import Due, Entry, digest_of, find_entry, forget_paid, read_ledger
from evaluation.models import Participant, Payment, PaymentBatch, Study
from regen_core.errors import InputError

Kind, State = PaymentBatch.Kind, PaymentBatch.State


def to_list(entries: Iterable[Entry], kind: str) -> list[Entry]:
    """Return those who belong in a batch of this kind. One unknown id would make Prolific refuse it all."""
    return [entry for entry in entries if kind in entry.unlisted and entry.has_real_id]


def payment_for(entry: Entry, kind: str) -> Payment:
    if kind != Kind.BONUS:
        return Payment(participant=entry.participant)
    return Payment(participant=entry.participant, cents=entry.cents_unlisted, for_time=entry.due == Due.TIME)


def as_text(payments: Iterable[Payment]) -> str:
    """Return the lines as Prolific's bulk boxes take them, without anyone whose id has been deleted."""
    lines = ((payment.participant.prolific_id, payment.cents) for payment in payments)
    return "".join(
        f"{who},{prolific.amount(cents)}\n" if cents else f"{who}\n" for who, cents in lines if who
    )


def require_choice(given: str, choices: Iterable[str]) -> None:
    if given not in choices:
        raise InputError("That is not one of the choices.", "Choose again.")


def make_batch(study: Study, kind: str, actor: Any = None, number: int | None = None) -> PaymentBatch:
    """Record the next batch of this kind. `number` is the one expected, so a form sent twice makes one."""
    require_choice(kind, Kind.values)
    with locked_study(study) as current:
        batches = current.payment_batches
        if repeated := batches.filter(number=number or 0, kind=kind).first():
            return repeated
        if not (entries := to_list(read_ledger(current), kind)[: prolific.BATCH_SIZE]):
            raise InputError("Nobody is waiting for that list.", "Everyone owed is in a batch already.")
        batch = batches.create(number=batches.count() + 1, kind=kind)
        Participant.objects.bulk_create(entry.participant for entry in entries if not entry.participant.pk)
        payments = [payment_for(entry, kind) for entry in entries]
        for payment in payments:
            payment.batch = batch
        Payment.objects.bulk_create(payments)
        current.log("listed payments", f"batch {batch.number}, of {len(payments)}", actor)
    return batch


def settle_batch(batch: PaymentBatch, state: str, actor: Any = None) -> None:
    """Mark a batch as paid, or withdraw it so that its participants can be listed again. Both are final."""
    require_choice(state, [State.PAID, State.WITHDRAWN])
    with locked_study(batch.study) as study:
        batch.refresh_from_db()
        if batch.state == state:
            return
        if batch.state != State.LISTED:
            raise InputError(f"Batch {batch.number} is already marked as {batch.state}.", "That is final.")
        batch.state = state
        batch.save(update_fields=["state"])
        study.log(f"marked a batch as {state}", f"batch {batch.number}", actor)
        forget_paid(study)


def decide_pay(study: Study, digest: str, decision: str, actor: Any = None) -> None:
    """Overrule the ledger for one participant, or stop doing so."""
    require_choice(decision, Participant.Decision.values)
    with locked_study(study) as current:
        entry = entry_to_change(current, digest)
        if decision == Participant.Decision.APPROVE and entry.payments and entry.due != Due.APPROVAL:
            mend = "Withdraw that batch first, or pay the rest in Prolific yourself."
            raise InputError("They are already listed for another kind of payment.", mend)
        entry.participant.decision = decision
        entry.participant.save()
        current.log("decided a participant's pay", decision or "automatic", actor)
        forget_paid(current)


def correct_id(study: Study, digest: str, typed: str, actor: Any = None) -> None:
    """Replace a mistyped id, in the ledger and on the participant's judge."""
    if not (new := prolific.read_id(typed)):
        raise InputError("That is not a Prolific ID.", prolific.ID_FORMAT)
    with locked_study(study) as current:
        entry = entry_to_change(current, digest)
        if new == entry.participant.prolific_id:
            return
        if entry.payments:
            cause = f"The old ID is in batch {entry.payments[0].batch.number}."
            raise InputError(cause, "If Prolific refused that batch, withdraw it first.")
        make_room_for(current, new)
        if judge := entry.judge:
            judge.external_id, judge.entry = new, judge.entry | {"PROLIFIC_PID": new}
            judge.save(update_fields=["external_id", "entry"])
        entry.participant.prolific_id, entry.participant.digest = new, digest_of(new)
        entry.participant.save()
        current.log("corrected a Prolific ID", str(judge or ""), actor)


def make_room_for(study: Study, prolific_id: str) -> None:
    """Drop the row of someone who came under this id only as far as the door. Refuse if they did more."""
    rows = study.participants.filter(digest=digest_of(prolific_id))
    listed = rows.filter(payments__batch__state__in=(State.LISTED, State.PAID))
    if study.judges.filter(external_id=prolific_id).exists() or listed or rows.exclude(erased_at=None):
        mend = "Pay for this visit in Prolific yourself, and choose “List nothing more” here."
        raise InputError("That ID has its own line in the ledger.", mend)
    rows.delete()


def entry_to_change(study: Study, digest: str) -> Entry:
    entry = find_entry(study, digest)
    if not (entry and entry.participant.prolific_id):
        raise InputError("That ID is no longer in the ledger.", "It was corrected, or erased and paid.")
    return entry
