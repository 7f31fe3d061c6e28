"""Study -> Systems and Items -> Outputs -> Tasks -> Assignments -> Judgements."""

from evaluation.models.accounts import ApiToken, RateLimit
from evaluation.models.answers import Assignment, Judgement
from evaluation.models.jobs import Job, WorkerHeartbeat
from evaluation.models.judges import Judge
from evaluation.models.model_judges import ModelAnswer, ModelJudge
from evaluation.models.outputs import Item, Output, Segment, System
from evaluation.models.payments import Participant, Payment, PaymentBatch
from evaluation.models.studies import FrozenWording, Study, StudyEvent, StudyFile
from evaluation.models.tasks import Gold, Lineup, Member, Task

__all__ = [
    "ApiToken",
    "Assignment",
    "FrozenWording",
    "Gold",
    "Item",
    "Job",
    "Judge",
    "Judgement",
    "Lineup",
    "Member",
    "ModelAnswer",
    "ModelJudge",
    "Output",
    "Participant",
    "Payment",
    "PaymentBatch",
    "RateLimit",
    "Segment",
    "Study",
    "StudyEvent",
    "StudyFile",
    "System",
    "Task",
    "WorkerHeartbeat",
]
