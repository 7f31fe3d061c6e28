"""A study's methods paragraph. It states only what the study's own records show."""

import math
from collections.abc import Iterator

from django.db.models import Max, Min, OuterRef, Q, Subquery, Sum

from evaluation.config.study import StudyConfig, parse_config
from evaluation.judging.observations import analysed_as
from evaluation.judging.rules import Rules, asked_in
from evaluation.judging.status import was_cleaned
from evaluation.judging.wording import catalogue_of
from evaluation.models import Judge, Judgement, Output, Study, System
from evaluation.reports.disclosure import BY_ADMIN
from evaluation.reports.instruments import describe_task, screen_noun
from regen_core.english import plural
from regen_core.questions import Questionnaire
from regen_core.report.prose.methods import describe_analysis
from regen_core.report.prose.wording import Results, counted, listed, whole

RECRUITING = {
    "open": "through an open link",
    "invitation": "by personal invitation",
    "prolific": "through Prolific",
}
UNFINISHED = {
    "running": "When this was written the study was still running",
    "paused": "When this was written the study was paused",
    "closed_early": "The study was closed early",
}
#: What became of a judge whose answers do not count, or did not for a time. The first that fits is told.
FATES = {
    "had their answers excluded by hand": Q(excluded_reason__startswith=BY_ADMIN),
    "failed the quiz": Q(excluded_reason="failed the quiz"),
    "failed the gold checks": ~Q(excluded_reason=""),
    "did not consent": Q(ending=Judge.Ending.NO_CONSENT),
    "did not meet the intake criteria": Q(ending=Judge.Ending.SCREENED_OUT),
    "had an exclusion reversed by hand": Q(reinstated=True),
    "had not completed screening": Q(qualified=False),
}


def describe_methods(study: Study, results: Results) -> str:
    """Return the paragraph. It is empty before launch, when nothing is fixed yet."""
    if not study.launched_at:
        return ""
    config, rules = parse_config(study.config), Rules.of(study)
    asked, several = rules.questionnaire, len(config.systems) > 1
    scope = _describe_scope(study, asked)
    several = bool(config.systems) if asked.orders_words else several
    if not is_answered(study):
        plan = f"The study was set up to {'compare' if several else 'evaluate'} {scope}. It holds no answers."
        return f"{plan} {describe_status(study, results)}"
    sentences = [
        "These judgements were simulated by scripts; no people took part." if study.simulated else "",
        f"We {'compared' if several else 'evaluated'} {scope}.",
        describe_sampling(study, config),
        _describe_proofs(study),
        describe_task(asked, catalogue_of(study)),
        _describe_quota(study, config, rules),
        describe_recruiting(study, rules),
        describe_screening(study, rules),
        *_describe_changes(study, screen_noun(asked)),
        describe_status(study, results),
        describe_analysis(results),
    ]
    return " ".join(filter(None, sentences))


def is_answered(study: Study) -> bool:
    return Judgement.objects.of(study).exists()


def describe_status(study: Study, results: Results) -> str:
    """Say how far the study is from its planned size, in screens. Return "" if it has all its judgements."""
    if not (opening := UNFINISHED.get(results["status"])) and not was_cleaned(study):
        return ""
    if results["aim"]:  # Such a study has no planned size.
        return f"{opening}." if opening else "We removed judges after the study had closed."
    asked, given = asked_in(study), Judgement.objects.of(study).counted()
    # A settled pair wants no more than it has.
    settled = study.lineups.exclude(settled_at=None)
    wanted = study.tasks.filter(active=True).aggregate(seats=Sum("quota", default=0))["seats"]
    wanted += given.filter(assignment__task__lineup__in=settled).count() if settled else 0
    plain = asked.size == 2 and list(map(analysed_as, asked.questions)) == ["preference"]
    done, noun = (results["judgements"], "judgement") if plain else (given.count(), "screen")
    if opening:
        return f"{opening}, with {whole(done)} of its {counted(wanted, f'planned {noun}')}."
    return (
        f"The study had all its planned {noun}s when it closed. We removed judges afterwards, which "
        f"left {whole(done)} of {whole(wanted)}."
    ) * (done < wanted)


