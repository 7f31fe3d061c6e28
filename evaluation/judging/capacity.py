"""How much a study's judges may do: their cap, and whether the people invited can finish."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, Sum

from evaluation.config.study import StudyConfig, parse_config
from evaluation.judging.locking import locked_study
from evaluation.judging.rules import Cap, Rules
from evaluation.judging.screening.standing import may_return
from evaluation.models import Assignment, Judge, Study
from regen_core.errors import InputError


@dataclass(frozen=True)
class Shortfall:
    """At least `missing` judgements cannot come from the `people` who are invited and in good standing."""

    missing: int
    people: int
    cap_helps: bool
    message: str


def raise_cap(study: Study, pairs: Cap, actor: Any = None) -> None:
    """Let each judge of a launched study answer `pairs` regular pairs, or "all" of them."""
    with locked_study(study) as current:
        if not current.launched_at:
            raise InputError("The study has not been launched.", "Change its set-up instead.")
        before = Rules.of(current).pairs_per_judge
        config = parse_config({**current.config, "pairs_per_judge": pairs})
        after = config.pairs_per_judge
        if before == "all":
            raise InputError("Each judge may already answer all of the pairs.", "There is no cap to raise.")
        if after != "all" and after <= before:
            raise InputError(
                f"Each judge may already answer {before} pairs.", "Give a higher number, or all."
            )
        current.config = current.config | {"pairs_per_judge": after}
        current.save(update_fields=["config"])
        refit_rules(current, config)
        current.log("cap raised", f"From {before} to {after} pairs a judge.", actor)
    study.refresh_from_db()


def refit_rules(study: Study, config: StudyConfig) -> None:
    """Fit a visit's length and gold to a larger study or cap. The caller holds the study's lock."""
    frozen, gold = Rules.of(study), study.gold.count()
    fitted = Rules.derive(
        config, study.tasks.filter(quota__gt=0, lineup__in=study.lineups.all()).count(), gold
    )
    study.rules = study.rules | {
        "pairs_per_judge": fitted.pairs_per_judge,
        "expected_pairs": fitted.expected_pairs,
        "gold_planned": max(frozen.gold_planned, min(fitted.gold_planned, gold - frozen.quiz)),
    }
    study.save(update_fields=["rules"])


def shortfall(study: Study) -> Shortfall | None:
    """Return what a study by invitation will lack even if everyone invited does all that they may."""
    if not study.launched_at or study.state == Study.State.CLOSED or study.simulated:
        return None
    rules = Rules.of(study)
    if rules.recruiting.mode != "invitation":
        return None
    people = [judge for judge in study.judges.all() if not judge.ending or may_return(judge, rules)]
    under_cap = [judge for judge in people if judge.regular_answers < rules.cap]
    unanswered, beyond_people = _open_seats(study, people)
    beyond_cap = beyond_people if len(under_cap) == len(people) else _open_seats(study, under_cap)[1]
    room = sum(rules.cap - judge.regular_answers for judge in under_cap)
    if not (missing := int(max(beyond_cap, unanswered - room))):
        return None
    cap_helps = missing > beyond_people
    message = _describe(
        missing, len(people), rules.pairs_per_judge if cap_helps else None, bool(beyond_people)
    )
    return Shortfall(missing, len(people), cap_helps, message)


def _open_seats(study: Study, judges: list[Judge]) -> tuple[int, int]:
    """Count the seats without an answer, and those that `judges` cannot fill, as nobody sees a pair twice."""
    active = study.tasks.filter(active=True)
    met = Assignment.objects.filter(judge__study=study, task__active=True).exclude(state="open")
    tallies = met.values("task", "task__quota").annotate(
        seated=Count("seat"), spent=Count("id", filter=Q(judge__in=judges))
    )
    untouched = Counter(dict(active.values_list("quota").annotate(count=Count("id"))))
    unanswered, beyond = active.aggregate(seats=Sum("quota", default=0))["seats"], 0
    for quota, seated, spent in tallies.values_list("task__quota", "seated", "spent"):
        untouched[quota] -= 1
        unanswered -= seated
        beyond += max(quota - seated - (len(judges) - spent), 0)
    return unanswered, beyond + sum(max(quota - len(judges), 0) * count for quota, count in untouched.items())


def _describe(missing: int, people: int, cap: Cap | None, too_few: bool) -> str:
    if not people:
        return "Nobody who can judge has been invited. Make personal links on the Judges tab."
    who = "one person" if people == 1 else f"{people:,} people"
    lack = "one judgement" if missing == 1 else f"{missing:,} judgements"
    text = f"The {who} who can still judge cannot finish this study: it will lack at least {lack}."
    if cap:
        text += (
            f" Each may answer only {cap:,} pairs, so raise that cap{'.' if too_few else ', or invite more.'}"
        )
    if too_few:
        text += f" Nobody judges a pair twice, so invite more people{' as well' if cap else ''}."
    return text


def panel_links(study: Study) -> dict[str, str]:
    """Return the path of each personal link of a study with a panel, by the person's name."""
    invited = study.judges.exclude(external_id="").order_by("id") if study.rules.get("panel") else []
    return {judge.external_id: judge.path for judge in invited}
