"""The results document's `model_judges` and `assisted`. Nothing else in it rests on a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regen_core.stats.common.clustered import t_test
from regen_core.stats.common.columns import REGULAR
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, correlation, figure, interval, ratio
from regen_core.stats.common.verdicts import explain_no_verdict, holm
from regen_core.stats.models.agreement import correlations, matches, most_different, self_matches
from regen_core.stats.models.assisted import Mean, MeanEstimate, assist
from regen_core.stats.models.votes import Votes, align
from regen_core.stats.preference.bias import length_bias, side_bias
from regen_core.stats.preference.table import Judgements
from regen_core.stats.questions import AnyTable
from regen_core.stats.scores.ranks import implied_pairs
from regen_core.stats.scores.table import ScoreTable

__all__ = ["assess_models"]

MOST_DIFFERENT = 10
#: A random part is this many standard errors from the whole about once in 2,000 times.
IMBALANCED = 3.5


def assess_models(
    questions: Sequence[tuple[Row, AnyTable]], models: Sequence[AnyTable], design: Design
) -> Row:
    """Set each model beside the people. `questions` holds each question's entry and its counted answers."""
    judges, assisted = [], []
    for name in sorted({name for table in models for name in table.used("judge")}):
        estimates: list[Row] = []
        for question, people in questions:
            if (stored := _answers(models, name, question, people)) is not None:
                beside = _Beside(question, people, stored, design)
                judges.append({"name": name, "question": question["key"], **beside.describe()})
                estimates += [
                    {"model": name, "question": question["key"], **row} for row in beside.estimates()
                ]
        assisted += _decide(estimates, design.alpha)
    return {
        "model_judges": judges,
        "assisted": [row for row in assisted if "a" in row],
        "assisted_means": [row for row in assisted if "system" in row],
    }


def _answers(models: Sequence[AnyTable], name: str, question: Row, people: AnyTable) -> AnyTable | None:
    """Return a model's regular answers to a question, in the form that the people's have."""
    for table in (each for each in models if name in each.judges):
        keys = [code for code, key in enumerate(table.questions) if key in (question["key"], "")]
        rows = (table.judge == table.judges.index(name)) & (table.kind == REGULAR)
        table = table.where(rows & np.isin(table.question, keys))
        if len(table) and isinstance(table, ScoreTable) and question["kind"] == "ranking":
            table = implied_pairs(table)
        if len(table) and type(table) is type(people):
            return table
    return None


def _decide(estimates: list[Row], alpha: float) -> list[Row]:
    """Give each pair its verdict, with Holm's correction over all that one model helps to claim."""
    pairs = [row for row in estimates if "a" in row]
    for row, p in zip(pairs, holm([np.nan if row["p"] is None else row["p"] for row in pairs]), strict=True):
        row.update(
            holm_p=figure(p), verdict=row["verdict"] if p <= alpha else explain_no_verdict(row["items"])
        )
    return estimates


