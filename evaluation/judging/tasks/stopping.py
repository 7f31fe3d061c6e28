"""Optional stopping: closes a pair of systems once it is settled, or while an aim does not need it."""

from typing import TYPE_CHECKING

from django.db.models import Count, Sum
from django.utils import timezone

from evaluation.config.options import OptionalStopping
from evaluation.judging.rules import Rules
from evaluation.judging.status import AimState, aim_state
from evaluation.models import Judgement, Lineup, Study

if TYPE_CHECKING:
    from regen_core.stats.common.columns import Ints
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
    from regen_core.stats.common.design import Criterion, tests_a_pair
    from regen_core.stats.preference.sequential import sequential_test, settle

    rules, lineups = Rules.of(study), list(study.lineups.with_systems())
    compared = {name for lineup in lineups for name in lineup.names}
    systems = [name for name in study.systems.values_list("name", flat=True) if name in compared]
    finished = Judgement.objects.of(study).counted().filter(assignment__judge__ended_at__isnull=False)
    table = tabulate(study, finished)[0].with_systems(systems)
    primary = rules.questionnaire.primary.key
    table = table.where(table.question == (*table.questions, primary).index(primary))
    pairs = table.pair_codes((each.names[0], each.names[1]) for each in lineups)
    tests = sequential_test(table, finished_judges(study), pairs)
    if rules.stopping.has_aim:
        verdicts, wanted = _pursue_aim(study, rules.stopping, lineups, tests, pairs, len(systems))
    else:
        criteria = [question.criterion() for question in rules.questionnaire.questions]
        tested = tests_a_pair([Criterion(**each) for each in criteria if each])
        verdicts = settle(tests, rules.stopping.alpha, tested)
        wanted = [not settled for settled in verdicts]
    _hand_out_only(study, [lineup for lineup, is_wanted in zip(lineups, wanted, strict=True) if is_wanted])
    for lineup, test, settled in zip(lineups, tests, verdicts, strict=True):
        if settled and not lineup.settled_at:
            _close(study, lineup, test)
        elif lineup.settled_at and not settled:
            _reopen(study, lineup)


def _pursue_aim(
    study: Study,
    stopping: OptionalStopping,
    lineups: list[Lineup],
    tests: list["SequentialTest"],
    pairs: "Ints",
    size: int,
) -> tuple[list[bool], list[bool]]:
    """Log how the aim stands. Return whether each lineup is settled, and whether it is to be handed out."""
    import numpy as np

    from regen_core.stats.aims.choosing import Aim, Evidence, choose_pairs

    aim, evidence = Aim(stopping.sought, stopping.alpha), Evidence.of(tests, pairs, size)
    (a, b), room = np.divmod(pairs, size), np.zeros((size, size), bool)
    room[a, b] = room[b, a] = _have_room(study, lineups)
    shown, chosen = aim.shown(evidence), choose_pairs(aim, evidence, room)
    ending = AimState.UNSETTLED if aim.answer(shown) is None else AimState.SETTLED
    if (state := AimState.OPEN if chosen.any() else ending) != aim_state(study):
        study.log(state.label)
    return (shown | shown.T)[a, b].tolist(), chosen[a, b].tolist()


def _have_room(study: Study, lineups: list[Lineup]) -> list[bool]:
    """Tell whether each lineup has a seat without an answer that counts. A leased one may come back."""
    answers = Judgement.objects.of(study).counted().values_list("assignment__task__lineup")
    counted = dict(answers.annotate(count=Count("id")))
    seats = dict(study.tasks.values_list("lineup").annotate(seats=Sum("quota")))
    return [counted.get(lineup.pk, 0) < seats.get(lineup.pk, 0) for lineup in lineups]


def _hand_out_only(study: Study, lineups: list[Lineup]) -> None:
    study.tasks.filter(active=True).exclude(lineup__in=lineups).update(active=False)
    study.tasks.filter(active=False, lineup__in=lineups).update(active=True)


def _close(study: Study, lineup: Lineup, test: "SequentialTest") -> None:
    lineup.settled_at = timezone.now()
    lineup.settlement = {"p": test.p, "judges": test.judges, "answers": test.answers}
    lineup.save(update_fields=["settled_at", "settlement"])
    study.log("settled a pair", f"{lineup}, after {test.judges} judges")


def _reopen(study: Study, lineup: Lineup) -> None:
    lineup.settled_at, lineup.settlement = None, {}
    lineup.save(update_fields=["settled_at", "settlement"])
    study.log("reopened a pair", f"{lineup}: the answers that count no longer settle it")
