"""Whether simple rules on the two texts can tell automatic gold from regular pairs, on real outputs.

REGEN_TEST_DATA=... python -m benchmarks.gold [--outputs N] [STUDY...]
"""

import json
import os
import re
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import combinations, takewhile
from operator import eq
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import click
import django
import numpy as np

from benchmarks.sites import Site
from regen_core.lm import LanguageModel, load_model
from regen_core.text.scripts import UNSPACED

Screen = tuple[str, ...]
Files = dict[str, list[str]]
LAUNCHES = 10
WMT = {"de-en": "wmt22-de-en", "en-he": "wmt23-en-he", "en-zh": "wmt23-en-zh"}
STUDIES = (*WMT, "de-en-tokenised", "answers", "ordering")


def words(text: str) -> list[str]:
    return re.findall(rf"(?=\w)[{UNSPACED}]|[^\W{UNSPACED}]+", text.lower())


def shared(cut: Callable[[str], Any], size: int = 1) -> Callable[[str, str], float]:
    def grams(text: str) -> set[Any]:
        parts = cut(text)
        return {tuple(parts[at : at + size]) for at in range(len(parts) - size + 1)}

    return lambda a, b: len(grams(a) & grams(b)) / (len(grams(a) | grams(b)) or 1)


def gap(count: Callable[[str], int]) -> Callable[[str, str], float]:
    return lambda a, b: abs(count(a) - count(b))


def found(pattern: str) -> Callable[[str], int]:
    return lambda text: len(re.findall(pattern, text))


def marks(text: str) -> list[str]:
    return [each for each in text if unicodedata.category(each)[0] in "PS"]


# Written apart from the measures by which gold is chosen, and with several that those lack.
RULES: dict[str, dict[str, Callable[[str, str], float]]] = {
    "Same words": {
        "same words": lambda a, b: sorted(words(a)) == sorted(words(b)),
        "same between spaces": lambda a, b: sorted(a.split()) == sorted(b.split()),
        "same text": lambda a, b: a == b,
    },
    "Length": {
        "gap in characters": gap(len),
        "gap in words": gap(lambda text: len(words(text))),
        "length": lambda a, b: len(a + b),
    },
    "Overlap": {"shared words": shared(words), "shared characters": shared(list)},
    "Order": {
        "shared word pairs": shared(words, 2),
        "shared character 4-grams": shared(list, 4),
        "diff": lambda a, b: SequenceMatcher(None, words(a), words(b), autojunk=False).ratio(),
        "common start": lambda a, b: sum(takewhile(bool, map(eq, a, b))),
        "common end": lambda a, b: sum(takewhile(bool, map(eq, a[::-1], b[::-1]))),
        "words less word pairs": lambda a, b: shared(words)(a, b) - shared(words, 2)(a, b),
    },
    "Case": {
        "gap in capitals": gap(lambda text: sum(map(str.isupper, text))),
        "small first letter": lambda a, b: a[:1].islower() + b[:1].islower(),
        "inner capitals": lambda a, b: found(r"[a-z] [A-Z]")(f"{a}\n{b}"),
    },
    "Spacing": {
        "gap in spaces": gap(found(" ")),
        "space before a mark": lambda a, b: found(r" [^\w\s]( |$)")(f"{a} {b}"),
        "gap in those": gap(found(r" [^\w\s]( |$)")),
    },
    "Punctuation": {
        "same marks": lambda a, b: marks(a) == marks(b),
        "gap in marks": gap(lambda text: len(marks(text))),
        "same last character": lambda a, b: a[-1:] == b[-1:],
    },
}


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n")


def set_up(name: str, data: Path) -> tuple[dict[str, Any], Files]:
    """Return a study's configuration and files."""
    if name == "ordering":
        corpus = str(data / "corpus/small.tok.gz")
        systems = [{"name": f"{order}g", "corpus": corpus, "order": order} for order in (2, 3, 4)]
        sentences = {"file": "ref.txt", "sample": 100, "min_words": 5, "max_words": 15}
        return {"systems": systems, "sentences": sentences}, {"ref.txt": lines(data / "news/ntrex.txt")}
    if name == "answers":
        # These have no reference, so one model's answer stands in for it.
        rows = [json.loads(line) for line in lines(data / "outputs/llm-answers.jsonl")]
        table = [json.dumps({"x": row["result_x"], "y": row["result_y"]}) for row in rows]
        columns = [{"name": each, "file": "t.jsonl", "column": each} for each in "xy"]
        return {"systems": columns, "sentences": {"file": "t.jsonl", "column": "x"}}, {"t.jsonl": table}
    folder = data / "outputs" / WMT[name[:5]]
    files = {f"{path.name}.txt": lines(path) for path in sorted(folder.glob("hyp.*"))}
    if name.endswith("tokenised"):
        files = {
            file: [" ".join(re.findall(r"\w+|\S", t.lower())) for t in texts] for file, texts in files.items()
        }
    config = {
        "systems": [{"name": file, "file": file} for file in files],
        "sentences": {"file": "ref.txt", "sample": 150},
    }
    return config, files | {"ref.txt": lines(next(folder.glob("ref.*")))}


