"""The finding, in a sentence for each question. It claims no difference that a verdict does not."""

from collections.abc import Callable
from itertools import pairwise

from regen_core.english import name_aim, plural
from regen_core.report.prose.views import is_choice, question_views, ranked_names, winner_and_loser
from regen_core.report.prose.word_order import describe_order_finding, order_view
from regen_core.report.prose.wording import (
    Results,
    cluster_noun,
    confidence,
    counted,
    counts_only,
    listed,
    p_clause,
    percent,
    score_writer,
    whole,
)

__all__ = ["describe_finding", "describe_verdict"]

Mark = Callable[[str], str]

VERDICTS = {
    "no_difference_shown": "no difference shown",
    "too_few_judges": "too few judges to tell",
    "too_few_items": "too few {} to tell",
    "unidentified": "not tested",
    "all_ties": "all ties",
    "no_data": "no judgements",
    "counts_only": "counts alone give none",
}
WINS = {"rating": "{} is better", "label": "more for {}"}
NUMBERS = dict(enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2))
LONGEST_CHAIN, MOST_QUESTIONS = 5, 3


def describe_verdict(view: Results, pair: Results, verdict: str = "verdict") -> str:
    if decided := winner_and_loser(pair, verdict):
        return WINS.get(view["kind"], "{} is preferred").format(decided[0])
    return VERDICTS[pair[verdict]].format(plural(cluster_noun(view)))


def describe_finding(results: Results, *, mark: Mark = str, between: str = " ") -> str:
    """Say what was found, with `mark` applied to each system's name and `between` parting the questions."""
    provisional = results["status"] in ("running", "paused", "draft")
    views = [view for view in question_views(results) if view["judgements"]]
    clauses = [
        f"on {view['name']}, " * bool(view["name"]) + _Finding(view, mark).write()
        for view in views[:MOST_QUESTIONS]
    ]
    if order_view(results):
        clauses = [describe_order_finding(results, mark)]
    if not clauses:
        return "No judgements count yet." if provisional else "No judgements count."
    clauses[0] = "so far, " * provisional + clauses[0]
    if rest := len(views[MOST_QUESTIONS:]):
        clauses.append(f"the tables have {counted(rest, 'more question')}")
    return between.join(f"{clause[0].upper()}{clause[1:]}." for clause in clauses)


