"""What an admin may change once a study exists. Every change is logged."""

import re
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from evaluation.config import limits
from evaluation.config.study import parse_config
from evaluation.generation.queue import requeue_jobs
from evaluation.generation.status import generation_status
from evaluation.models import Job, Study
from evaluation.storage.holds import hold_study
from evaluation.storage.signatures import CHANGED, is_prepared, sign
from evaluation.studies.creation import start_study
from evaluation.studies.launch import save_config
from regen_core.errors import InputError


def clone_study(study: Study, slug: str, actor: Any = None, *, title: str = "") -> Study:
    """Make a draft with the same configuration and files. It is imported when it is reviewed or launched."""
    with hold_study(study), transaction.atomic():
        config = parse_config({**study.config, "slug": slug, "title": title or clone_title(study)})
        clone = start_study(config, actor, f"A clone of {study.slug}.")
        for stored in study.files.all():
            stored.pk, stored.study = None, clone
            stored.save()
        study.log("cloned", f"As {slug}.", actor)
    return clone


def clone_title(study: Study) -> str:
    """Return the study's title, marked as a copy, and numbered if another study has that title."""
    stem = re.sub(r" \(copy( \d+)?\)$", "", study.title)[: limits.NAME_CHARACTERS - 15]
    taken = set(Study.objects.filter(title__startswith=stem).values_list("title", flat=True))
    titles = (f"{stem} (copy{f' {number}' * (number > 1)})" for number in count(1))
    return next(title for title in titles if title not in taken)


def leave_out_failures(study: Study, actor: Any = None) -> None:
    """Drop from a draft's sample the sentences that could not be generated, and note that in its TOML."""
    with hold_study(study), transaction.atomic():
        items = study.items.filter(pk__in=[each.item for each in generation_status(study).failures])
        keys = list(items.order_by("position").values_list("key", flat=True))
        if study.state != Study.State.DRAFT or not keys:
            raise InputError("Only a draft's failed sentences can be left out, and there are none.")
        if not is_prepared(study):
            raise InputError(CHANGED)
        data = parse_config(study.config).to_dict()
        data["sentences"]["leave_out"] += keys
        save_config(study, parse_config(data))
        for system in study.systems.all():
            system.outputs.filter(item__in=items).delete()
        items.update(sampled=False)
        requeue_jobs(study.jobs.filter(kind=Job.Kind.GENERATE, state=Job.State.FAILED))
        study.signature = sign(study, parse_config(study.config))[0]
        study.save(update_fields=["signature"])
        study.log("sentences left out", ", ".join(keys), actor)


def share_study(study: Study, username: str, actor: Any = None, *, shared: bool = True) -> None:
    user = User.objects.filter(username=username.strip()).first()
    if user is None:
        raise InputError(f"There is no account called “{username}”.", "Check the name, or make the account.")
    if shared != study.researchers.filter(pk=user.pk).exists():
        (study.researchers.add if shared else study.researchers.remove)(user)
        study.log("shared" if shared else "unshared", f"With {user.username}.", actor)