def _describe_scope(study: Study, asked: Questionnaire) -> str:
    names = list(study.systems.filter(status=System.Status.COMPARED).values_list("name", flat=True))
    scope = f"{counted(len(names), 'system')} ({listed(names, most=12)})"
    if asked.orders_words:
        who = "scripted judges" if study.simulated else "people"
        scope = f"{who}{f' with {scope}' * bool(names)} at ordering words,"
    if asked.size == 2 and (pairs := study.lineups.count()) < (possible := math.comb(len(names), 2)):
        scope += f", in {whole(pairs)} of their {whole(possible)} pairs,"
    return f"{scope} on {counted(study.items.filter(sampled=True).count(), asked.item_noun)}"


def _describe_proofs(study: Study) -> str:
    outputs = Output.objects.filter(system__study=study, system__status=System.Status.COMPARED)
    searched = outputs.filter(item__sampled=True, details__has_key="optimal")
    if not (total := searched.count()):
        return ""
    proved = searched.filter(details__optimal=True).count()
    return (
        f"Of the {counted(total, 'output')} made by ordering a bag of words, {whole(proved)} "
        f"{'was' if proved == 1 else 'were'} proved most probable under their language model."
    )


def describe_sampling(study: Study, config: StudyConfig) -> str:
    """Say how the items were chosen. Return "" if all were used."""
    options, clauses, noun = config.sentences, [], asked_in(study).item_noun
    taken = study.items.filter(sampled=True).count() + len(options.leave_out)
    if options.sample and options.sample <= taken and options.sample < study.items.count():
        clauses.append(f"were drawn at random (seed {config.seed})")
    if options.min_words and options.max_words:
        clauses.append(f"had {options.min_words} to {options.max_words} words")
    elif options.min_words or options.max_words:
        bound = "at least" if options.min_words else "at most"
        clauses.append(f"had {bound} {counted(options.min_words or options.max_words or 0, 'word')}")
    text = f"The {plural(noun)} {listed(clauses)}." if clauses else ""
    if options.leave_out:
        text += f" We ruled out {counted(len(set(options.leave_out)), f'particular {noun}')}."
    if 0 < (config.items_for_people or 0) < (sampled := taken - len(options.leave_out)):
        text += f" People were given a random {whole(config.items_for_people)} of the {whole(sampled)}."
    return text.strip()


def _describe_quota(study: Study, config: StudyConfig, rules: Rules) -> str:
    asked, quota = rules.questionnaire, config.judgements_per_pair
    noun, judges = screen_noun(asked), f"by {whole(quota)} different judges" if quota > 1 else "once"
    done = "ordered" if asked.orders_words else "judged"
    text = f"Each {noun} {'that was chosen ' * rules.stopping.has_aim}was to be {done} {judges}"
    if rules.panel and not study.simulated:
        text += (
            f". A fixed panel of {whole(rules.panel)} was given every {noun}, and could revise its answers"
        )
    elif rules.pairs_per_judge != "all":
        text += f", and a judge was given at most {counted(rules.pairs_per_judge, noun)}"
    if 2 < asked.size < len(config.systems):
        text += f". The systems that shared a screen changed from {asked.item_noun} to {asked.item_noun}"
    if asked.size > 1 and not config.skips_identical:
        return f"{text}. Identical outputs were shown like any others."
    if identical := study.lineups.aggregate(count=Sum("identical"))["count"]:
        return f"{text}. We did not show {counted(identical, noun)} whose outputs were identical."
    return f"{text}."


def _describe_changes(study: Study, noun: str) -> Iterator[str]:
    """Tell of what was decided after launch, since the results so far could have led to it."""
    changes = []
    if study.events.filter(action="judgements added").exists():
        changes.append(f"raised the number of judgements for each {noun}")
    added = study.events.filter(action="system added").values("detail")
    if names := [
        system.name for system in study.systems.filter(name__in=added, status=System.Status.COMPARED)
    ]:
        changes.append(f"added {listed(names)}")
    if study.events.filter(action="cap raised").exists():
        changes.append(f"raised the number of {noun}s that a judge could answer")
    if changes:
        yield f"After launch we {listed(changes)}."
    withdrawn = System.with_withdrawn.filter(study=study, status=System.Status.WITHDRAWN)
    if names := [f"“{system.name}”" for system in withdrawn]:
        yield (
            f"We added and later withdrew {counted(len(names), 'further system')}, called {listed(names)} in "
            "the data, whose answers are not analysed."
        )


