"""Running the next job under its lease, whatever its kind."""

import json
import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection

from evaluation.generation import leases
from evaluation.generation.model_judges.running import run_model_judge
from evaluation.generation.outputs import explain_failure, mark_ready, run_generation
from evaluation.models import Job, Study
from evaluation.storage.holds import hold_study
from evaluation.storage.job_files import open_job_files
from evaluation.studies.jobs.work import WORK, do_work
from evaluation.studies.launch import open_tasks
from regen_core.errors import InputError
from regen_core.saving import is_disk_full

logger = logging.getLogger(__name__)


def run_next_job(study: Study | None = None, *, long: bool = True, as_worker: bool = False) -> bool:
    """Run one job, of `study` or of any, and one of `Job.LONG` only with `long`. Tell if there was one."""
    jobs = Job.objects.filter(study=study) if study else Job.objects.all()
    if job := leases.claim_job(jobs if long else jobs.exclude(kind__in=Job.LONG)):
        run_job(job, as_worker=as_worker)
    return job is not None


def run_job(job: Job, *, as_worker: bool = False) -> None:
    """Run a job that this process has claimed, and record how it ended."""
    try:
        _run_and_settle(job, as_worker)
    except (OperationalError, InterfaceError) as error:
        if is_disk_full(error) and job.key:
            _fail(job, error)
            return
        # After any other fault the lease runs out, which counts as one of the job's attempts.
        if connection.connection is None or not connection.is_usable():
            leases.give_back_after_outage(job)
        raise


def _run_and_settle(job: Job, as_worker: bool) -> None:
    try:
        with leases.kept_alive(job, as_worker=as_worker):
            HANDLERS[job.kind](job)
    except leases.LeaseLost:
        logger.info("Job %s was cancelled or passed to another worker.", job.pk)
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        _fail(job, error)
    except BaseException:
        leases.give_back(job)
        raise
    else:
        if leases.settle(job, Job.State.DONE) and job.system:
            mark_ready(job.system.study)


def _fail(job: Job, error: Exception) -> None:
    """Record the error, and keep what the API needs to answer as it would have done without a job."""
    refusal = error.args if isinstance(error, InputError) else None
    job.result = json.dumps({"refusal": refusal, "disk_full": is_disk_full(error)}, default=str)
    leases.settle(job, Job.State.FAILED, explain_failure(error))


def run_opening(job: Job) -> None:
    """Open the study to judges, now that its outputs are made."""
    assert job.study is not None
    with hold_study(job.study):
        leases.renew(job)  # A change made before the hold was taken has deleted the job.
        mark_ready(job.study)
        open_tasks(job.study, job.payload["actor"])


def run_requested(job: Job) -> None:
    with open_job_files(job) as files:
        do_work(job, files)


HANDLERS: dict[str, Callable[[Job], None]] = {
    Job.Kind.PREPARE: run_generation,
    Job.Kind.GENERATE: run_generation,
    Job.Kind.OPEN: run_opening,
    Job.Kind.JUDGE: run_model_judge,
    **dict.fromkeys(WORK, run_requested),
}
