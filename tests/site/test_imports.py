"""What each kind of process must not load."""

import subprocess
import sys

import pytest

from evaluation.cli.main import LIBRARY_COMMANDS

SERVE_A_JUDGE = """
import re, sys
from evaluation.site.wsgi import application
from django.test import Client
client = Client(SERVER_NAME="localhost")
page = client.post(sys.argv[1], follow=True)
for _ in range(3):
    turn = re.search(r'name="turn" value="([\\d.]+)"', page.text)[1]
    page = client.post(page.wsgi_request.path, {"turn": turn, "choice": "1"}, follow=True)
print(*sys.modules)
"""


def loaded(script, *arguments, **options):
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


@pytest.mark.slow
def test_serving_a_judge_loads_no_solver_and_no_statistics(site):
    modules = loaded(SERVE_A_JUDGE, site.launch(3), env=site.env)
    assert "evaluation.views.judge" in modules
    assert not modules & {"numba", "kenlm", "scipy", "matplotlib"}


def test_the_librarys_commands_need_no_django():
    imports = ", ".join(f"evaluation.cli.{name}" for name in LIBRARY_COMMANDS)
    assert "django" not in loaded(f"import sys, {imports}; print(*sys.modules)")
