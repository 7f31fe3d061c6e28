"""Study -> Systems and Items -> Outputs -> Comparisons -> Assignments -> Judgements."""

from evaluation.models.accounts import ApiToken, RateLimit
from evaluation.models.jobs import Job, WorkerHeartbeat
from evaluation.models.judges import Assignment, Judge, Judgement
from evaluation.models.outputs import Item, Output, System
from evaluation.models.payments import Participant, Payment, PaymentBatch
from evaluation.models.studies import Study, StudyEvent, StudyFile
from evaluation.models.tasks import Comparison, Gold, Matchup

__all__ = [
    "ApiToken",
    "Assignment",
    "Comparison",
    "Gold",
    "Item",
    "Job",
    "Judge",
    "Judgement",
    "Matchup",
    "Output",
    "Participant",
    "Payment",
    "PaymentBatch",
    "RateLimit",
    "Study",
    "StudyEvent",
    "StudyFile",
    "System",
    "WorkerHeartbeat",
]
