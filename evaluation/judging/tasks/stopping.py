"""Optional stopping: closes a pair of systems once the sequential test settles it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.utils import timezone

from evaluation.models import Judgement, Matchup, Study

if TYPE_CHECKING:
    from regen_core import stats
    from regen_core.stats.sequential import SequentialTest


def finished_judges(study: Study) -> list[str]:
    """Pseudonyms, in the order in which the sequential test takes the judges' batches."""
    finished = study.judges.filter(ended_at__isnull=False, qualified=True, excluded_reason="")
    return list(finished.order_by("ended_at", "id").values_list("pseudonym", flat=True))


def settle_matchups(study: Study) -> None:
    """Closes the pairs that are settled, and reopens any whose evidence went with an excluded judge.

    The caller holds the study's lock. The results document runs the same test on the same answers.
    """
    # SciPy loads only in studies that stop early, and then not until a judge finishes.
    from regen_core import stats
    from regen_core.stats.sequential import sequential_test, settle

    matchups = list(study.matchups.select_related("a", "b"))
    systems = list(study.systems.values_list("name", flat=True))
    table = stats.Judgements.from_rows(_finished_answers(study, matchups)).with_systems(systems)
    tests = sequential_test(
        table, finished_judges(study), table.pair_codes((m.a.name, m.b.name) for m in matchups)
    )
    verdicts = settle(tests, study.rules["stopping"]["alpha"])
    for matchup, test, settled in zip(matchups, tests, verdicts, strict=True):
        if settled and not matchup.settled_at:
            _close(study, matchup, test)
        elif matchup.settled_at and not settled:
            _reopen(study, matchup)


def _finished_answers(study: Study, matchups: list[Matchup]) -> Iterator["stats.Judgement"]:
    from regen_core import stats

    names = {matchup.id: (matchup.a.name, matchup.b.name) for matchup in matchups}
    answers = Judgement.objects.of(study).counted().filter(assignment__judge__ended_at__isnull=False)
    fields = ("judge__pseudonym", "item", "comparison__matchup", "swapped")
    for judge, item, matchup, swapped, choice in answers.values_list(
        *(f"assignment__{f}" for f in fields), "choice"
    ):
        a, b = names[matchup]
        yield stats.Judgement(judge, str(item), b if swapped else a, a if swapped else b, choice)


def _close(study: Study, matchup: Matchup, test: "SequentialTest") -> None:
    matchup.settled_at = timezone.now()
    matchup.settlement = {"p": test.p, "judges": test.judges, "answers": test.answers}
    matchup.save(update_fields=["settled_at", "settlement"])
    matchup.comparisons.update(active=False)
    study.log("settled a pair", f"{matchup}, after {test.judges} judges")


def _reopen(study: Study, matchup: Matchup) -> None:
    matchup.settled_at, matchup.settlement = None, {}
    matchup.save(update_fields=["settled_at", "settlement"])
    matchup.comparisons.update(active=True)
    study.log("reopened a pair", f"{matchup}: the answers that count no longer settle it")
