"""A model judge's job. Each reply is stored as it comes, so a resumed job repeats no stored call."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet, Sum

from evaluation.config.model_judges import ModelJudgeConfig
from evaluation.generation import leases
from evaluation.generation.model_judges.endpoints import find_endpoint
from evaluation.generation.model_judges.prompts import Request, build_request, most_tokens
from evaluation.generation.model_judges.screens import Screen, contents_of, screens_left
from evaluation.generation.queue import wake_workers
from evaluation.judging.rules import Rules
from evaluation.models import Job, ModelAnswer, ModelJudge
from regen_core.errors import InputError
from regen_core.questions import Questionnaire, Values

#: A job then hands over to a new one at the back of the queue, so that other studies' work gets its turn.
STINT_SECONDS = 20.0
#: If the server rejects this many prompts and has taken none, the fault is in the settings.
MOST_REJECTED = 5


def jobs_of(judge: ModelJudge) -> QuerySet[Job]:
    return Job.objects.filter(model_judge=judge)


def queue_judging(judge: ModelJudge) -> None:
    """Replace the judge's past jobs with one that waits. Call this in a transaction."""
    jobs_of(judge).delete()
    Job.objects.create(study_id=judge.study_id, model_judge=judge, kind=Job.Kind.JUDGE)
    transaction.on_commit(wake_workers)


def tokens_spent(judge: ModelJudge) -> int:
    return int(judge.answers.aggregate(spent=Sum("tokens", default=0))["spent"])


def run_model_judge(job: Job) -> None:
    """Ask the model for a while, and queue another job if screens are left."""
    from evaluation.generation.model_judges.calling import ask, connect

    assert job.model_judge is not None
    endpoint = find_endpoint(job.model_judge.settings["endpoint"])
    with connect(endpoint) as client, ThreadPoolExecutor(endpoint.concurrency) as pool:

        def call(asked: Questionnaire, request: Request) -> Future[ModelAnswer]:
            return pool.submit(ask, client, endpoint, asked, request)

        finished = _Calls(job, job.model_judge, call, endpoint.concurrency).make()
    if not finished:
        with transaction.atomic():
            leases.renew(job)
            queue_judging(job.model_judge)


class _Pending(NamedTuple):
    screen: Screen
    expected: Values | None
    most_tokens: int


class _Calls:
    """The calls in flight. Threads only wait for the server; the job's own thread uses the database."""

    def __init__(
        self,
        job: Job,
        judge: ModelJudge,
        call: Callable[[Questionnaire, Request], Future[ModelAnswer]],
        width: int,
    ) -> None:
        self.job, self.judge, self.call, self.width = job, judge, call, width
        self.settings, self.rules = ModelJudgeConfig(**judge.settings), Rules.of(judge.study)
        self.left = self.settings.token_cap - tokens_spent(judge)
        self.pending: dict[Future[ModelAnswer], _Pending] = {}
        self.failure: BaseException | None = None
        self.rejected, self.accepted = 0, judge.answers.exclude(outcome=ModelAnswer.Outcome.REJECTED).exists()

    def make(self) -> bool:
        """Return whether every screen is done. However this ends, replies that are paid for are stored."""
        screens, end = screens_left(self.judge), time.monotonic() + STINT_SECONDS
        try:
            while screens and not self.failure:
                self._send(screens.pop(0))
                if time.monotonic() > end:
                    break
        finally:
            while self.pending:
                self._collect()
        if self.failure:
            raise self.failure
        return not screens

    def _send(self, screen: Screen) -> None:
        contents = contents_of(screen, self.rules)
        request = build_request(self.rules.questionnaire, contents, self.settings)
        most = most_tokens(request)
        while self.pending and (len(self.pending) >= self.width or most > self._unreserved()):
            self._collect()
        if self.failure:
            return
        if most > self.left:
            cause = f"The next call could pass the cap of {self.settings.token_cap:,} tokens."
            raise InputError(cause, "Raise the cap to go on.")
        if not leases.held(self.job).exists():
            raise leases.LeaseLost
        self.pending[self.call(self.rules.questionnaire.about(contents.texts), request)] = _Pending(
            screen, contents.expected, most
        )

    def _unreserved(self) -> int:
        return self.left - sum(each.most_tokens for each in self.pending.values())

    def _collect(self) -> None:
        for future in wait(self.pending, return_when=FIRST_COMPLETED).done:
            sent = self.pending.pop(future)
            if error := future.exception():
                self.failure = self.failure or error
            else:
                self._store(future.result(), sent)

    def _store(self, answer: ModelAnswer, sent: _Pending) -> None:
        answer.judge, (answer.task_id, answer.gold_id, answer.order) = self.judge, sent.screen
        if sent.expected is not None:
            answered = answer.outcome == ModelAnswer.Outcome.ANSWERED
            answer.correct = answered and self.rules.questionnaire.is_right(answer.values, sent.expected)
        # Another job has stored this screen, or the judge or the task has been deleted meanwhile.
        with suppress(IntegrityError), transaction.atomic():
            answer.save()
        self.left -= answer.tokens
        self.rejected += answer.outcome == ModelAnswer.Outcome.REJECTED
        self.accepted |= answer.outcome != ModelAnswer.Outcome.REJECTED
        if self.rejected >= MOST_REJECTED and not self.accepted:
            self.failure = InputError(f"Every prompt has been rejected. {answer.problem}")
