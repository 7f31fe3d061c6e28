"""Write `fixtures/releases/VERSION`, once, as that version is released: `python -m tests.releases.freeze`."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import django
import tomli_w

import regen_core
from benchmarks.sites import Site
from tests.examples import BLOCK, PAGES, ROOT


def library_names():
    rows = re.findall(r"^\| `(regen_core[\w.]*)` \| (.*?) \|", (ROOT / "docs/library.md").read_text(), re.M)
    return {module: " ".join(re.findall(r"`(\w+)`", names)) for module, names in rows}


def write_manual(folder):
    from tests.releases.names import command_flags, configuration_keys

    pages = {
        page.stem: page.read_text(encoding="utf-8") for page in PAGES if page.parent.name != "benchmarks"
    }
    words = set(re.findall(r"[\w-]+", " ".join(pages.values())))

    def shown(tables):
        return {name: " ".join(sorted(names & words)) for name, names in tables.items()}

    names = {
        "library": library_names(),
        "commands": shown(command_flags()),
        "configuration": shown(configuration_keys()),
    }
    folder.mkdir()
    (folder / "names.toml").write_text(tomli_w.dumps(names))
    examples = {name: [block[0] for block in BLOCK.finditer(page)] for name, page in pages.items()}
    text = "\n".join(f"# {name}\n\n" + "\n\n".join(each) + "\n" for name, each in examples.items() if each)
    (folder / "examples.md").write_text(text, encoding="utf-8")


def write_home(home, target):
    """Zip the database and the stored files, and not the site's secret key."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as zipped,
    ):
        with closing(sqlite3.connect(home / "regen.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [f"{scratch}/copy"])
        zipped.write(f"{scratch}/copy", "regen.sqlite3")
        for file in sorted(path for path in (home / "files").rglob("*") if path.is_file()):
            zipped.write(file, file.relative_to(home))


def write_site(site, folder):
    from tests.releases.populating import Population

    population = Population(site)
    population.fill()
    seen = population.describe()
    folder.mkdir()
    site.run("backup", folder / "backup.zip")
    write_home(Path(site.env["REGEN_HOME"]), folder / "home.zip")
    seen["open_pages"] = population.answer_open_pages()
    (folder / "seen.json.gz").write_bytes(gzip.compress(json.dumps(seen).encode()))


def write_formats(site, folder):
    site.run("study", "export", "experts", "--format", "archive", "--output", folder / "archive.zip")
    site.run("study", "download", "experts", "--output", folder / "study.zip")
    site.run("lm", "train", "fixtures/corpus.txt", "--order", 3, "--output", folder / "model.arpa.gz")
    trees = ["fixtures/trees/test.conllu", "--train", "fixtures/trees/train.conllu"]
    site.run("realise", *trees, "--save", folder / "trees.realiser")


def freeze(target):
    if target.exists():
        raise SystemExit(f"{target} exists, and a release's files never change. Raise the version first.")
    with tempfile.TemporaryDirectory() as scratch:
        site, folder = Site(Path(scratch)), Path(scratch, "release")
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="evaluation.site.settings")
        django.setup()
        folder.mkdir()
        write_manual(folder / "manual")
        write_site(site, folder / "mid-study")
        write_formats(site, folder)
        shutil.copytree(folder, target)


if __name__ == "__main__":
    freeze(ROOT / "fixtures/releases" / regen_core.__version__)