class _Beside:
    """A model's answers to one question, beside the people's."""

    def __init__(self, question: Row, people: AnyTable, stored: AnyTable, design: Design) -> None:
        self.question, self.design, self.stored = question, design, stored
        self.systems = list(dict.fromkeys([*people.systems, *stored.system_names()]))
        self.people_table = people.with_systems(self.systems)
        self.table = stored.where(stored.counted).with_systems(self.systems)
        self.choices, self.nominal = isinstance(people, Judgements), question["kind"] == "label"
        self.people, self.model, self.items = align(self.people_table, self.table)
        self.units = int(max(self.people.unit.max(initial=-1), self.model.unit.max(initial=-1))) + 1
        # A metric's scores are on a scale of its own, where a match or a gap means nothing.
        self.same_scale = (
            question["kind"] != "rating" or np.isin(self.model.value, self.people.value).mean() > 0.5
        )

    def describe(self) -> Row:
        people, model = self.people, self.model
        agreed, compared = matches(people, model)
        people_agreed, people_compared = self_matches(people, people.judge)
        row = {
            "kind": self.question["kind"],
            "judgements": len(model.unit),
            "invalid": int(np.sum(~self.stored.valid)),
            "agreement": ratio(agreed, compared) if self.same_scale else None,
            "compared": compared,
            "people_agreement": ratio(people_agreed, people_compared),
            "people_compared": people_compared,
            **dict.fromkeys(["decisive_agreement", "people_decisive_agreement", "correlation"]),
            **dict.fromkeys(["people_correlation", "side_bias", "length_bias", "people_length_bias"]),
            **self._length_correlations(),
            "consistency": self._consistency(),
            "most_different": list(self._most_different()),
        }
        return (
            row | self._describe_choices() | ({} if self.nominal else correlations(people, model, self.units))
        )

    def _describe_choices(self) -> Row:
        if not (isinstance(self.table, Judgements) and isinstance(self.people_table, Judgements)):
            return {}
        people, model = (votes.where(votes.value != 0) for votes in (self.people, self.model))
        alpha = self.design.alpha
        return {
            "decisive_agreement": ratio(*matches(people, model)),
            "people_decisive_agreement": ratio(*self_matches(people, people.judge)),
            # Where no comparison was seen in both orders, a side may stand for a system.
            "side_bias": side_bias(self.table, alpha, panel=True) if self._has_both_sides() else None,
            "length_bias": length_bias(self.table, alpha, panel=True),
            "people_length_bias": length_bias(self.people_table, alpha, panel=True),
        }

    def _length_correlations(self) -> Row:
        """Correlate length with the model's mean and with the people's, on outputs that both rated."""
        lengths = self.model.by_unit(self.model.characters, self.units)
        model, people = (votes.by_unit(votes.value, self.units) for votes in (self.model, self.people))
        both = np.isfinite(lengths + people) & (not self.nominal)
        return {
            "length_correlation": correlation(lengths[both], model[both]),
            "people_length_correlation": correlation(lengths[both], people[both]),
        }

    def _has_both_sides(self) -> bool:
        assert isinstance(self.table, Judgements)
        forward = self.table.first < self.table.second
        return bool(np.isin(self.table.pair[forward], self.table.pair[~forward]).any())

    def _consistency(self) -> float | None:
        """Return how often the model says the same of a unit in one screen order as in another."""
        table, model = self.table, self.model
        if len(table) == len(model.unit) and isinstance(table, Judgements) and not table.implied:
            return ratio(*self_matches(model, (table.first < table.second).astype(np.int64)))
        return ratio(*self_matches(model, np.arange(len(model.unit))))

    def _most_different(self) -> Iterator[Row]:
        people, model = self.people, self.model
        if not self.same_scale:
            model = _rescale(model, people, self.units)
        for unit in most_different(people, model, self.units, most=MOST_DIFFERENT, nominal=self.nominal):
            theirs, its = people.where(people.unit == unit), model.where(model.unit == unit)
            subject = int(theirs.subject[0])
            yield {
                "item": self.items[theirs.item[0]],
                "systems": [
                    self.systems[at] for at in divmod(subject, len(self.systems))[not self.choices :]
                ],
                "people": None if self.nominal else figure(theirs.value.mean()),
                "model": None if self.nominal else figure(its.value.mean()),
                "judgements": len(theirs.unit),
            }

    def estimates(self) -> Iterator[Row]:
        if self.nominal or not self.people_table.knows_items or not len(self.people.unit):
            return
        means, position = self._means(), {name: at for at, name in enumerate(self.systems)}
        for pair in self.question["pairs"]:
            a, b = position[pair["a"]], position[pair["b"]]
            wanted = [(-1, a), (1, b)]
            if self.choices:
                wanted = [(1 if a < b else -1, min(a, b) * len(self.systems) + max(a, b))]
            if all(subject in means for _, subject in wanted):
                terms = [(sign, means[subject]) for sign, subject in wanted]
                # Where different judges scored the two systems, a difference may be only their leniency.
                row, found = self._estimate(terms, "margin", panel=pair.get("leniency_cancels", True))
                yield {"a": pair["a"], "b": pair["b"], **row, **self._test(found)}
        for subject, mean in () if self.choices else means.items():
            yield {"system": self.systems[subject], **self._estimate([(1, mean)], "mean", panel=True)[0]}

    def _means(self) -> dict[int, Mean]:
        """Sort the answers by subject. A score's mean takes each output once, as in the people's results."""
        people, units = self.people, self.model.one_a_unit()
        predicted = self.model.by_unit(self.model.strength, self.units)
        weights = np.ones(len(people.unit)) if self.choices else 1 / np.bincount(people.unit)[people.unit]
        means = {}
        for subject in np.unique(people.subject).tolist():
            rows = people.subject == subject
            own, its = people.where(rows), units.where(units.subject == subject)
            answers = own.value, weights[rows], own.judge, own.cluster
            means[subject] = Mean(*answers, predicted[own.unit], predicted[its.unit], its.cluster)
        return means

    def _estimate(self, terms: list[tuple[int, Mean]], name: str, *, panel: bool) -> tuple[Row, MeanEstimate]:
        step = 2.0 if self.choices else float(self.people.value.std())
        found = assist(terms, step=step, alpha=self.design.alpha)
        people, assisted = (found.people, found.assisted) if panel else (found.people_new, found.assisted_new)
        answers = sum(len(mean.values) for _, mean in terms)
        gain = (self._margin(people) / self._margin(assisted)) ** 2 - 1 if found.weight else 0.0
        return {
            name: figure(np.clip(assisted.value, -1, 1) if self.choices else assisted.value),
            "interval": self._interval(assisted),
            f"people_{name}": figure(people.value),
            "people_interval": self._interval(people),
            "new_judges_interval": self._interval(found.assisted_new)
            if self.people_table.identified
            else None,
            "weight": figure(found.weight),
            "judgements": answers,
            "items": len(np.unique(np.concatenate([mean.cluster for _, mean in terms]))),
            "model_items": len(np.unique(np.concatenate([mean.all_cluster for _, mean in terms]))),
            "saved": round(answers * gain) if np.isfinite(gain) else 0,
            "imbalanced": bool(found.people.df >= 30 and abs(found.imbalance) > IMBALANCED),
        }, assisted

    def _margin(self, found: MeanEstimate) -> float:
        return found.margin(self.design.alpha, bool(self.design.stopping))

    def _interval(self, found: MeanEstimate) -> list[float | None] | None:
        ends = found.value + np.array([-1, 1]) * self._margin(found)
        return interval(*(np.clip(ends, -1, 1) if self.choices else ends))

    def _test(self, found: MeanEstimate) -> Row:
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.array(found.value) / np.sqrt(found.variance)
        p = t_test(t, np.array(found.df), bool(self.design.stopping))
        b_wins = (found.value > 0) != bool(self.question.get("lower_is_better"))
        return {"p": figure(p), "verdict": "b_better" if b_wins else "a_better"}


def _rescale(model: Votes, people: Votes, units: int) -> Votes:
    """Put a metric's scores on the people's scale, by the line that best predicts their answers."""
    scores = model.by_unit(model.value, units)[people.unit]
    known = np.isfinite(scores)
    if not known.any() or not np.ptp(scores[known]):
        return model.where(np.zeros(len(model.unit), dtype=bool))
    slope, intercept = np.polyfit(scores[known], people.value[known], 1).tolist()
    return replace(model, value=slope * model.value + intercept)
