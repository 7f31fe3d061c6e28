"""Runs the manual's examples: each page's Python blocks and `$ regen` lines, in a scratch folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def as_script(page):
    """One Python program, so that later blocks can use the names and files of earlier ones."""
    steps = []
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            steps.append(block)
        else:
            commands = re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.MULTILINE)
            steps += [f"__import__('subprocess').run({each!r}, shell=True, check=True)" for each in commands]
    return "\n".join(steps)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*filter(as_script, PAGES)], ids=lambda page: page.stem)
def test_the_examples_run(page, site):
    shutil.copytree(ROOT / "fixtures", site.folder / "fixtures")
    env = site.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{site.env['PATH']}"}
    done = subprocess.run(
        [sys.executable, "-c", as_script(page)], cwd=site.folder, env=env, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_every_link_leads_somewhere_and_every_page_is_linked():
    linked = set()
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(path), f"{page.name} links to {target}#{anchor}"
            linked.add(path)
    assert set(PAGES[1:]) <= linked
