"""Adding judgements or a system to a launched study, and withdrawing a system that was added."""

from itertools import count
from typing import Any

from django.db.models import Q, QuerySet

from evaluation.config.mistakes import ConfigError, suggest
from evaluation.config.study import StudyConfig, parse_config
from evaluation.judging.capacity import raise_cap
from evaluation.judging.launch import close_seats, open_remaining_seats, open_seats
from evaluation.judging.locking import locked_study
from evaluation.models import Assignment, Job, Judgement, ModelAnswer, Study, System
from evaluation.storage.files import Files, free_name, open_files, remove_files, storing_files, unused_files
from evaluation.storage.holds import hold_study, operating
from evaluation.storage.progress import begin_step
from evaluation.storage.proposed import with_system, without_system, working_config
from evaluation.studies.checks.files import check_files
from evaluation.studies.deletion import delete_system
from evaluation.studies.importing import prepare_study
from evaluation.studies.inputs.loading import require_files
from evaluation.studies.launch import launch_study, save_config
from regen_core.errors import InputError


def add_judgements(study: Study, per_pair: int, actor: Any = None) -> None:
    """Raise the number of judgements that each pair gets to `per_pair`."""
    with hold_study(study):
        before = parse_config(study.config).judgements_per_pair
        config = with_more_judgements(study, per_pair)
        with operating(study, Study.Operation.RAISE):
            with locked_study(study):
                save_config(study, config)
                study.log("judgements added", f"From {before} to {per_pair} a pair.", actor)
                open_seats(study, config)
            open_remaining_seats(study, config)


def with_more_judgements(study: Study, per_pair: int) -> StudyConfig:
    """Return the configuration with `per_pair` judgements a pair, if the study can be raised to that."""
    _require_launched(study)
    config = parse_config({**study.config, "judgements_per_pair": per_pair})
    if per_pair <= (before := parse_config(study.config).judgements_per_pair):
        raise InputError(f"Each pair already gets {before} judgements.", "Give a higher number.")
    return config


def raise_judges_cap(study: Study, typed: str, actor: Any = None) -> None:
    """Let each judge answer as many pairs as was typed: a number, or "all"."""
    cap: Any = typed.strip().lower()  # The configuration checks it.
    with hold_study(study):
        raise_cap(study, cap, actor)


def add_system(study: Study, system: dict[str, Any], files: Files, actor: Any = None) -> None:
    """Propose a system and send it to judges, with no pause for a preview."""
    propose_system(study, system, files, actor)
    launch_study(study, actor)


def propose_system(study: Study, system: dict[str, Any], files: Files, actor: Any = None) -> None:
    """Check and import a system, given as in study.toml, but keep it from judges until `launch_study`.

    `files` has the files that the study lacks. A proposed system of the same name is replaced.
    """
    with hold_study(study), open_files(study) as stored:
        _require_launched(study)
        names: dict[str, str] = {}
        for name in files:
            names[name] = free_name(name, [*stored, *names.values()])
        # Renamed on its own, since a new file may be called the same as one that the study has.
        alone = parse_config({"slug": study.slug, "systems": [system]})
        [added] = alone.with_file_names(lambda name: names.get(name, name)).systems
        options = added.model_dump(mode="json", exclude_none=True)
        replaced = study.systems.filter(name=added.name, status=System.Status.PROPOSED).first()
        before = working_config(study)
        config = with_system(without_system(before, added.name) if replaced else before, options)
        sources = stored | {names[name]: source for name, source in files.items()}
        require_files(added.file_names(), sources)
        begin_step("Checking the files")
        check = check_files(study, config, sources)
        check.require()
        new = {name: kind for name, kind in added.file_kinds().items() if name not in stored}
        with operating(study, Study.Operation.PROPOSE):
            with storing_files(study, sources, new):
                _record_proposal(study, config, options, replaced)
                study.log("system proposed", added.name, actor)
            remove_withdrawn(study)
            prepare_study(study, check.materials)


