"""A results document as seen by each of its questions, so that one writer serves them all."""

from regen_core.report.prose.wording import Results

__all__ = ["is_choice", "lead_pair", "question_views", "ranked_names", "winner_and_loser"]


def question_views(results: Results) -> list[Results]:
    """Return the document once for each question, with that question's fields at the top.

    Each pair's `verdict`, `verdict_p` and interval are those that the question leads with, and
    `other_verdict` is the second verdict. `name` is empty if there is only one question.
    """
    questions: list[Results] = results["questions"]
    views: list[Results] = []
    primary = next(filter(is_choice, questions), None)
    for number, question in enumerate(questions, 1):
        view = {**question, **results} if question is primary else {**results, **question}
        view["pairs"] = [lead_pair(pair, view["speaks_for"]) for pair in view["pairs"]]
        view["name"] = " ".join(question["key"].split()) if len(questions) > 1 else ""
        views.append(view | {"primary": question is primary, "suffix": f"-{number}" if number > 1 else ""})
    return views


def lead_pair(pair: Results, speaks_for: str) -> Results:
    if speaks_for != "panel":
        return {**pair, "other_verdict": pair["panel_verdict"], "p": pair["clustered_p"]}
    return {
        **pair,
        "other_verdict": pair["verdict"],
        "p": pair["panel_p"],
        "verdict": pair["panel_verdict"],
        "verdict_p": pair["panel_holm_p"],
        "interval": pair["panel_interval"],
        "b_preference_interval": pair["panel_interval"],
        "weighted": False,
    }


def is_choice(question: Results) -> bool:
    """Tell whether a question's answers are choices between two outputs, given or implied by ranks."""
    return question["kind"] in ("preference", "ranking")


def winner_and_loser(pair: Results, verdict: str = "verdict") -> tuple[str, str] | None:
    side = pair[verdict][:2]
    return {"a_": (pair["a"], pair["b"]), "b_": (pair["b"], pair["a"])}.get(side)


def ranked_names(view: Results) -> list[str]:
    """List every system, best first; those with no rank come last."""
    ranked = view["ranking"]["systems"] if is_choice(view) else []
    others = sorted(view["systems"], key=lambda system: system.get("rank", 0))
    return list(dict.fromkeys(system["name"] for system in [*ranked, *others]))
