"""The ledger of a Prolific study: who arrived, what they did, and what they are owed.

Nothing here asks whether a judge's answers count. What is owed is worked out afresh from the work and the
codes given; only what has been listed for payment is stored.
"""

import hashlib
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum

from django.db.models import Exists, OuterRef
from django.utils import timezone

from evaluation.config.options import Recruiting
from evaluation.judging.locking import locked_study
from evaluation.judging.pay import prolific
from evaluation.judging.pay.prolific import ACTIONS, Action
from evaluation.judging.progress import lineup_progress
from evaluation.judging.rules import Rules
from evaluation.models import Assignment, Judge, Participant, Payment, PaymentBatch, Study

Kind, State = PaymentBatch.Kind, PaymentBatch.State

# Someone is taken to have left only after this long, so that few are paid for a part and then finish.
ABSENCE = timedelta(days=1)
ABSENCE_AT_END = timedelta(hours=1)


class Due(StrEnum):
    """How a participant is paid. Each is paid in one way only, with any bonus on top."""

    APPROVAL = "approval"
    SCREEN_OUT = "screen_out"
    TIME = "time"
    NOTHING = "nothing"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Work:
    """What a participant did. `pairs` includes gold and surplus answers, which a judge cannot tell apart."""

    pairs: int = 0
    quiz: int = 0
    ending: str = ""
    ran_out: bool = False
    may_go_on: bool = False


@dataclass(frozen=True)
class Entry:
    """One line of the ledger. `payments` leaves out those of withdrawn batches."""

    participant: Participant
    judge: Judge | None
    work: Work
    payments: list[Payment]
    recruiting: Recruiting

    @property
    def endings_shown(self) -> list[str]:
        """Return the endings whose codes they were given. Being admitted cancels one given at the door."""
        if self.judge or self.participant.erased_work:
            older = self.participant.arrived_at is None and self.work.ending
            return self.participant.endings or ([older] if older else [])
        return [self.participant.door_ending] if self.participant.door_ending else []

    @property
    def due(self) -> Due:
        """Return how they are paid. A listing fixes that, since money that is sent cannot be taken back."""
        for payment in self.payments:
            if payment.for_time or payment.batch.kind != Kind.BONUS:
                return Due.TIME if payment.for_time else Due(payment.batch.kind)
        if self.participant.decision == Participant.Decision.NOTHING:
            return Due.NOTHING
        actions = {ACTIONS[ending] for ending in (*self.endings_shown, self.work.ending) if ending}
        approved = self.participant.decision == Participant.Decision.APPROVE
        # A bonus that is not for time is only ever listed on top of an approval.
        if approved or self.payments or self.work.ran_out or Action.APPROVE in actions:
            return Due.APPROVAL
        if Action.SCREEN_OUT in actions:
            return Due.SCREEN_OUT
        if self.work.may_go_on:
            return Due.UNDECIDED
        return Due.TIME if self.work.pairs or self.work.quiz else Due.NOTHING

    @property
    def cents_earned(self) -> int:
        """Return all that they are to get through bonus lists."""
        bonus = prolific.cents_of_bonus(self.recruiting, self.work.pairs)
        if self.due == Due.TIME:
            seconds = (self.work.pairs + self.work.quiz) * Decimal(str(self.recruiting.seconds_per_pair))
            return bonus + prolific.cents_for_time(self.recruiting, seconds)
        return bonus if self.due == Due.APPROVAL else 0

    @property
    def cents_unlisted(self) -> int:
        return max(self.cents_earned - sum(payment.cents for payment in self.payments), 0)

    @property
    def unlisted(self) -> list[str]:
        """Return the kinds of batch that they are still to be put in."""
        if self.participant.decision == Participant.Decision.NOTHING:
            return []
        listed = {payment.batch.kind for payment in self.payments}
        kinds = [self.due.value] if self.due in (Due.APPROVAL, Due.SCREEN_OUT) else []
        return [kind for kind in kinds if kind not in listed] + [Kind.BONUS] * bool(self.cents_unlisted)

    @property
    def is_unpaid(self) -> bool:
        at_work = self.due == Due.UNDECIDED and bool(self.work.pairs or self.work.quiz)
        pending = any(payment.batch.state == State.LISTED for payment in self.payments)
        return bool(self.unlisted) or pending or at_work

    @property
    def has_real_id(self) -> bool:
        return bool(prolific.ID.fullmatch(self.participant.prolific_id))


def digest_of(prolific_id: str) -> str:
    return hashlib.sha256(prolific_id.encode()).hexdigest()


def is_participant(judge: Judge) -> bool:
    return "PROLIFIC_PID" in judge.entry


