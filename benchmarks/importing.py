"""Imports 100,000 sentences by 3 systems while a judge answers in another study.

Run as `python -m benchmarks.importing`. It uses a scratch site, on TEST_DATABASE_URL if that is set.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import django
from django.test import Client

SYSTEMS = ["a", "b", "c"]
HIDDEN = re.compile(r'type="hidden" name="([^"]+)" value="([^"]*)"')


def write_study(folder: Path, slug: str, sentences: int) -> Path:
    """Made-up sentences of 10 to 30 words, with outputs that all differ."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdgklmnprst", k=chance.randint(2, 8))) for _ in range(5000)]
    for name in ["originals", *SYSTEMS]:
        lines = (" ".join(chance.choices(words, k=chance.randint(10, 30))) for _ in range(sentences))
        (folder / f"{slug}-{name}.txt").write_text("".join(f"{line.capitalize()}.\n" for line in lines))
    head = f'slug = "{slug}"\npairs_per_judge = 100000\n[screening]\nquiz = 0\ngold_rate = 0\n'
    systems = "".join(f'[[systems]]\nname = "{name}"\nfile = "{slug}-{name}.txt"\n' for name in SYSTEMS)
    path = folder / f"{slug}.toml"
    path.write_text(f'{head}[sentences]\nfile = "{slug}-originals.txt"\n{systems}')
    return path


class Judge:
    """Answers through the site's own pages, in this process."""

    def __init__(self, path: str) -> None:
        self.client = Client(headers={"host": "127.0.0.1"})
        self.path = path
        self.send(None)
        self.send({})

    def send(self, extra: dict[str, str] | None) -> None:
        if extra is None:
            response = self.client.get(self.path, follow=True)
        else:
            response = self.client.post(self.path, self.form | extra, follow=True)
        if response.status_code != 200:
            raise SystemExit(f"A judge got the status {response.status_code}.")
        self.path = response.request["PATH_INFO"]
        first_form = response.content.decode().split("</form>")[0]
        self.form: dict[str, str] = dict(HIDDEN.findall(first_form))

    def answer(self) -> float:
        time.sleep(0.05)
        start = time.perf_counter()
        self.send({"choice": "1"})
        return time.perf_counter() - start


def report(label: str, seconds: float, waits: list[float], memory: str = "") -> None:
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    answers = f"{len(waits)} answers: median {median * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms"
    print(f"{label:10}{seconds:6.1f} s {memory:>8}   {answers}, slowest {max(waits) * 1000:.0f} ms")


def regen(*arguments: object) -> subprocess.Popen[bytes]:
    program = Path(sys.executable).with_name("regen")
    return subprocess.Popen([program, "study", *map(str, arguments)], stdout=subprocess.DEVNULL)


def time_beside(judge: Judge, label: str, *arguments: object) -> None:
    start, process, waits = time.perf_counter(), regen(*arguments), []
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        waits.append(judge.answer())
    if ended[1]:
        raise SystemExit(f"The {label} failed.")
    report(label, time.perf_counter() - start, waits, f"{ended[2].ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=100_000)
    sentences = parser.parse_args().sentences
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(REGEN_HOME=name, DJANGO_SETTINGS_MODULE="evaluation.site.settings")
        # A real site's database, broker and files are never touched.
        os.environ.update(
            DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""), CELERY_BROKER_URL="", REGEN_FILES=""
        )
        regen("create", write_study(folder, "other", 2000), "--launch").wait()
        large = write_study(folder, "large", sentences)
        django.setup()
        from evaluation.models import Judgement, Study

        judge = Judge(Study.objects.get(slug="other").judge_path)
        start = time.perf_counter()
        waits = [judge.answer() for _ in range(100)]
        report("idle", time.perf_counter() - start, waits)
        time_beside(judge, "import", "create", large)
        time_beside(judge, "launch", "launch", "large")
        time_beside(judge, "delete", "delete", "large")
        print(f"{Judgement.objects.count()} answers were stored.")


if __name__ == "__main__":
    main()