def pairs_of(slug: str) -> tuple[list[Screen], list[Screen], float]:
    """Return the gold of several launches, the regular screens, and one launch's processor seconds."""
    from evaluation.config.study import parse_config
    from evaluation.judging.queries import contents_of
    from evaluation.judging.screening.gold import make_gold
    from evaluation.models import Assignment, Study
    from evaluation.studies.inputs.spare import spare_outputs

    study = Study.objects.get(slug=slug)
    config = parse_config(study.config)
    gold, spare, start = [], spare_outputs(study, config), time.process_time()
    for launch in range(LAUNCHES):
        study.simulated, config = True, config.model_copy(update={"seed": launch})
        gold += [tuple(each.contents) for each in make_gold(study, config, [], spare)]
    seconds = (time.process_time() - start) / LAUNCHES
    return gold, [tuple(contents_of(Assignment(task=task))[0]) for task in study.tasks.all()], seconds


def splits(rules: list[Callable[[str, str], float]], screens: list[Screen]) -> Iterator[Any]:
    """Yield which screens each rule picks, at each of its thresholds and in both directions.

    A rule sees a screen's lowest and highest pair, or a lone text against an empty one.
    """
    for rule in rules:
        scores = [
            [rule(*pair) for pair in list(combinations(each, 2)) or [(each[0], "")]] for each in screens
        ]
        for values in (np.min(scores, axis=1).astype(float), np.max(scores, axis=1).astype(float)):
            for threshold in np.unique(np.quantile(values, np.linspace(0, 1, 41), method="lower")):
                yield from (values <= threshold, values > threshold)


def accuracies(gold: list[Screen], regular: list[Screen]) -> dict[str, float]:
    """Return the balanced accuracy of the best rule of each family, and of the best two together."""
    weights = np.array([1 / len(gold)] * len(gold) + [-1 / len(regular)] * len(regular))
    picks = {
        name: np.array(list(splits(list(rules.values()), gold + regular))) for name, rules in RULES.items()
    }
    best = {name: (picked @ weights).max() for name, picked in picks.items()}
    both = max(((a * weights) @ b.T).max() for a, b in combinations(picks.values(), 2))
    return {name: (1 + lead) / 2 for name, lead in (best | {"Any two": both}).items()}


def preferred(model: LanguageModel, gold: list[Screen]) -> float:
    """Return the share of gold whose right answer gains more from its order, so that rare words cancel."""
    random = Random(0)

    def fluency(text: str) -> float:
        tokens = model.tokenise(text)
        shuffled = fmean(model.score(random.sample(tokens, len(tokens))) for _ in range(10))
        return (model.score(tokens) - shuffled) / len(tokens)

    return sum(fluency(a) > fluency(b) for a, b, *_ in gold) / len(gold)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(STUDIES))
@click.option("--folder", type=Path, help="Keep the site here, and reuse its studies.")
@click.option("--outputs", default=2, help="On a screen: 1 is rated, and 3 or more are ranked.")
def main(names: tuple[str, ...], folder: Path | None, outputs: int) -> None:
    data = Path(os.environ["REGEN_TEST_DATA"])
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(folder or Path(scratch))
        if not (arpa := site.folder / "small4.arpa").exists():
            site.run("lm", "train", data / "corpus/small.tok.gz", "--order", 4, "--tokenised", "-o", arpa)
        model, made = load_model(arpa), site.run("study", "list", "--json")
        os.environ.update(
            {"DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "evaluation.site.settings"} | site.env
        )
        django.setup()
        click.echo(" | ".join(["| Study", *RULES, "Any two", "4-gram agrees", "Seconds |"]))
        for name in names or STUDIES:
            if json.dumps(slug := f"{name}-{outputs}") not in made:
                config, files = set_up(name, data)
                kind = {1: "rating", 2: "preference"}.get(outputs, "ranking")
                config |= {
                    "questions": [{"key": "q", "kind": kind, "text": "Well?"}],
                    "display": {"outputs": outputs},
                }
                site.create({"slug": slug, **config}, files)
            gold, regular, seconds = pairs_of(slug)
            cells = [f"{each:.0%}" for each in accuracies(gold, regular).values()]
            fair = "" if name in ("en-he", "en-zh") or outputs == 1 else f"{preferred(model, gold):.1%}"
            click.echo(" | ".join([f"| {name}", *cells, fair, f"{seconds:.1f} |"]))


if __name__ == "__main__":
    main()
