"""The signature of a results document: a hash of the counted answers, and all else that affects a verdict."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from regen_core import __version__
from regen_core.stats.common.columns import renumber
from regen_core.stats.common.design import Design, Stopping
from regen_core.stats.common.figures import Row
from regen_core.stats.preference.table import Judgements
from regen_core.stats.questions import AnyTable

__all__ = ["sign_results", "sign_word_order"]


def sign_results(questions: Sequence[tuple[Row, AnyTable]], design: Design) -> str:
    """Sign each question's entry and counted answers."""
    tables = [table for _, table in questions]
    parts = {
        "data": _digest(questions)[:16],
        "n": sum(row["judgements"] for row, _ in questions),
        "test": "clustered" if design.stopping is None else "sequential+clustered",
        **(_aim(design.stopping) if design.stopping else {}),
        "correction": "holm",
        "alpha": f"{design.alpha:g}",
        "ranking": "davidson" if any(isinstance(table, Judgements) for table in tables) else "adjusted-mean",
        "planned": "yes" if design.expected_order else "no",
    }
    return _sign(parts, design)


def sign_word_order(found: Row, design: Design) -> str:
    """Sign people's sentences, with the originals and the systems' sentences."""
    bags = design.word_order.bags if design.word_order else ()
    rows = sorted(json.dumps(asdict(bag), sort_keys=True) for bag in bags if bag.people)
    data = {"data": hashlib.sha256("\n".join(rows).encode()).hexdigest()[:16], "n": found["judgements"]}
    return _sign(
        data | {"test": "delta+clustered", "correction": "holm", "alpha": f"{design.alpha:g}"}, design
    )


def _sign(own: Row, design: Design) -> str:
    parts = own | {
        "screening": design.screening or "unstated",
        "status": design.status + "+extended" * design.extended + "+simulated" * design.simulated,
        **({"rows": "independent"} if design.independent else {}),
        "version": __version__,
    }
    return "|".join(["regen", *(f"{name}:{value}" for name, value in parts.items())])


def _aim(stopping: Stopping) -> dict[str, str]:
    """Name the aim. Its sequential tests take the place of the clustered ones."""
    return (
        {"test": "sequential", "aim": f"top-{stopping.top}" if stopping.top else "order"}
        if stopping.aim
        else {}
    )


def _digest(questions: Sequence[tuple[Row, AnyTable]]) -> str:
    """Hash the answers. One question of plain choices keeps the hash that published signatures hold."""
    table = questions[0][1]
    if len(questions) == 1 and isinstance(table, Judgements) and _is_plain(table):
        return table.digest()
    entries = [(row["key"], row["kind"], row.get("lower_is_better"), _hash_rows(t)) for row, t in questions]
    return hashlib.sha256(json.dumps(sorted(entries)).encode()).hexdigest()


def _is_plain(table: Judgements) -> bool:
    return not (table.used("document") - {""} or table.both_bad.any() or np.isfinite(table.grade).any())


def _hash_rows(table: AnyTable) -> str:
    table = table.with_systems(table.system_names())
    named = ["judge", "item", "document"]
    if isinstance(table, Judgements):
        answers = [table.first, table.second, table.choice, table.both_bad, np.nan_to_num(table.grade)]
    else:
        answers = [table.system, np.nan_to_num(table.score)]
        named += ["label"] * bool(np.isnan(table.score).any())
    names = [table.systems, *(sorted(table.used(field)) for field in named)]
    columns = [*(renumber(getattr(table, field)) for field in named), *answers]
    rows = np.ascontiguousarray(np.stack(columns, axis=1) + 0.0, dtype="<f8")
    in_order = np.sort(rows.view(f"S{rows.itemsize * len(columns)}"), axis=0)
    return hashlib.sha256(json.dumps(names).encode() + in_order.tobytes()).hexdigest()
