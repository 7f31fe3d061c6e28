"""Running the examples of a page of the manual: its Python blocks and `$ regen` lines."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.sites import Site

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def as_script(page):
    """Join the examples into one program, so later blocks can use the names and files of earlier ones."""
    steps = []
    for language, block in BLOCK.findall(page):
        if language == "python":
            steps.append(block)
        else:
            commands = re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.MULTILINE)
            steps += [f"__import__('subprocess').run({each!r}, shell=True, check=True)" for each in commands]
    return "\n".join(steps)


def run_examples(page, folder):
    site = Site(folder)
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    env = site.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{site.env['PATH']}"}
    done = subprocess.run([sys.executable, "-c", as_script(page)], cwd=folder, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
