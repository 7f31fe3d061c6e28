"""Optimal against approximate: every solver on the same bags, under one model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean

from regen_core.ordering.experiment import Outcome
from regen_core.ordering.solvers import list_installed_solvers
from regen_core.ordering.systems import System

__all__ = ["COMPARED_WORDS", "Summary", "solver_systems", "summarise_solvers"]

#: The longest bags that the solvers of the paper's graph finish within seconds, with a 4-gram model.
COMPARED_WORDS = 10

_TIED = 1e-4


@dataclass(frozen=True)
class Summary:
    """One solver's results. `log10prob`, the n-gram model's, and `seconds` are means over the bags.

    On `best` of the bags no other solver scored higher. It proved `proved`, and left a note on `noted`.
    """

    name: str
    log10prob: float
    best: int
    proved: int
    noted: int
    bleu: float
    seconds: float


def solver_systems(system: System, solvers: list[str] | None = None) -> dict[str, System]:
    """Vary a system over some solvers, by default all that are installed. The exact one always comes first.

    `nearest` is run both greedily and with the system's beam. A neural model makes one more system.
    """
    plain = replace(system, neural=None)
    systems: dict[str, System] = {}
    for name in ["exact", *(solvers or list_installed_solvers())]:
        if name == "nearest":
            systems |= {f"nearest-{k}": replace(plain, solver=name, beam=k) for k in (system.beam, 1)}
        else:
            systems[name] = replace(plain, solver=name)
    return systems | ({"neural": replace(system, solver="exact")} if system.neural else {})


def summarise_solvers(outcomes: Mapping[str, Outcome]) -> list[Summary]:
    scores = {name: [output.log10prob for output in outcome.outputs] for name, outcome in outcomes.items()}
    highest = list(map(max, zip(*scores.values(), strict=True)))
    return [
        Summary(
            name=name,
            log10prob=fmean(scores[name]),
            best=sum(score > top - _TIED for score, top in zip(scores[name], highest, strict=True)),
            proved=outcome.proved,
            noted=outcome.noted,
            bleu=outcome.bleu.bleu,
            seconds=fmean(output.seconds for output in outcome.outputs),
        )
        for name, outcome in outcomes.items()
    ]
