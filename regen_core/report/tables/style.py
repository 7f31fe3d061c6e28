"""The ranking with length and formatting held equal, beside the plain one."""

from functools import partial

from regen_core.report.prose.wording import Results, confidence, decimal, interval, p_value, rank_range, whole
from regen_core.report.tables.table import ReportTable, figures, tabulate, words

__all__ = ["style_effects", "styled_ranking"]


def styled_ranking(view: Results) -> ReportTable | None:
    if not (view["primary"] and view.get("style")):
        return None
    plain = {system["name"]: system for system in view["ranking"]["systems"]}
    records = [
        system | {f"plain_{key}": plain[system["name"]][key] for key in ("rank", "strength")}
        for system in view["style"]["systems"]
    ]
    columns = [
        words("System", "name"),
        figures("Plain rank", "plain_rank", whole),
        figures("Plain strength", "plain_strength", decimal),
        figures("Rank", "rank", whole),
        figures("Strength", "strength", decimal),
        figures(f"{confidence(view)} interval", "interval", interval),
        figures("Rank range", "rank_range", rank_range),
    ]
    held = " and ".join(row["feature"] for row in view["style"]["effects"])
    caption = (
        f"The plain ranking, and that for texts of equal {held}. The verdicts rest on neither: a longer "
        "answer may truly be a better one, and this takes that away too."
    )
    return tabulate("styled-ranking", f"Ranking, controlled for {held}", caption, columns, records)


def style_effects(view: Results) -> ReportTable | None:
    if not view.get("style"):
        return None
    columns = [
        words("Feature", "feature"),
        figures("Effect", "effect", decimal),
        figures(f"{confidence(view)} interval", "interval", interval),
        figures("Clustered p", "p", partial(p_value, alpha=view["alpha"])),
    ]
    caption = (
        "What each feature adds to a text's log odds of winning, whichever system wrote it, when the other "
        "text has none. A text with twice as much as the other gains a third of that."
    )
    return tabulate(
        "style-effects", "Effects of length and formatting", caption, columns, view["style"]["effects"]
    )
