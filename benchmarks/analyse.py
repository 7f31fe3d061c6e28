"""Time and memory of `regen analyse` on made-up exports, with every column filled.

python -m benchmarks.analyse [--rows 1500 100000 1000000]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

HEADER = "judge,item,system_1,system_2,choice,winner,text_1,text_2,"
HEADER += "kind,counted,excluded_reason,answered_at,seconds"
IN_PROCESS = """
import sys, time
from regen_core.stats import analyse
from regen_core.stats.importing import read_judgements
table = read_judgements(sys.argv[1]).judgements
start = time.perf_counter()
analyse(table)
print(time.perf_counter() - start)
"""


def write_export(path: Path, rows: int, systems: int) -> None:
    """Fifty answers a judge, one judge in twenty excluded, and about fifteen answers a sentence."""
    random = Random(0)
    texts = ["the quick brown fox, " * random.randint(2, 6) + "jumps." for _ in range(1000)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER.split(","))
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


def measure(path: Path) -> str:
    start = time.perf_counter()
    with path.with_suffix(".json").open("w+") as output:
        child = subprocess.Popen(
            [Path(sys.executable).with_name("regen"), "analyse", path, "--json"], stdout=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        if status or not json.load(output)["judgements"]:
            raise SystemExit("regen analyse failed")
    alone = float(subprocess.check_output([sys.executable, "-c", IN_PROCESS, path]))
    return f"{seconds:.1f} s | {usage.ru_maxrss / 1024:.0f} MB | {alone:.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1500, 100_000, 1_000_000])
    print("| Judgements | Systems | Whole command | Peak memory | `analyse()` alone |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for count in parser.parse_args().rows:
            for size in (3, 100) if count > 1500 else (3,):
                write_export(export := Path(folder) / "judgements.csv", count, size)
                print(f"| {count:,} | {size} | {measure(export)} |", flush=True)
