"""How far a model judge has got, and what the rest would take."""

from dataclasses import dataclass
from random import Random
from statistics import fmean

from django.db.models import Avg, Count, Q

from evaluation.config.model_judges import ModelJudgeConfig
from evaluation.generation.model_judges.prompts import build_request, likely_tokens
from evaluation.generation.model_judges.running import jobs_of, tokens_spent
from evaluation.generation.model_judges.screens import Screen, compared_tasks, contents_of, screens_left
from evaluation.judging.rules import Rules
from evaluation.models import Job, ModelAnswer, ModelJudge

Outcome = ModelAnswer.Outcome

#: An estimate rests on this many prompts, until as many of the tasks' calls have been counted by the server.
SAMPLE = 50


@dataclass(frozen=True)
class ModelStatus:
    """`state` is ready, running, stopped, failed, done or uploaded. Counts are of screens, gold included."""

    name: str
    state: str
    endpoint: str | None
    model: str | None
    file: str | None
    answered: int
    refused: int
    unreadable: int
    rejected: int
    left: int
    gold_right: int
    gold_asked: int
    tokens: int
    tokens_to_go: int
    token_cap: int | None
    error: str
    last_problem: str

    @property
    def done(self) -> int:
        return self.answered + self.refused + self.unreadable + self.rejected

    @property
    def total(self) -> int:
        return self.done + self.left

    @property
    def exceeds_cap(self) -> bool:
        return bool(self.left and self.token_cap and self.tokens + self.tokens_to_go > self.token_cap)

    def describe(self) -> str:
        """Return the counts and the cost in a few sentences."""
        if self.state == "uploaded":
            return f"Answers for {self.answered:,} screens, from {self.file}."
        others = [f"{count:,} {name}" for name in Outcome.values[1:] if (count := getattr(self, name))]
        parts = [f"{self.done:,} of {self.total:,} calls made{''.join(f', {each}' for each in others)}."]
        parts += [f"Right on {self.gold_right} of {self.gold_asked} gold screens."] * bool(self.gold_asked)
        parts += [f"{self.tokens:,} tokens used."] * bool(self.tokens)
        if self.left:
            whole = "The rest" if self.done else "They"
            parts.append(
                f"{whole} should take about {self.tokens_to_go:,} tokens; the cap is {self.token_cap:,}."
            )
        return " ".join(parts + ["It will stop at the cap."] * self.exceeds_cap)


def model_status(judge: ModelJudge) -> ModelStatus:
    job, called = jobs_of(judge).order_by("pk").last(), judge.kind == ModelJudge.Kind.ENDPOINT
    left = screens_left(judge) if called else []
    answers = judge.answers.filter(Q(task=None) | Q(task__in=compared_tasks(judge.study)))
    counts = answers.aggregate(
        **{outcome: Count("id", filter=Q(outcome=outcome)) for outcome in Outcome.values},
        gold_right=Count("id", filter=Q(correct=True)),
        gold_asked=Count("correct"),
    )
    return ModelStatus(
        name=judge.name,
        state=_state(job, bool(left)) if called else "uploaded",
        **{key: judge.settings.get(key) for key in ("endpoint", "model", "file", "token_cap")},
        left=len(left),
        tokens=tokens_spent(judge),
        tokens_to_go=_estimate(judge, left) if left else 0,
        error=job.error if job else "",
        last_problem=answers.exclude(problem="").order_by("id").values_list("problem", flat=True).last()
        or "",
        **counts,
    )


def _state(job: Job | None, unfinished: bool) -> str:
    if job and job.state in (Job.State.WAITING, Job.State.RUNNING):
        return "running"
    if job and job.state == Job.State.FAILED:
        return "failed"
    return "done" if not unfinished else "stopped" if job and job.state == Job.State.CANCELLED else "ready"


def _estimate(judge: ModelJudge, screens: list[Screen]) -> int:
    """Estimate the tokens of these screens' calls, to two significant digits."""
    known = judge.answers.filter(gold=None, tokens__gt=0).aggregate(calls=Count("id"), mean=Avg("tokens"))
    each = known["mean"]
    if known["calls"] < SAMPLE:
        rules, settings = Rules.of(judge.study), ModelJudgeConfig(**judge.settings)
        sample = (
            contents_of(screen, rules) for screen in Random(0).sample(screens, min(SAMPLE, len(screens)))
        )
        each = fmean(likely_tokens(build_request(rules.questionnaire, shown, settings)) for shown in sample)
    return int(float(f"{each * len(screens):.2g}"))
