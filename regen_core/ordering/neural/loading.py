"""Loading a model from the Hugging Face hub or a folder, without running any code that comes with it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regen_core.errors import InputError

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

DEFAULT_NEURAL_MODEL = "openai-community/gpt2"
HUB_NAME = re.compile(r"(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)

_FILES = ["*.json", "model*.safetensors", "merges.txt", "vocab.txt", "*.model"]
_CHECK_NAME = "Check its name, and the network."
_EXAMPLE = f"Give a causal language model with safetensors weights, such as {DEFAULT_NEURAL_MODEL}."


def check_neural() -> None:
    """Raise `InputError`, with the install command, if the `neural` extra is missing. Import nothing."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(
            "Neural ordering needs PyTorch and Transformers, which are not installed.",
            'In Regen\'s folder, run: pip install ".[neural]"',
        )


def load_neural_model(name: str | os.PathLike[str]) -> "NeuralModel":
    """Load a causal language model from a folder, or else by its name on the hub, which caches it.

    Only safetensors weights and the architectures built into Transformers are read, so no code is run.
    """
    check_neural()
    name = os.fspath(name)
    folder = name if os.path.isdir(name) else download_model(name)  # noqa: PTH112 - Path raises on a long name
    from regen_core.ordering.neural.model import NeuralModel

    with _quietly(), _explaining("The model cannot be loaded", _EXAMPLE, name):
        return NeuralModel(name, *_read(folder, name))


def download_model(name: str, most_bytes: int | None = None) -> str:
    """Fetch a model's weights, settings and tokeniser into the hub's cache, and return their folder."""
    check_neural()
    if not HUB_NAME.fullmatch(name):
        raise InputError("This is neither a model's folder nor a name on the hub.", _EXAMPLE, name)
    from huggingface_hub.errors import LocalEntryNotFoundError, RepositoryNotFoundError

    with _quietly(), _explaining("The model cannot be downloaded", _CHECK_NAME, name):
        try:
            return _download(name, most_bytes)
        except (LocalEntryNotFoundError, RepositoryNotFoundError) as error:
            cause = "There is no such folder, and the hub did not supply such a model."
            raise InputError(cause, _CHECK_NAME, name) from error


def _download(name: str, most_bytes: int | None) -> str:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import DryRunError

    download = partial(snapshot_download, name, allow_patterns=_FILES, ignore_patterns=["*/*"])
    if most_bytes is None:
        return download()
    try:
        size = sum(file.file_size for file in download(dry_run=True))
    except DryRunError:  # The hub is out of reach, but the model may be in the cache.
        return download(local_files_only=True)
    if size > most_bytes:
        cause = f"The model takes {size / 1e6:,.0f} MB, and the limit is {most_bytes / 1e6:,.0f} MB."
        raise InputError(cause, "Choose a smaller one.", name)
    return download()


def _read(folder: str, name: str) -> tuple[Any, Any]:
    """Return the network and its tokeniser."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    if not Path(folder, "config.json").exists() or not any(Path(folder).glob("*.safetensors")):
        raise InputError("The model lacks config.json or weights in safetensors format.", _EXAMPLE, name)
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    # A quantiser may fetch compiled kernels, and so may the attention and experts that a model asks for.
    if getattr(config, "quantization_config", None) or getattr(config, "transformers_weights", None):
        raise InputError("The model's weights are quantised or specially named.", _EXAMPLE, name)
    if config.is_encoder_decoder:
        raise InputError("The model is an encoder-decoder, not a causal language model.", _EXAMPLE, name)
    network, report = AutoModelForCausalLM.from_pretrained(
        folder,
        config=config,
        trust_remote_code=False,
        use_safetensors=True,
        attn_implementation="eager",
        experts_implementation="eager",
        dtype=torch.float32,
        output_loading_info=True,
    )
    if report["missing_keys"]:  # Transformers would fill them with random numbers.
        raise InputError(f"The model has no weights for {min(report['missing_keys'])}.", _EXAMPLE, name)
    return network, AutoTokenizer.from_pretrained(folder, trust_remote_code=False, split_special_tokens=True)


@contextmanager
def _explaining(failure: str, mend: str, name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The hub's client and the readers of models share no base class for errors.
        reason = str(error).strip().partition("\n")[0][:300].rstrip(".")
        raise InputError(f"{failure}: {reason}.", mend, name) from error


@contextmanager
def _quietly() -> Iterator[None]:
    from transformers.utils import logging

    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
