"""Optional stopping: closes a pair of systems once the sequential test settles it."""

from typing import TYPE_CHECKING

from django.utils import timezone

from evaluation.judging.rules import Rules
from evaluation.models import Judgement, Lineup, Study

if TYPE_CHECKING:
    from regen_core.stats.preference.sequential import SequentialTest


def finished_judges(study: Study) -> list[str]:
    """Return pseudonyms, in the order in which the sequential test takes the judges' batches."""
    finished = study.judges.filter(ended_at__isnull=False, qualified=True, excluded_reason="")
    return list(finished.order_by("ended_at", "id").values_list("pseudonym", flat=True))


def settle_lineups(study: Study) -> None:
    """Close the pairs that are settled, and reopen any whose evidence went with an excluded judge.

    The caller holds the study's lock. The results document runs the same test on the same answers.
    """
    # SciPy loads only in studies that stop early, and then not until a judge finishes.
    from evaluation.judging.tabulation import tabulate
    from regen_core.stats.preference.sequential import sequential_test, settle

    lineups = list(study.lineups.with_systems())
    systems = list(study.systems.values_list("name", flat=True))
    finished = Judgement.objects.of(study).counted().filter(assignment__judge__ended_at__isnull=False)
    table = tabulate(study, finished)[0].with_systems(systems)
    primary = Rules.of(study).questionnaire.primary.key
    if primary in table.questions:
        table = table.where(table.question == table.questions.index(primary))
    tests = sequential_test(
        table, finished_judges(study), table.pair_codes((each.names[0], each.names[1]) for each in lineups)
    )
    verdicts = settle(tests, study.rules["stopping"]["alpha"])
    for lineup, test, settled in zip(lineups, tests, verdicts, strict=True):
        if settled and not lineup.settled_at:
            _close(study, lineup, test)
        elif lineup.settled_at and not settled:
            _reopen(study, lineup)


def _close(study: Study, lineup: Lineup, test: "SequentialTest") -> None:
    lineup.settled_at = timezone.now()
    lineup.settlement = {"p": test.p, "judges": test.judges, "answers": test.answers}
    lineup.save(update_fields=["settled_at", "settlement"])
    lineup.tasks.update(active=False)
    study.log("settled a pair", f"{lineup}, after {test.judges} judges")


def _reopen(study: Study, lineup: Lineup) -> None:
    lineup.settled_at, lineup.settlement = None, {}
    lineup.save(update_fields=["settled_at", "settlement"])
    lineup.tasks.update(active=True)
    study.log("reopened a pair", f"{lineup}: the answers that count no longer settle it")