def describe_recruiting(study: Study, rules: Rules) -> str:
    """Say how and when judges took part. Return "" if no person has answered."""
    # Only a panel can go back to an old screen. Others' first and last answers are found from an index.
    order = "answered_at" if rules.panel else "assignment__number"
    own = Judgement.objects.filter(assignment__judge=OuterRef("pk")).order_by(order).values("answered_at")
    dates = study.judges.aggregate(first=Min(Subquery(own[:1])), last=Max(Subquery(own.reverse()[:1])))
    if study.simulated or not dates["first"]:
        return ""
    first, last = (f"{day.day} {day:%B %Y}" for day in (dates["first"], dates["last"]))
    started = study.judges.filter(started_at__isnull=False)
    invited = started.exclude(external_id="").exclude(entry__has_key="PROLIFIC_PID").count()
    modes = [rules.recruiting.mode] * (invited < started.count()) + ["invitation"] * (invited > 0)
    text = f"Judges took part {listed([RECRUITING[mode] for mode in dict.fromkeys(modes)], last='or')}, "
    text += f"on {first}." if first == last else f"from {first} to {last}."
    if rules.recruiting.exclude_writers_of:
        text += " Those known to have ordered words in the earlier study were kept out."
    if rules.screening.consent:
        text += " They had to give their consent first."
    for question in rules.screening.intake:
        if question.accept:
            accepted = listed([f"“{answer}”" for answer in question.accept], last="or")
            text += f" They had to answer {accepted} to “{question.text}”"
            text += "" if question.text.endswith(("?", ".")) else "."
    return text


def describe_screening(study: Study, rules: Rules) -> str:
    judges = study.judges.filter(started_at__isnull=False)
    text, started, fates = _describe_checks(rules), judges.count(), []
    if rules.questionnaire.orders_words and study.gold.filter(automatic=True).exists():
        text += (
            " Automatic gold was a short sentence from outside the sample, and any order was right that kept "
            "a quarter of its pairs of neighbouring words, and two at least."
        )
    if not judges.exclude(excluded_reason="").exists():
        fates.append("none was excluded")
    for fate, condition in FATES.items():
        if count := judges.filter(condition).count():
            fates.append(f"{whole(count)} {fate}")
            judges = judges.exclude(condition)
    if started:
        text += f" Of {counted(started, 'judge')} who started, {listed(fates)}."
    if erased := study.events.filter(action="erased a judge").count():
        text += f" We erased the records of {counted(erased, 'other judge' if started else 'judge')}."
    return text


def _describe_checks(rules: Rules) -> str:
    if not rules.screened:
        return "There was no quiz and there were no gold questions."
    parts = []
    if rules.quiz:
        quiz = counted(rules.quiz, "quiz question")
        tries = f", with {rules.quiz_tries} tries at each" * (rules.quiz_tries > 1)
        parts.append(
            f"To qualify, a judge had to get {rules.quiz_pass} of {quiz} right{tries}."
            if rules.quiz_pass
            else f"Judges began with {quiz}, which had no pass mark."
        )
    if rules.gold_to_count:
        parts.append(f"A judge counted only after {counted(rules.gold_to_count, 'right answer')} to gold.")
    if rules.gold_planned:
        gold, limit = counted(rules.gold_planned, "unmarked gold question"), rules.describe_limit()
        fate = f"a judge who missed {limit} was excluded" if limit else "no number of misses excluded a judge"
        parts.append(f"A full session held {gold} with a known answer, and {fate}.")
    if rules.gold_extra:
        parts.append(f"A judge whose misses left doubt was given up to {rules.gold_extra} more at the end.")
    return " ".join(parts)
