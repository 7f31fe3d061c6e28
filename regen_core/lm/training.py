"""From corpus files to ARPA files."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from gzip import GzipFile
from pathlib import Path
from typing import IO, cast

from regen_core.errors import InputError
from regen_core.lm.arpa import MAX_ORDER, MOSES, SPACES
from regen_core.lm.corpus import Corpus, read_corpus
from regen_core.lm.kneser_ney import (
    FALLBACK_DISCOUNTS,
    CountedNgrams,
    Discounts,
    Estimate,
    count_ngrams,
    estimate,
)
from regen_core.lm.writing import write_arpa
from regen_core.saving import replacing
from regen_core.text.files import Source, Upload

__all__ = ["Progress", "TrainingReport", "train_model", "train_models"]

#: Called with what is being done, and the share of the whole job that is finished, from 0 to 1.
Progress = Callable[[str, float], None]

_READ, _COUNTED = 0.3, 0.45  # rough shares of the time, for progress only


@dataclass(frozen=True, kw_only=True)
class TrainingReport:
    """`ngrams` and `discounts` have an entry for each order from 1. `seconds` includes reading."""

    path: Path
    order: int
    sentences: int
    tokens: int
    ngrams: list[int]
    discounts: list[Discounts]
    tokeniser: str
    warnings: list[str]
    seconds: float


def train_model(
    corpora: Source | Sequence[Source],
    order: int,
    output: str | Path,
    *,
    tokenised: bool = False,
    progress: Progress | None = None,
) -> TrainingReport:
    """Train an unpruned, interpolated modified Kneser-Ney model on one sentence a line.

    Raw text is tokenised and lower-cased; `tokenised` text is split on spaces and not changed. The output,
    gzipped if its name ends in .gz, appears only once it is whole.
    """
    return train_models(corpora, {order: output}, tokenised=tokenised, progress=progress)[order]


def train_models(
    corpora: Source | Sequence[Source],
    outputs: Mapping[int, str | Path],
    *,
    tokenised: bool = False,
    progress: Progress | None = None,
) -> dict[int, TrainingReport]:
    """Train as `train_model` does for each order and path in `outputs`, counting the corpora once."""
    sources = [corpora] if isinstance(corpora, str | Path | Upload) else list(corpora)
    paths = {order: Path(outputs[order]) for order in sorted(outputs)}
    _check_request(sources, paths)
    tell, started = progress or (lambda stage, share: None), time.perf_counter()
    tokeniser, reports = SPACES if tokenised else MOSES, {}
    with ExitStack() as stack:
        # Opened first, so that a path that cannot be written is found before the work and not after it.
        files = {order: stack.enter_context(_model_file(path)) for order, path in paths.items()}
        corpus, tables = _count(sources, max(paths), tokenised, tell)
        sizes = {order: sum(map(len, tables[:order])) for order in paths}
        done = _COUNTED
        for order, path in paths.items():
            share = (1 - _COUNTED) * sizes[order] / sum(sizes.values())
            estimates = estimate(tables[:order])
            told = _part(tell, f"Writing the {order}-gram model", done, share)
            write_arpa(files[order], corpus.words, tables[:order], estimates, tokeniser, told)
            done += share
            reports[order] = TrainingReport(
                path=path,
                order=order,
                sentences=corpus.sentences,
                tokens=corpus.tokens,
                ngrams=[len(table) for table in tables[:order]],
                discounts=[level.discounts for level in estimates],
                tokeniser=tokeniser,
                warnings=_warnings(estimates),
                seconds=time.perf_counter() - started,
            )
    tell("Done", 1.0)
    return reports


def _check_request(sources: Sequence[Source], paths: Mapping[int, Path]) -> None:
    if not sources or not paths:
        raise InputError("There is nothing to train.", "Give at least one corpus and one order.")
    corpora = {Path(source).resolve() for source in sources if not isinstance(source, Upload)}
    for order, path in paths.items():
        if not 2 <= order <= MAX_ORDER:
            raise InputError(f"A model cannot have order {order}.", f"Choose an order from 2 to {MAX_ORDER}.")
        if path.resolve() in corpora:
            raise InputError("The model would overwrite its corpus.", "Choose another output name.", path)


def _count(
    sources: Sequence[Source], order: int, tokenised: bool, tell: Progress
) -> tuple[Corpus, list[CountedNgrams]]:
    tell("Reading", 0.0)
    # The length of a compressed corpus is not known until it ends, so the share only creeps up.
    corpus = read_corpus(sources, tokenised, lambda n: tell(f"Read {n:,} sentences", _READ * n / (n + 1e5)))
    tables = []
    for table in count_ngrams(corpus, order):
        tables.append(table)
        tell(f"Counted the {len(tables)}-grams", _READ + (_COUNTED - _READ) * len(tables) / order)
    return corpus, tables


def _part(tell: Progress, stage: str, done: float, share: float) -> Callable[[float], None]:
    return lambda part: tell(stage, min(done + share * part, 1.0))


def _warnings(estimates: Sequence[Estimate]) -> list[str]:
    orders = ", ".join(f"{order}-grams" for order, level in enumerate(estimates, 1) if level.fell_back)
    if not orders:
        return []
    fixed = ", ".join(f"{discount:g}" for discount in FALLBACK_DISCOUNTS)
    return [
        f"The corpus is too small or too repetitive to estimate discounts for the {orders}, so they fall "
        f"back to the fixed discounts {fixed}. More text gives a better model."
    ]


@contextmanager
def _model_file(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path, make_folder=True) as file:
        if path.suffix == ".gz":
            with GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file