class _Finding:
    """The clause for one question."""

    def __init__(self, view: Results, mark: Mark) -> None:
        self.view, self.mark, self.pairs, self.names = view, mark, view["pairs"], ranked_names(view)
        self.beats = [decided for decided in map(winner_and_loser, self.pairs) if decided]
        self.verb, self.over = ("preferred", "to") if is_choice(view) else ("rated", "better than")
        count, judge = view["judge_count"], "simulated judge" if view["simulated"] else "judge"
        self.judges = self.who = f"{judge}s"
        self.the_judges, self.show = f"the {judge}s", "show"
        if view["speaks_for"] == "panel" and count == 1:
            self.who = self.the_judges = f"this {judge}"
            self.show = "shows"
        elif view["speaks_for"] == "panel":
            self.who = self.the_judges = " ".join(
                filter(None, ["these", count and NUMBERS.get(count, whole(count)), self.judges])
            )

    def write(self) -> str:
        view, verdicts = self.view, {pair["verdict"] for pair in self.pairs}
        if counts_only(view):
            return self._by_counts()
        if not self.pairs:
            return self._no_pairs()
        if verdicts <= {"all_ties", "no_data"}:
            return f"{self.the_judges} called every comparison a tie"
        if "unidentified" in verdicts:
            unknown = f"which {view['item_noun']} each is about" if view["judge_count"] else "who gave each"
            return f"the answers give no verdict, since they do not say {unknown}"
        if view["kind"] == "label":
            return self._labels()
        if len(self.pairs) == 1:
            return self._one_pair(self.pairs[0])
        if view["primary"] and view["aim"]:
            return self._aim(view["aim"])
        return self._some_differences() if self.beats else self._by_ranking() or self._no_differences()

    def _aim(self, aim: Results) -> str:
        if not aim["settled"]:
            left = aim["unbeaten"] if aim["top"] != 1 else self.view["contenders"]
            rivals = listed([self.mark(name) for name in self.names if name in left], most=4)
            said = f"{self.the_judges} did not settle {name_aim(aim['top'])} of the {whole(len(self.names))}"
            return f"{said} systems" + (f": {rivals} are in the running" if left else f"; {self._tally()}")
        lead, p = f"{self.who} preferred", p_clause(aim["p"], self.view["alpha"])
        if not aim["top"]:
            order = ", ".join(map(self.mark, self.names))
            return f"{lead} each system to every later one in the order {order} ({p})"
        top, rest = [self.mark(name) for name in self.names[: aim["top"]]], self.names[aim["top"] :]
        others = f"each of the other {whole(len(rest))} systems" if rest[1:] else self.mark(rest[0])
        return f"{lead} {listed(top, most=len(top))} to {others} ({p})"

    def _chain(self, pairs: list[tuple[str, str]]) -> str:
        if len({loser for _, loser in pairs}) == 1:
            return f"{listed([self.mark(a) for a, _ in pairs])} {self.over} {self.mark(pairs[0][1])}"
        return listed([f"{self.mark(a)} {self.over} {self.mark(b)}" for a, b in pairs])

    def _by_counts(self) -> str:
        worst = max(min(pair["sign_p_a_better"], pair["sign_p_b_better"]) for pair in self.pairs)
        chain = self._chain(list(pairwise(self.names)))
        return f"the paper's judges preferred {chain}, with {p_clause(worst)} in its sign test of each pair"

    def _no_pairs(self) -> str:
        if len(self.names) > 1 or self.view["kind"] == "label":
            return f"{self.the_judges} assessed {counted(len(self.names), 'system')}, and no pair is compared"
        mean = score_writer(self.view)(self.view["systems"][0]["mean"])
        return f"{self.the_judges} gave {self.mark(self.names[0])} a mean score of {mean}"

    def _one_pair(self, pair: Results) -> str:
        figures = self._shares(pair) if is_choice(self.view) else self._means(pair)
        if self.beats:
            return f"{self.who} {self.verb} {self._chain(self.beats)}: {figures}"
        both = f"{self.mark(pair['a'])} and {self.mark(pair['b'])}"
        if lacking := self._lacking():
            return f"there are too few {lacking} to tell {both} apart: {figures}"
        return f"{self.the_judges} {self.show} no significant difference between {both}: {figures}"

    def _shares(self, pair: Results) -> str:
        share, ends = (
            pair["b_weighted_preference" if pair["weighted"] else "b_preference"],
            pair["b_preference_interval"],
        )
        leader = self.beats[0][0] if self.beats else pair["b" if share >= 0.5 else "a"]
        if leader == pair["a"]:
            share, ends = 1 - share, ends and [1 - ends[1], 1 - ends[0]]
        spread = ends and f"{confidence(self.view)} interval {percent(ends[0], 0)}–{percent(ends[1], 0)}%"
        subject = "it" if self.beats else self.mark(leader)
        return (
            f"{subject} won {percent(share)}% of the judgements that were not ties"
            + ", with the busiest judges given less weight" * pair["weighted"]
            + self._evidence(pair, spread)
        )

    def _means(self, pair: Results) -> str:
        write, systems = score_writer(self.view), {system["name"]: system for system in self.view["systems"]}
        order = self.beats[0] if self.beats else (pair["a"], pair["b"])
        means = " and ".join(write(systems[name]["mean"]) for name in order)
        if (adjusted := " and ".join(write(systems[name]["adjusted_mean"]) for name in order)) != means:
            means += f", or {adjusted} allowing for who scored what"
        lower = "; lower is better" * self.view["lower_is_better"]
        return f"their means are {means}{self._evidence(pair)}{lower}"

    def _evidence(self, pair: Results, spread: str | None = None) -> str:
        p = None if pair["verdict_p"] is None else p_clause(pair["verdict_p"], self.view["alpha"])
        return f" ({'; '.join(filter(None, [spread, p]))})" if spread or p else ""

    def _tally(self, noun: str = "pairs") -> str:
        found, pairs = len(self.beats), whole(len(self.pairs))
        if found == len(self.pairs):
            return f"all {pairs} {noun} differ significantly"
        return f"{whole(found)} of the {pairs} {noun} {'differs' if found == 1 else 'differ'} significantly"

    def _some_differences(self) -> str:
        names, beats, lead, tally = self.names, self.beats, f"{self.who} {self.verb}", self._tally()
        place = {name: at for at, name in enumerate(names)}
        consistent = all(place[winner] < place[loser] for winner, loser in beats)
        if consistent and len(names) <= LONGEST_CHAIN and set(pairwise(names)) <= set(beats):
            return f"{lead} {self._chain(list(pairwise(names)))}; {tally}"
        if {(names[0], other) for other in names[1:]} <= set(beats):
            others = f"each of the other {whole(len(names) - 1)} systems"
            return f"{lead} {self.mark(names[0])} {self.over} {others}; {tally}"
        if len(beats) <= 3 and len(names) <= LONGEST_CHAIN:
            return f"{lead} {self._chain(beats)}; {tally}"
        if not self.view["contenders"]:
            return f"{self.the_judges} did not connect all the systems, so no single one ranks first; {tally}"
        return f"{self._best()}; {tally}"

    def _best(self) -> str:
        contenders, systems = self.view["contenders"], f"{whole(len(self.names))} systems"
        if len(contenders) == 1:
            return (
                f"{self.who} ranked {self.mark(contenders[0])} first of {systems} when all pairs are pooled"
            )
        rivals = listed([self.mark(name) for name in contenders], most=3)
        return f"{self.the_judges} {self.show} no clear best of the {systems}: {rivals} are in the running"

    def _by_ranking(self) -> str:
        """Speak from the ranking, which pools an arena's pairs where each is too thin for a verdict."""
        contenders = len(self.view["contenders"])
        if len(self.names) <= LONGEST_CHAIN or not 0 < contenders < len(self.names):
            return ""
        return f"{self._best()}, though no pair differs significantly on its own judgements"

    def _no_differences(self, noun: str = "pairs of systems") -> str:
        if lacking := self._lacking():
            return f"there are too few {lacking} to tell the systems apart"
        best = ", and so no clear best" * (len(self.view["contenders"]) > 1)
        where = (
            f"in any of the {whole(len(self.pairs))} {noun}" if len(self.pairs) > 1 else "between the systems"
        )
        return f"{self.the_judges} {self.show} no significant difference {where}{best}"

    def _labels(self) -> str:
        if not self.beats:
            return self._no_differences("comparisons of labels")
        pair = min(filter(winner_and_loser, self.pairs), key=lambda pair: pair["verdict_p"])
        more, less = (self.mark(name) for name in winner_and_loser(pair) or ())
        found = f"{self.who} chose “{pair['label']}” more often for {more} than for {less}"
        return (
            f"{found}; {self._tally('comparisons')}" if len(self.pairs) > 1 else found + self._evidence(pair)
        )

    def _lacking(self) -> str:
        """Name what there is too little of, if that is why no judged pair has a verdict."""
        verdicts = {pair["verdict"] for pair in self.pairs}
        if "no_difference_shown" in verdicts:
            return ""
        if "too_few_judges" in verdicts:
            return self.judges
        return plural(cluster_noun(self.view)) if "too_few_items" in verdicts else ""