def _record_proposal(
    study: Study, config: StudyConfig, options: dict[str, Any], replaced: System | None
) -> None:
    if replaced:
        _set_aside(replaced)
    # A job that is to open the study's new pairs was asked of the systems that were proposed then.
    study.jobs.filter(kind=Job.Kind.OPEN).delete()
    study.systems.create(
        name=options["name"],
        position=max(study.systems.values_list("position", flat=True)) + 1,
        kind=config.system(options["name"]).kind,
        ready=False,
        status=System.Status.PROPOSED,
        options=options,
    )


def added_systems(study: Study) -> QuerySet[System]:
    """Return the systems that were added after launch, which alone can be withdrawn."""
    logged = study.events.filter(action="system added").values("detail")
    return study.systems.filter(Q(status=System.Status.PROPOSED) | Q(name__in=logged))


def answers_on(system: System) -> QuerySet[Judgement]:
    return Judgement.objects.filter(assignment__in=_assignments_of(system), undone_at=None)


def withdraw_system(study: Study, name: str, actor: Any = None, *, confirmed: bool = False) -> None:
    """Take back a system that was added after launch. Answers on it are kept, but no longer count."""
    with hold_study(study):
        system = _withdrawable(study, name)
        with operating(study, Study.Operation.WITHDRAW):
            with locked_study(study):
                answers = require_withdrawable(study, name, confirmed=confirmed)
                save_config(study, config := without_system(parse_config(study.config), name))
                _set_aside(system)
                close_seats(study, config, study.tasks.filter(lineup__members__system=system))
                study.log(
                    "system withdrawn", f"{name}, after {answers:,} judgement{'s' * (answers != 1)}", actor
                )
                _reconsider_extended(study)
            remove_withdrawn(study)


def require_withdrawable(study: Study, name: str, *, confirmed: bool) -> int:
    """Return how many judgements would stop counting. If any would, that must be confirmed."""
    if (answers := answers_on(_withdrawable(study, name)).count()) and not confirmed:
        cause = f"“{name}” has {answers:,} judgement{'s' * (answers > 1)}, which would stop counting."
        raise ConfigError.at("confirm", cause, "Confirm that it is to be withdrawn.")
    return answers


def remove_withdrawn(study: Study) -> None:
    """Delete the withdrawn systems that no judge was shown, and the files that nothing uses any more."""
    for system in System.with_withdrawn.filter(study=study, status=System.Status.WITHDRAWN):
        by_models = ModelAnswer.objects.filter(task__lineup__members__system=system)
        if not (_assignments_of(system).exists() or by_models.exists()):
            delete_system(system)
    remove_files(unused_files(study))


def _withdrawable(study: Study, name: str) -> System:
    _require_launched(study)
    added = {system.name: system for system in added_systems(study)}
    if name not in added:
        mend = suggest(name, added) if added else "The systems that a study is launched with stay in it."
        raise InputError(f"“{name}” is not a system that was added after launch.", mend)
    return added[name]


def _set_aside(system: System) -> None:
    """Mark a system as withdrawn, stop its jobs, and free its name for a mended one."""
    taken = set(System.with_withdrawn.filter(study=system.study_id).values_list("name", flat=True))
    names = (f"{system.name[:180]} (withdrawn{f' {number}' * (number > 1)})" for number in count(1))
    system.name, system.status = next(name for name in names if name not in taken), System.Status.WITHDRAWN
    system.save(update_fields=["name", "status"])
    system.jobs.all().delete()
    if not system.study.systems.filter(status=System.Status.PROPOSED).exists():
        system.study.jobs.filter(kind=Job.Kind.OPEN).delete()


def _reconsider_extended(study: Study) -> None:
    """Take back the label "extended" if nothing that was added is left, and nothing added was judged."""
    withdrawn = System.with_withdrawn.filter(study=study, status=System.Status.WITHDRAWN)
    study.extended = (
        study.events.filter(action="judgements added").exists()
        or added_systems(study).filter(status=System.Status.COMPARED).exists()
        or any(answers_on(system).exists() for system in withdrawn)
    )
    study.save(update_fields=["extended"])


def _assignments_of(system: System) -> QuerySet[Assignment]:
    return Assignment.objects.filter(task__lineup__members__system=system)


def _require_launched(study: Study) -> None:
    if not study.launched_at:
        raise InputError("The study has not been launched.", "Change its set-up instead.")
