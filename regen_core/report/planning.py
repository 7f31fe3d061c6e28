"""A plan in words, and the settings that the command and the page offer for making one."""

from typing import NamedTuple

from regen_core.english import name_aim
from regen_core.report.prose.wording import Results, counted, decimal, percent, whole
from regen_core.report.tables.table import ReportTable, figures, tabulate
from regen_core.report.writers.text import lay_out, wrap

__all__ = ["SETTINGS", "PlanArg", "describe_plan", "plan_table", "render_plan"]


class PlanArg(NamedTuple):
    """A field of `PlanRequest`. The default is repeated here so that `--help` need not load SciPy."""

    name: str
    kind: type | tuple[str, ...]
    """A type of number, or the words to choose from."""
    default: float | None
    help: str


SETTINGS = [
    PlanArg("preference", float, 0.6, "The better system's share of the answers other than ties."),
    PlanArg(
        "difference", float, None, "For ratings, in place of a preference: between two means, in points."
    ),
    PlanArg("outputs", int, None, "On a screen: 1 for ratings and 2 for a preference, or 3 to 7 to rank."),
    PlanArg("systems", int, 2, "Systems in the study."),
    PlanArg("judgements_per_pair", int, 5, "Judgements of each pair on each sentence."),
    PlanArg("power", float, 0.8, "The chance of detecting it."),
    PlanArg("sentences", int, None, "If their number is fixed, to find its power."),
    PlanArg("hourly_pay", float, 12, "In any currency."),
    PlanArg(
        "aim",
        ("best", "top", "order"),
        None,
        "To choose pairs until this is settled. The preference is then each system's over the next.",
    ),
    PlanArg("top", int, None, "For the aim “top”: how many systems."),
    PlanArg("system_pairs", int, None, "Pairs of systems compared, if not all."),
    PlanArg("alpha", float, 0.05, "The significance level."),
    PlanArg("pairs_per_judge", int, 50, "Regular pairs in a judge's session."),
    PlanArg("judges", int, None, "A fixed panel that shares the work. Up to 4 plan for their own verdict."),
    PlanArg("tie_rate", float, 0.3, "The share of answers that are ties."),
    PlanArg("identical_rate", float, 0, "The share of outputs that are identical, and so not shown."),
    PlanArg("sentence_spread", float, 1.5, "How much sentences differ, in log odds."),
    PlanArg("judge_spread", float, 0.5, "How much judges' tastes differ, in log odds."),
    PlanArg("output_spread", float, 0.5, "For ratings: how much a system's quality varies, in points."),
    PlanArg("rating_spread", float, 0.7, "For ratings: how much judges of one output disagree, in points."),
    PlanArg("taste_spread", float, 0.2, "For ratings: how much judges' likings for a system differ."),
    PlanArg("seconds_per_pair", float, 10, "Time to judge one pair."),
    PlanArg("reading_seconds", float, 60, "Time to read the instructions."),
    PlanArg("quiz_pairs", int, 5, "Quiz pairs for each judge."),
    PlanArg("gold_rate", float, 0.2, "Gold pairs for each regular pair."),
    PlanArg("exclusion_rate", float, 0.1, "The share of judges who fail screening."),
    PlanArg("fee_rate", float, 0.33, "The platform's fee, as a share of pay."),
    PlanArg("seed", int, 0, "For the simulation."),
]


def describe_plan(plan: Results) -> list[str]:
    """Give the answer in a sentence, and then what it takes and how it was checked."""
    request, simulation = plan["request"], plan["simulation"]
    if "aim" in plan:
        return _describe_aim(plan)
    sought, aim = "preference", f"a preference of {100 * request['preference']:g}%"
    if request["difference"]:
        sought, aim = "difference", f"a difference of {request['difference']:g} in mean rating"
    if panel := plan["speaks_for"] == "panel":
        aim += f" in a panel of {counted(plan['judges'], 'judge')}"
    size = f"{counted(plan['sentences'], 'sentence')} and {counted(plan['judgements'], 'judgement')}"
    answer = f"To detect {aim} with {100 * request['power']:g}% power, plan for {size}."
    if request["sentences"]:
        answer = f"{size} give {percent((simulation or plan)['power'], 0)}% power to detect {aim}."
    sentences = [answer, _describe_cost(plan)]
    if simulation:
        test = "panel" if panel else "clustered"
        sentences.append(
            f"The {test} test found the {sought} in {percent(simulation['power'])}% of "
            f"{whole(simulation['runs'])} simulated studies of this size (standard error "
            f"{percent(simulation['standard_error'])}). The formula gives {percent(plan['power'])}%."
        )
    return sentences


def _describe_cost(plan: Results) -> str:
    request = plan["request"]
    screen = "regular screen" if request["difference"] or (request["outputs"] or 2) > 2 else "regular pair"
    return (
        f"Recruit {counted(plan['judges_to_recruit'], 'judge')} to keep {whole(plan['judges'])}. Each "
        f"answers {counted(plan['pairs_per_judge'], screen)}, and with the instructions, quiz and "
        f"gold takes about {counted(round(plan['minutes_per_judge']), 'minute')}. That is "
        f"{plan['hours']:,} hours in all, and costs {plan['cost']:,.2f} with fees."
    )


def _describe_aim(plan: Results) -> list[str]:
    request, simulation = plan["request"], plan["simulation"]
    return [
        f"To find {name_aim(plan['aim']['top'])} of {request['systems']} systems, each with a preference of "
        f"{100 * request['preference']:g}% over the next, {counted(plan['sentences'], 'sentence')} give "
        f"{percent(plan['power'], 0)}% power. Budget for {counted(plan['judgements'], 'judgement')}.",
        _describe_cost(plan),
        f"Of {whole(simulation['runs'])} simulated studies, half took at most "
        f"{counted(plan['aim']['median_judgements'], 'judgement')}, and {100 * request['power']:g}% kept "
        f"within the budget. The power's standard error is {percent(simulation['standard_error'])}.",
    ]


def plan_table(plan: Results) -> ReportTable:
    columns = [
        figures("Judgements a pair", "judgements_per_pair", whole),
        figures("Sentences", "sentences", whole),
        figures("Judgements", "judgements", whole),
        figures("Gold and quiz", "gold_and_quiz", whole),
        figures("Recruits", "judges_to_recruit", whole),
        figures("Hours", "hours", lambda hours: decimal(hours, 1)),
        figures("Cost", "cost", "{:,.2f}".format),
    ]
    caption = "The first row is the plan."
    if plan["alternatives"]:
        caption += " The others reach the same power by the formula alone."
    chosen = {**plan, "judgements_per_pair": plan["request"]["judgements_per_pair"]}
    return tabulate("sizes", "Size and cost", caption, columns, [chosen, *plan["alternatives"]])


def render_plan(plan: Results) -> str:
    notes = "\n".join(wrap(note, bullet="- ") for note in plan["notes"])
    return "\n\n".join(filter(None, [*map(wrap, describe_plan(plan)), lay_out(plan_table(plan)), notes]))
