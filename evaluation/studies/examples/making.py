"""Small studies that show Regen's main uses, answered by scripts.

Each is a folder here, with a study.toml that lists its systems from the worst, and their texts.
"""

import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from evaluation.config.study import parse_config
from evaluation.judging.simulation.pilot import simulate_crowd, usual_crowd
from evaluation.models import Study
from evaluation.storage.progress import advance, begin_step
from evaluation.studies.creation import create_study, free_slug
from evaluation.studies.launch import launch_study

FOLDER = Path(__file__).parent
# Far enough apart for a dozen items to show a difference.
PREFERENCE = 0.75


@cache
def examples() -> dict[str, dict[str, Any]]:
    """Return each example's configuration, by the name of its folder."""
    paths = sorted(FOLDER.glob("*/study.toml"))
    return {path.parent.name: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


def find_example(name: str) -> Study | None:
    return Study.objects.filter(slug=examples()[name]["slug"], simulated=True).first()


def make_example(name: str, actor: Any, *, started: Callable[[Study], None]) -> None:
    """Make and simulate the example's study. `started` is given it as soon as it exists."""
    data = examples()[name]
    config = parse_config(data | {"slug": free_slug(data["slug"])})
    files = {file: FOLDER / name / file for file in config.file_kinds()}
    study = create_study(config, files, actor, started=started)
    study.simulated = True
    study.save(update_fields=["simulated"])
    launch_study(study, actor)
    begin_step("Simulating the judges", judges := sum(usual_crowd(study).values()))
    simulate_crowd(study, {"careful": judges}, preference=PREFERENCE, on_judge=advance)
