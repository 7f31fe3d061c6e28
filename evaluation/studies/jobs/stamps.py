"""Digests of a study as it stands, by which a job or its result is known to be out of date."""

import hashlib
import json
from typing import Any

from django.db.models import Count, Max

from evaluation.models import Job, Judgement, ModelAnswer, Study, StudyFile
from evaluation.reports.disclosure import gold_is_secret
from evaluation.storage.proposed import proposed_systems


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def set_up_stamp(study: Study) -> str:
    """Return a digest of what a launch would send to judges."""
    files = study.files.exclude(kind=StudyFile.TRAINED).order_by("name").values_list("name", "sha256")
    return digest(study.config, list(files), sorted(proposed_systems(study).values_list("pk", flat=True)))


def review_stamp(study: Study) -> str:
    """Return a digest of what a review rests on. It changes once more when generation ends."""
    generating = study.jobs.exclude(system=None).exclude(state=Job.State.DONE).exists()
    return digest(set_up_stamp(study), generating, study.launched_at)


def changes_stamp(study: Study) -> str:
    """Return a digest of what admins have done to the study, and of whether its gold may be shown."""
    changes = study.events.exclude(actor="").exclude(action__startswith="exported")
    return digest(changes.aggregate(Max("pk")), study.state, gold_is_secret(study))


def answers_stamp(study: Study) -> str:
    """Return a digest of the answers, and of which of them count."""
    return digest(
        Judgement.objects.of(study).aggregate(Count("pk"), Count("undone_at"), Count("assignment__seat")),
        study.judges.exclude(excluded_reason="").count(),
        ModelAnswer.objects.filter(judge__study=study).aggregate(Count("pk"), Max("pk")),
    )
