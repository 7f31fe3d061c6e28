"""Finding a study by its slug, for pages, the API and commands alike."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from evaluation.config.mistakes import suggest
from evaluation.models import Study
from evaluation.storage.holds import require_whole
from regen_core.errors import InputError


def find_study(slug: str, visible: QuerySet[Study] | None = None, *, whole: bool = True) -> Study:
    """Return the study with this slug. With `whole`, refuse one that is half made or half deleted.

    A request gives the studies that are `visible` to its user, and gets a 404 for any other slug.
    """
    study = _find_any(slug) if visible is None else get_object_or_404(visible, slug=slug)
    if whole:
        require_whole(study)
    return study


def _find_any(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    slugs = list(Study.objects.order_by("-created_at").values_list("slug", flat=True))
    mend = suggest(slug, slugs) if slugs else "Make one with `regen study create`, or check REGEN_HOME."
    raise InputError(f"There is no study “{slug}”.", mend)
