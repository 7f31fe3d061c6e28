"""Time and memory of `regen analyse` on made-up exports of choices and of scores.

python -m benchmarks.analyse [--rows 100000 1000000] [--systems 3 100] [--format csv] [--answers scores]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random

from regen_core.report.writers.rows import COLUMNS, write_jsonl
from regen_core.report.writers.workbook import write_xlsx


def write_choices(path: Path, rows: int, systems: int) -> None:
    """Write every column: fifty answers a judge, one judge in twenty excluded, about fifteen a sentence."""
    random = Random(0)
    texts = ["the quick brown fox, " * random.randint(2, 6) + "jumps." for _ in range(1000)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for row in range(rows):
            judge, (one, two) = row // 50, random.sample(range(systems), 2)
            choice = (
                "tie" if random.random() < 0.3 else "12"[random.random() < 0.5 + (two - one) / systems / 3]
            )
            names = {"1": f"system-{one}", "2": f"system-{two}"}
            shown = [
                f"judge-{judge}",
                random.randrange(rows // 15),
                *names.values(),
                choice,
                names.get(choice, "tie"),
            ]
            standing = ["true", ""] if judge % 20 else ["false", "failed the gold checks"]
            timing = ["2025-01-01T12:00:00Z", f"{random.uniform(2, 20):.1f}"]
            writer.writerow([*shown, *random.choices(texts, k=2), "regular", *standing, *timing])


def write_scores(path: Path, rows: int, systems: int) -> None:
    """Write unrounded scores for two questions: 100 a judge, about 30 an item, and ten items a document."""
    random = Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["judge", "item", "system", "question", "document", "score"])
        for row in range(0, rows, 2):
            judge, item, system = row // 100, random.randrange(rows // 30), random.randrange(systems)
            for question in ("fluency", "adequacy"):
                score = min(100, max(0, random.gauss(50 + judge % 20 + 10 * system / systems, 15)))
                writer.writerow([f"judge-{judge}", item, f"system-{system}", question, item // 10, score])


WRITERS = {"choices": write_choices, "scores": write_scores}


def convert(export: Path, suffix: str) -> Path:
    write = {"jsonl": write_jsonl, "xlsx": write_xlsx}[suffix]
    with export.open(newline="") as source, (path := export.with_suffix(f".{suffix}")).open("wb") as file:
        rows = csv.reader(source)
        file.writelines(write(next(rows), rows))
    return path


def measure(path: Path) -> str:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(
            [Path(sys.executable).with_name("regen"), "analyse", path, "--json"], stdout=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        if status or not json.load(output)["judgements"]:
            raise SystemExit("regen analyse failed")
    return f"{seconds:.1f} s | {usage.ru_utime + usage.ru_stime:.1f} s | {usage.ru_maxrss / 1024:.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--systems", type=int, nargs="+", default=[3, 100])
    parser.add_argument("--format", choices=["csv", "jsonl", "xlsx"], default="csv")
    parser.add_argument("--answers", choices=WRITERS, nargs="+", default=list(WRITERS))
    options = parser.parse_args()
    print("| Format | Answers | Systems | Whole command | Processor | Peak memory |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for answers, count, size in product(options.answers, options.rows, options.systems):
            WRITERS[answers](export := Path(folder) / "judgements.csv", count, size)
            file = export if options.format == "csv" else convert(export, options.format)
            print(f"| {options.format} | {count:,} {answers} | {size} | {measure(file)} |", flush=True)
