"""The neural models that a study may name: the operator's own folders, and small enough ones on the hub."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from regen_core.errors import InputError
from regen_core.ordering import check_neural, load_neural_model
from regen_core.ordering.neural.loading import HUB_NAME, download_model

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

MODELS_KEPT = 2


def list_own_models() -> list[str]:
    found = (path.parent.name for path in settings.REGEN_NEURAL_MODELS.glob("*/config.json"))
    return sorted(filter(HUB_NAME.fullmatch, found))


@lru_cache(MODELS_KEPT)
def open_neural_model(name: str) -> "NeuralModel":
    """Load a model by a study's name for it, which is never taken for a path."""
    check_neural()
    import torch

    torch.set_num_threads(1)  # There is a worker for each core already.
    folder = _find_folder(name)
    try:
        return load_neural_model(folder)
    except InputError as error:
        raise InputError(error.cause.replace(str(folder), name), error.mend, name) from error


def _find_folder(name: str) -> Path:
    if name in list_own_models():
        return settings.REGEN_NEURAL_MODELS / name
    if not settings.REGEN_NEURAL_MEGABYTES:
        mend = "Ask its operator to put the model's folder in REGEN_NEURAL_MODELS."
        raise InputError("This site has no such model, and downloads none.", mend, name)
    return Path(download_model(name, settings.REGEN_NEURAL_MEGABYTES * 10**6))
