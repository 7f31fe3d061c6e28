"""A configuration in plain words."""

from evaluation.config.study import DEFAULT_ORDER, StudyConfig, SystemConfig, Texts


def describe_design(config: StudyConfig) -> dict[str, str]:
    """Describe each choice that shapes the results, under its heading."""
    question = config.question.preference
    asked = [question.text, "Ties are allowed." if question.ties else "Judges must choose one."]
    design = {
        "Systems": "\n".join(f"{system.name}: {describe_system(system)}" for system in config.systems),
        "Question": " ".join(filter(None, [*asked, "The source is shown." * config.question.show_source])),
        "Pairs": _describe_pairs(config),
        "Sentences": _describe_sample(config),
        "Expected order": " < ".join(config.expected_order) or "None, so the tests are two-sided.",
    }
    if config.stopping.enabled:
        design["Stopping"] = f"A pair stops once it is settled at the {config.stopping.alpha:g} level."
    return design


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
    if system.chop:
        parts.append(f"chopped to {system.chop} words")
    long = [system.long_solver, system.long_lm, system.long_order and f"{system.long_order}-grams"]
    return "; ".join(parts + [f"{each} for long pieces" for each in long if each])


def _describe_pairs(config: StudyConfig) -> str:
    if config.pairs:
        pairs = "; ".join(f"{a} against {b}" for a, b in config.system_pairs())
    else:
        pairs = f"Each system against {config.baseline}" if config.baseline else "Every pair of systems"
    count = config.judgements_per_pair
    identical = "skipped" if config.identical == "skip" else "shown"
    return f"{pairs}, judged {'once' if count == 1 else f'{count} times'}. Identical outputs are {identical}."


def _describe_sample(config: StudyConfig) -> str:
    options = config.sentences
    least, most = options.min_words, options.max_words
    length = f" of {least or 1} to {most} words" if most else f" of {least} words or more" if least else ""
    if options.sample:
        return f"A random sample of up to {options.sample:,}{length}, with seed {config.seed}."
    return f"All{length}."
