"""Optional stopping."""

from evaluation.models import Study


def settle_matchups(study: Study) -> None:
    raise NotImplementedError("optional stopping")
