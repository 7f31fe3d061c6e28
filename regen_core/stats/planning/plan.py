"""A request -> the smallest study with the power asked for, its alternatives and its notes."""

import math
from dataclasses import asdict, replace

from regen_core.errors import InputError
from regen_core.stats.common.figures import Row
from regen_core.stats.common.verdicts import FEW
from regen_core.stats.planning.aims import plan_aim
from regen_core.stats.planning.cost import cost_study
from regen_core.stats.planning.power import formula_power, sentences_needed, simulate_power
from regen_core.stats.planning.request import PlanRequest


def plan_study(request: PlanRequest) -> Row:
    """Return the size, time and cost, as plain data. Power is for one pair, at Holm's strictest level."""
    if request.aim or request.top:
        return plan_aim(request)
    asked = request.judgements_per_pair
    request = replace(request, judgements_per_pair=min(asked, request.judges or asked))
    sentences = request.sentences or sentences_needed(request)
    if sentences is None:
        raise InputError(
            f"No number of sentences gives {request.power:.0%} power with these settings.",
            "Allow more judges, or plan for a larger difference.",
        )
    simulation = simulate_power(request, sentences)
    for _ in range(10):
        if request.sentences or not simulation or simulation["power"] >= request.power:
            break
        shortfall = request.power - simulation["power"]
        sentences = math.ceil(sentences * (1.02 + 2 * shortfall))
        simulation = simulate_power(request, sentences)
    return {
        "request": asdict(request),
        "system_pairs": request.pairs,
        "speaks_for": "panel" if request.panel else "judges",
        **_size(request, sentences),
        "power": round(formula_power(request, sentences), 4),
        "simulation": simulation,
        "alternatives": [] if request.sentences else _alternatives(request),
        "notes": _notes(request, simulation, asked),
    }


def _size(request: PlanRequest, sentences: int) -> Row:
    judgements = request.shown(sentences) * request.judgements_per_pair * request.screens
    return cost_study(request, sentences, judgements, min(judgements, request.judges_for(sentences)))


def _alternatives(request: PlanRequest) -> list[Row]:
    """Find, by the formula alone, what other numbers of judgements a pair would take."""
    rows = []
    for k in (1, 3, 5):
        if k != request.judgements_per_pair and k <= (request.judges or k):
            other = replace(request, judgements_per_pair=k)
            if sentences := sentences_needed(other):
                rows.append({"judgements_per_pair": k, **_size(other, sentences)})
    return rows


def _notes(request: PlanRequest, simulation: Row | None, asked_per_pair: int) -> list[str]:
    notes = []
    if request.panel:
        notes.append(
            f"With fewer than {FEW} judges the plan is for the panel verdict, which speaks for these judges "
            "on new sentences, and not for judges in general. The difference is the panel's own."
        )
    if request.size != 2:
        each = f"{request.screens} for each sentence"
        notes.append(f"Judgements, and the settings for a pair, count screens of {request.size}: {each}.")
    if asked_per_pair > request.judgements_per_pair:
        notes.append(
            f"A judge answers a pair once, so judgements a pair are cut from {asked_per_pair} to "
            f"{request.judgements_per_pair}."
        )
    if simulation is None:
        notes.append("A study this large is not simulated: the power is the formula's.")
    elif simulation["power"] < request.power:
        notes.append(f"In simulation this size falls short of {request.power:.0%} power.")
    if request.pairs > 1:
        notes.append(f"The power is for any one pair, after correcting for all {request.pairs:,}.")
    if request.judgements_per_pair == 1:
        notes.append("With one judgement a pair, agreement between judges cannot be measured.")
    return notes
