"""A study's methods paragraph. It states only what the study's own records show."""

from collections.abc import Iterator

from django.db.models import Max, Min

from evaluation.judging.rules import Rules
from evaluation.models import Judge, Output, Study
from evaluation.studies.config import StudyConfig, parse_config
from regen_core.report.methods import describe_analysis
from regen_core.report.wording import Results, counted, listed, whole

RECRUITING = {
    "open": "Judges took part through an open link",
    "invitation": "Judges took part by personal invitation",
    "prolific": "Judges were recruited on Prolific",
}
STATUS = {
    "running": "The study was still running when this was written.",
    "closed_early": "The study was closed before it reached its planned size.",
}


def describe_methods(study: Study, results: Results) -> str:
    """Empty before launch, when nothing is fixed yet."""
    if not study.launched_at:
        return ""
    config, rules = parse_config(study.config), Rules.of(study)
    sentences = [
        "These judgements were simulated by scripts; no people took part." if study.simulated else "",
        *_describe_materials(study, config, results),
        describe_task(rules),
        _describe_quota(config, results),
        describe_recruiting(study, rules),
        describe_screening(study, rules),
        "The study was extended after launch." if study.extended else "",
        STATUS.get(results["status"], ""),
        describe_analysis(results),
    ]
    return " ".join(filter(None, sentences))


def _describe_materials(study: Study, config: StudyConfig, results: Results) -> Iterator[str]:
    names = [system["name"] for system in results["systems"]]
    sample = counted(study.items.filter(sampled=True).count(), "sentence")
    yield f"We compared {whole(len(names))} systems ({listed(names, most=12)}) on {sample}."
    yield describe_sampling(config)
    searched = Output.objects.filter(system__study=study, item__sampled=True, details__has_key="optimal")
    if total := searched.count():
        yield (
            f"Of the {counted(total, 'output')} made by ordering a bag of words, "
            f"{whole(searched.filter(details__optimal=True).count())} were proved most probable under their "
            "language model."
        )


def describe_sampling(config: StudyConfig) -> str:
    options, clauses = config.sentences, []
    if options.sample:
        clauses.append(f"were drawn at random (seed {config.seed})")
    if options.min_words and options.max_words:
        clauses.append(f"had {options.min_words} to {options.max_words} words")
    elif options.min_words or options.max_words:
        bound = "at least" if options.min_words else "at most"
        clauses.append(f"had {bound} {options.min_words or options.max_words} words")
    text = f"The sentences {listed(clauses)}." if clauses else ""
    if options.leave_out:
        text += f" We then left out {whole(len(options.leave_out))}."
    return text.strip()


def describe_task(rules: Rules) -> str:
    question = rules.question
    shown = "two outputs for the same sentence" + ", and its source," * question.show_source
    marked = " The words in which they differed were marked." * question.mark_differences
    return (
        f"Judges saw {shown} without system names, with the screen order balanced, and were asked: "
        f"“{question.text}”{marked} They answered {listed(quoted_answers(rules), last='or')}."
    )


def quoted_answers(rules: Rules) -> list[str]:
    question = rules.question
    return [f"“{answer}”" for answer in [question.first, question.second, *[question.tie] * question.ties]]


def _describe_quota(config: StudyConfig, results: Results) -> str:
    quota = config.judgements_per_pair
    text = (
        f"Each comparison was to be judged by {whole(quota)} different judges"
        if quota > 1
        else "Each comparison was to be judged once"
    )
    text += f", and a judge was given at most {counted(config.pairs_per_judge, 'comparison')}."
    if config.identical == "show":
        return f"{text} Identical outputs were shown like any others."
    if identical := sum(pair["identical"] for pair in results["pairs"]):
        return f"{text} We did not show {counted(identical, 'comparison')} whose outputs were identical."
    return text


def describe_recruiting(study: Study, rules: Rules) -> str:
    dates = study.judges.aggregate(first=Min("started_at"), last=Max("last_seen_at"))
    if study.simulated or not dates["first"]:
        return ""
    first, last = (f"{day.day} {day:%B %Y}" for day in (dates["first"], dates["last"] or dates["first"]))
    text = f"{RECRUITING[rules.recruiting.mode]}, " + (
        f"on {first}." if first == last else f"from {first} to {last}."
    )
    if rules.screening.consent:
        text += " They gave their consent first."
    for question in rules.screening.intake:
        if question.accept:
            accepted = listed([f"“{answer}”" for answer in question.accept], last="or")
            text += f" They had to answer {accepted} to “{question.text}”"
            text += "" if question.text.endswith(("?", ".")) else "."
    return text


def describe_screening(study: Study, rules: Rules) -> str:
    judges = study.judges.filter(started_at__isnull=False)
    excluded = judges.exclude(excluded_reason="")
    by_hand = excluded.filter(excluded_reason__startswith="excluded by an admin")
    failed = excluded.exclude(pk__in=by_hand)
    outcomes = [
        (judges.filter(ending=Judge.Ending.SCREENED_OUT), "did not meet the intake criteria"),
        (failed.filter(ending=Judge.Ending.FAILED_QUIZ), "failed the quiz"),
        (failed.exclude(ending=Judge.Ending.FAILED_QUIZ), "failed the gold checks"),
        (by_hand, "had their answers excluded by hand"),
        (judges.filter(vouched=True, excluded_reason=""), "had an exclusion reversed by hand"),
    ]
    fates = [f"{whole(count)} {fate}" for group, fate in outcomes if (count := group.count())]
    text = _describe_checks(rules)
    if started := judges.count():
        text += f" Of {counted(started, 'judge')} who started, {listed(fates) or 'none was excluded'}."
    return text


def _describe_checks(rules: Rules) -> str:
    if not rules.screened:
        return "There was no quiz and there were no gold questions."
    parts = []
    if rules.quiz:
        parts.append(
            f"To qualify, a judge had to get {rules.quiz_pass} of {rules.quiz} quiz questions right."
        )
    if rules.gold_to_count:
        parts.append(f"A judge counted only after {counted(rules.gold_to_count, 'right answer')} to gold.")
    if rules.gold_planned:
        parts.append(
            f"A full session held {counted(rules.gold_planned, 'unmarked gold question')} with a known "
            f"answer, and a judge who missed more than {rules.misses_allowed(rules.gold_planned)}"
            + ", or too many early on," * (rules.misses_allowed(1) < rules.misses_allowed(rules.gold_planned))
            + " was excluded."
        )
    return " ".join(parts)
