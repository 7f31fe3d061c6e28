"""The tables that `regen experiment` prints, from its JSON document."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from regen_core.ordering.systems import LONG_WORDS
from regen_core.text.chop import MAX_PIECE, SHORT_PIECE

Report = Mapping[str, Any]


def format_paper(reports: Sequence[Report]) -> Iterator[str]:
    width = max(8, *(len(Path(report["file"]).name) + 2 for report in reports))
    yield "BLEU (as the paper's Table 3)\n"
    names = "".join(f"{Path(report['file']).name:>{width}}" for report in reports)
    yield f"{'LM':<10}{'Solver':<18}{names}{'Pieces proved':>20}{'Seconds':>10}"
    for row in zip(*(report["systems"] for report in reports), strict=True):
        scores = "".join(f"{cell['bleu']:>{width}.1f}" for cell in row)
        proved = f"{sum(c['proved'] for c in row):,} of {sum(c['pieces'] - c['kept'] for c in row):,}"
        seconds = sum(cell["seconds"] for cell in row)
        yield f"{row[0]['name']:<10}{row[0]['solver']:<18}{scores}{proved:>20}{seconds:>10.1f}"
    yield ""
    for report in reports:
        yield from _format_notes(report)
    for report in reports:
        yield f"\nBLEU differences on {report['file']}"
        yield from _format_differences(report["differences"])
    for report in filter(lambda report: report["examples"], reports):
        yield f"\nExamples from {report['file']}, with sentence BLEU (as the paper's Figure 3)"
        for example in report["examples"]:
            yield f"\n{'Line ' + str(example['line']):<17}{example['reference']}"
            yield from (f"{o['system']:<10}{o['bleu']:>5.1f}  {o['text']}" for o in example["outputs"])


def _format_notes(report: Report) -> Iterator[str]:
    first = report["systems"][0]
    yield (
        f"{report['file']}: {report['sentences']:,} sentences in {first['pieces']:,} pieces of at most "
        f"{MAX_PIECE} words; {first['long']:,} are over {LONG_WORDS}, and {first['kept']:,} of "
        f"{SHORT_PIECE} or fewer are left as they were.\n  BLEU signature: {first['signature']}"
    )
    for system in filter(lambda system: system["noted"], report["systems"]):
        yield (
            f"  {system['name']}: on {system['noted']:,} pieces the solver ran out of time or precision. "
            "Its best order so far stands in, or else the nearest-neighbour order."
        )


def format_solvers(reports: Sequence[Report]) -> Iterator[str]:
    for report in reports:
        yield f"{title_solvers(report)}\n"
        yield (
            f"{'Solver':<12}{'Score':>9}{'Best':>7}{'Proved':>8}{'Seconds':>10}{'BLEU':>7}"
            f"{'Less exact':>12}{'95% interval':>16}{'Holm p':>8}"
        )
        against = {row["b"]: _format_difference(row) for row in report["differences"] if row["a"] == "exact"}
        for row in report["systems"]:
            yield (
                f"{row['name']:<12}{row['log10prob']:>9.3f}{row['best']:>7,}{row['proved']:>8,}"
                f"{row['seconds']:>10.4f}{row['bleu']:>7.1f}{against.get(row['name'], '')}"
            )
        yield "\nScore (the n-gram model's, in log10) and seconds are means. Best counts the bags where no"
        yield f"solver scored higher. BLEU signature: {report['signature']}"
        for row in filter(lambda row: row["noted"], report["systems"]):
            yield f"{row['name']} ran out of time or precision on {row['noted']:,} bags."
        yield "\nThe other differences in BLEU"
        yield from _format_differences([row for row in report["differences"] if row["a"] != "exact"])
        yield ""


def title_solvers(report: Report) -> str:
    return f"{Path(report['file']).name}: {report['bags']:,} bags of up to {report['max_words']} words"


def _format_differences(rows: Sequence[Report]) -> Iterator[str]:
    yield f"{'A':<12}{'B':<12}{'B less A':>12}{'95% interval':>16}{'Holm p':>8}"
    yield from (f"{row['a']:<12}{row['b']:<12}{_format_difference(row)}" for row in rows)
    yield "These are from a paired bootstrap of the sentences, with Holm's correction for all pairs."


def _format_difference(row: Report) -> str:
    if not row["interval"]:
        return f"{row['difference']:>+12.1f}{'too few to test':>16}"
    low, high = row["interval"]
    return f"{row['difference']:>+12.1f}{f'{low:+.1f} to {high:+.1f}':>16}{row['holm_p']:>8.3f}"
