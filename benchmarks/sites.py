"""A Regen site in a scratch folder, driven only through its commands, as an operator would."""

import json
import os
import sqlite3
import subprocess
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any

import psycopg
import tomli_w

from benchmarks.servers import REGEN, Server, free_port

WORDS = (
    "the a of to in and that for on with river market council winter school letter bridge doctor harvest "
    "signal opened carried followed reported changed slowly again early northern public quiet several"
)


def made_up_sentences(count: int, seed: int = 0, words: int = 14) -> list[str]:
    random, vocabulary = Random(seed), WORDS.split()
    return [" ".join(random.sample(vocabulary, words)).capitalize() + "." for _ in range(count)]


class Site:
    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        ours = ("REGEN_", "DJANGO_", "DATABASE_URL", "CELERY_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env = inherited | {"REGEN_HOME": str(folder / "home")} | variables

    def attempt(self, *arguments: Any, **options: Any) -> subprocess.CompletedProcess[str]:
        command = [*REGEN, *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=900, **options)

    def run(self, *arguments: Any, **options: Any) -> str:
        finished = self.attempt(*arguments, **options)
        if finished.returncode:
            raise RuntimeError(f"regen {arguments} failed:\n{finished.stdout}{finished.stderr}")
        return finished.stdout

    def server(self, *arguments: Any, command: str = "serve") -> Server:
        port = free_port()
        return Server([*REGEN, command, "--port", port, *arguments], port, env=self.env)

    def worker(self, concurrency: int = 1) -> Server:
        return Server([*REGEN, "worker", "--concurrency", concurrency], env=self.env)

    def connect(self) -> Any:
        """Return a connection to the site's database, on which each statement commits."""
        if url := self.env.get("DATABASE_URL"):
            return psycopg.connect(url, autocommit=True)
        sqlite = Path(self.env["REGEN_HOME"]) / "regen.sqlite3"
        return sqlite3.connect(sqlite, timeout=30, isolation_level=None)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with closing(self.connect()) as database:
            return list(database.execute(sql).fetchall())

    def count(self, rows: str) -> int:
        return int(self.query(f"SELECT count(*) FROM {rows}")[0][0])

    def create(self, config: Mapping[str, Any], files: Mapping[str, list[str]], launch: bool = True) -> str:
        """Make a study, and return the judges' path."""
        for name, lines in files.items():
            (self.folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        (self.folder / "study.toml").write_text(tomli_w.dumps(config), encoding="utf-8")
        made = self.run("study", "create", self.folder / "study.toml", "--json", *["--launch"] * launch)
        return str(json.loads(made)["judge_path"])

    def launch(self, count: int, **config: Any) -> str:
        """Launch a study of three made-up systems, so three pairs a sentence, unscreened by default."""
        names = ["a", "b", "c"]
        files = {f"{name}.txt": made_up_sentences(count, seed) for seed, name in enumerate(names)}
        defaults = {
            "slug": "load",
            "systems": [{"name": name, "file": f"{name}.txt", "aligned": True} for name in names],
            "screening": {"quiz": 0, "gold_rate": 0},
        }
        return self.create(defaults | config, files | {"originals.txt": made_up_sentences(count, 9)})
