"""Running the next job under its lease, whatever its kind."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.db.models import F

from evaluation.generation import leases
from evaluation.generation.model_judges.running import run_model_judge
from evaluation.generation.outputs import explain_failure, mark_ready, run_generation
from evaluation.models import Job, Study
from evaluation.storage.holds import hold_study
from evaluation.studies.launch import open_tasks

logger = logging.getLogger(__name__)


def run_next_job(study: Study | None = None, *, as_worker: bool = False) -> bool:
    """Run one job, of `study` or of any. Return False if there was none to run."""
    job = leases.claim_job(study)
    if job is None:
        return False
    try:
        with leases.kept_alive(job, as_worker=as_worker):
            HANDLERS[job.kind](job)
    except leases.LeaseLost:
        logger.info("Job %s was cancelled or passed to another worker.", job.pk)
    except (OperationalError, InterfaceError):
        raise  # The lease runs out, and the job is done again when the database is back.
    except Exception as error:
        leases.settle(job, Job.State.FAILED, explain_failure(error))
    except BaseException:
        leases.held(job).update(attempts=F("attempts") - 1)
        leases.settle(job, Job.State.WAITING)
        raise
    else:
        if leases.settle(job, Job.State.DONE) and job.system_id:
            mark_ready(job.study)
    return True


def run_opening(job: Job) -> None:
    """Open the study to judges, now that its outputs are made."""
    with hold_study(job.study):
        leases.renew(job)  # A change made before the hold was taken has deleted the job.
        mark_ready(job.study)
        open_tasks(job.study, job.payload["actor"])


HANDLERS: dict[str, Callable[[Job], None]] = {
    Job.Kind.PREPARE: run_generation,
    Job.Kind.GENERATE: run_generation,
    Job.Kind.OPEN: run_opening,
    Job.Kind.JUDGE: run_model_judge,
}