def participant_of(judge: Judge) -> Participant:
    """Return the judge's row of the ledger, making it if the judge is older than the ledger."""
    return Participant.objects.get_or_create(
        study_id=judge.study_id,
        digest=digest_of(judge.external_id),
        defaults={"prolific_id": judge.external_id},
    )[0]


def record_arrival(study: Study, prolific_id: str, ending: str = "") -> Participant:
    """Record that someone came to the study's link, and any ending whose code they are given there."""
    rows = study.participants.filter(digest=digest_of(prolific_id))
    known = rows.first()
    if known and (known.erased_at or ending in ("", known.door_ending)):
        return known
    with locked_study(study):
        participant = rows.first() or Participant(
            study=study, digest=digest_of(prolific_id), prolific_id=prolific_id, arrived_at=timezone.now()
        )
        participant.door_ending = ending or participant.door_ending
        participant.save()
    return participant


def record_code(judge: Judge, ending: str) -> None:
    """Record that the judge is being shown that ending's code. The caller holds the judge's lock."""
    if is_participant(judge) and ending not in (participant := participant_of(judge)).endings:
        participant.endings.append(str(ending))
        participant.save(update_fields=["endings"])


def record_erasure(judge: Judge) -> None:
    """Keep what pay needs of a judge who is about to be erased. The caller holds the study's lock."""
    if not (entry := entry_of(judge)):
        return
    participant = participant_of(judge)
    participant.erased_at = timezone.now()
    participant.erased_work = asdict(entry.work) | {"may_go_on": False}
    participant.save()
    forget_paid(judge.study)


def forget_paid(study: Study) -> None:
    """Delete the id of everyone who was erased and is owed nothing more."""
    if study.participants.exclude(erased_at=None).exclude(prolific_id="").exists():
        paid = [each.participant.pk for each in read_ledger(study) if not each.is_unpaid]
        study.participants.filter(pk__in=paid).exclude(erased_at=None).update(prolific_id="")


def read_ledger(study: Study) -> list[Entry]:
    """Return an entry for everyone who arrived from Prolific. One older than the ledger may be unsaved."""
    if not study.launched_at or (recruiting := Rules.of(study).recruiting).mode != "prolific":
        return []
    payments = defaultdict(list)
    standing = Payment.objects.filter(batch__study=study).exclude(batch__state=State.WITHDRAWN)
    for payment in standing.select_related("batch").order_by("id"):
        payments[payment.participant_id].append(payment)
    rows = {row.digest: row for row in study.participants.order_by("id")}
    visits = read_visits(study)
    older = [
        Participant(study=study, digest=digest, prolific_id=judge.external_id)
        for digest, (judge, _) in visits.items()
        if digest not in rows
    ]
    entries = []
    for row in [*older, *rows.values()]:
        judge, work = visits.get(row.digest, (None, Work()))
        if row.erased_at:
            judge, work = None, Work(**row.erased_work)
        entries.append(Entry(row, judge, work, payments[row.pk], recruiting))
    return entries


def read_visits(study: Study) -> dict[str, tuple[Judge, Work]]:
    """Return each participant's judge and work, by the digest of their id."""
    closed = study.state == Study.State.CLOSED
    full = all(lineup.counted >= lineup.wanted for lineup in lineup_progress(study))
    on_screen = Assignment.objects.filter(judge=OuterRef("pk"), state=Assignment.State.OPEN)
    visits: dict[str, tuple[Judge, Work]] = {}
    judges = study.judges.filter(entry__has_key="PROLIFIC_PID").annotate(has_pair=Exists(on_screen))
    for judge in judges.order_by("id"):
        away = timezone.now() - (judge.last_seen_at or timezone.now())
        pairs = judge.regular_answers + judge.gold_answers
        # With no pair on screen, their last page was the one that asks them to wait: the study let them down.
        waiting = not (judge.ending or judge.has_pair) and pairs > 0
        # Only their next answer would tell someone at work that the study has closed.
        patience = ABSENCE_AT_END if closed or full else ABSENCE
        work = Work(
            pairs=pairs,
            quiz=judge.quiz_answers,
            ending=judge.ending,
            ran_out=waiting and (closed or full or away > ABSENCE),
            may_go_on=not judge.ending and away <= patience,
        )
        visits[digest_of(judge.external_id)] = judge, work
    return visits


def find_entry(study: Study, digest: str) -> Entry | None:
    return next((entry for entry in read_ledger(study) if entry.participant.digest == digest), None)


def entry_of(judge: Judge) -> Entry | None:
    """Return the judge's entry, or None if they did not come from Prolific."""
    return find_entry(judge.study, digest_of(judge.external_id)) if is_participant(judge) else None


def unpaid(study: Study) -> list[Entry]:
    """Return the entries of those who are owed something that is not yet marked as paid."""
    return [entry for entry in read_ledger(study) if entry.is_unpaid]
