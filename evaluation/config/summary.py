"""A configuration in plain words."""

from evaluation.config.study import StudyConfig
from evaluation.config.systems import DEFAULT_ORDER, SystemConfig, Texts
from regen_core.english import name_aim, plural
from regen_core.questions import Question, Questionnaire
from regen_core.questions.label import Label
from regen_core.questions.preference import Preference
from regen_core.questions.ranking import Ranking
from regen_core.questions.rating import Rating
from regen_core.questions.spans import Spans
from regen_core.questions.text import Text
from regen_core.questions.word_order import WordOrder


def words_of(asked: Questionnaire) -> dict[str, str]:
    """Return the study's own words for an item, an original text and a screen, as in item, items, Items."""
    nouns = {
        "item": asked.item_noun,
        "text": "sentence" if asked.item_noun == "sentence" else "text",
        "screen": "pair" if asked.size == 2 else "screen",
    }
    words = nouns | {f"{key}s": plural(noun) for key, noun in nouns.items()}
    return words | {key.capitalize(): word[0].upper() + word[1:] for key, word in words.items()}


def describe_design(config: StudyConfig) -> list[tuple[str, str]]:
    """Describe each choice that shapes the results, under its heading."""
    asked, words = config.questionnaire, words_of(config.questionnaire)
    design = [
        ("Systems", "\n".join(f"{system.name}: {describe_system(system)}" for system in config.systems)),
        ("Questions" if asked.questions[1:] else "Question", _describe_questions(asked)),
        (words["Screens"], _describe_screens(config)),
        (words["Items"], _describe_sample(config)),
    ]
    if asked.orders_words and not config.systems:
        design[0] = ("Systems", "None, so people are scored by themselves.")
    if config.expected_order or isinstance(asked.primary, Preference):
        design.append(
            ("Expected order", " < ".join(config.expected_order) or "None, so the tests are two-sided.")
        )
    if people := config.items_for_people:
        design.append(("People's share", f"People judge up to {people:,} {words['items']}, drawn at random."))
    if config.model_judges:
        design.append(("Model judges", ", ".join(judge.name for judge in config.model_judges)))
    if earlier := config.recruiting.exclude_writers_of:
        design.append(("Kept out", f"Whoever ordered words in {', '.join(earlier)}."))
    if config.panel:
        design.append(("Panel", f"{len(config.panel)} named, who each judge everything."))
    if config.stopping.has_aim:
        aim = f"Pairs are chosen to find {name_aim(config.stopping.sought)} of the systems"
        design.append(("Stopping", f"{aim}, until that is settled at the {config.stopping.alpha:g} level."))
    elif config.stopping.enabled:
        design.append(
            ("Stopping", f"A pair stops once it is settled at the {config.stopping.alpha:g} level.")
        )
    return design


def _describe_questions(asked: Questionnaire) -> str:
    lines = [f"{question.text} {_describe_answers(question)}" for question in asked.questions]
    if lines[1:]:
        names = [f"{each.key}{' (primary)' * (each is asked.primary)}" for each in asked.questions]
        lines = [f"{name}: {line}" for name, line in zip(names, lines, strict=True)]
    return "\n".join(lines)


def _describe_answers(question: Question) -> str:
    match question:
        case Preference():
            sides = len([value for value in question.options if value != "both_bad"])
            graded = f"Graded on {sides} points. " if question.grades else ""
            ties = (
                "Ties are allowed."
                if question.ties
                else "No ties."
                if question.both_bad
                else "Judges must choose one."
            )
            return graded + ties + " “Both are bad” is offered." * question.both_bad
        case Rating(scale=(low, high)):
            ends = f" ({question.labels[0]} to {question.labels[-1]})" if question.labels else ""
            lower = "; lower is better" * question.lower_is_better
            return f"{'A slider' if question.is_slider else 'Rated'} from {low} to {high}{ends}{lower}."
        case Ranking(best_worst=True):
            return "Judges pick the best and the worst."
        case Ranking():
            return f"Ranked, {'with' if question.ties else 'without'} ties."
        case Label():
            return f"{'Any' if question.several else 'One'} of: {'; '.join(question.options)}."
        case Spans():
            kinds = f", in {len(question.categories)} categories" * bool(question.categories)
            return f"Judges mark minor and major errors{' and omissions' * question.omissions}{kinds}."
        case WordOrder():
            return f"Judges arrange shuffled tiles, {'with' if question.capitals else 'without'} capitals."
        case Text(post_edit=True):
            return "Judges edit each output."
        case Text():
            return f"In the judge's own words; {'required' if question.required else 'optional'}."
    return f"Answered as {question.kind.replace('_', ' ')}."


def describe_texts(where: Texts) -> str:
    rows = where.system_value or getattr(where, "name", None) if where.system_column else None
    parts = [where.file, where.column and f"column {where.column}", rows and f"rows of {rows}"]
    return ", ".join(filter(None, parts))


def describe_system(system: SystemConfig) -> str:
    if system.file:
        return describe_texts(system)
    if system.original:
        return "The original sentences"
    if system.treebank:
        return f"Tree realisation: the {system.model or 'best'} model, trained on {system.treebank}"
    model = system.lm or f"a {system.order or DEFAULT_ORDER}-gram model of {', '.join(system.corpus or [])}"
    parts = [f"Word ordering with {model}", f"{system.solver or 'exact'} solver"]
    if system.neural:
        parts.append(f"searched further with the neural model {system.neural}")
    if system.chop:
        parts.append(f"chopped to {system.chop} words")
    long = [system.long_solver, system.long_lm, system.long_order and f"{system.long_order}-grams"]
    return "; ".join(parts + [f"{each} for long pieces" for each in long if each])


def _describe_screens(config: StudyConfig) -> str:
    asked, count = config.questionnaire, config.judgements_per_pair
    times = {1: "once", 2: "twice"}.get(count, f"{count} times")
    parts = [f"{_describe_lineups(config)}, {'ordered' if asked.orders_words else 'judged'} {times}."]
    if asked.size > 1:
        parts.append(f"Identical outputs are {'skipped' if config.skips_identical else 'shown'}.")
    return " ".join(parts + ["The source is shown."] * asked.display.show_source)


def _describe_lineups(config: StudyConfig) -> str:
    size, systems = config.questionnaire.size, len(config.systems)
    if size < 2:
        return "Each output by itself" if size else "Each bag of words by itself"
    if size > 2 and size >= systems:
        return f"All {size} outputs side by side"
    if size > 2:
        share = f"{config.screens_per_item} screens for each {config.questionnaire.item_noun}"
        return f"{size} of the {systems} systems at a time, on {share}"
    if config.pairs:
        return "; ".join(f"{a} against {b}" for a, b in config.system_pairs())
    return f"Each system against {config.baseline}" if config.baseline else "Every pair of systems"


def _describe_sample(config: StudyConfig) -> str:
    options = config.sentences
    least, most = options.min_words, options.max_words
    length = f" of {least or 1} to {most} words" if most else f" of {least} words or more" if least else ""
    if options.sample:
        return f"A random sample of up to {options.sample:,}{length}, with seed {config.seed}."
    return f"All{length}."
