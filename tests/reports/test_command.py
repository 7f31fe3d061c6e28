"""`regen study results` and `regen study export`, from a pilot to its archive."""

import json

import pytest

from evaluation.cli.simulate import finish
from evaluation.judging.progress import study_progress
from evaluation.judging.simulation.pilot import simulate_crowd
from tests.factories import make_study


@pytest.mark.slow
def test_the_archive_gives_what_the_study_gives(regen, tmp_path, pytestconfig):
    regen("study", "create", pytestconfig.rootpath / "fixtures/example/study.toml")
    slug = json.loads(regen("simulate", "example", "--judges", "perfect=2", "--json").stdout)["slug"]
    regen("study", "export", slug, "--format", "archive", "-o", tmp_path)
    results = json.loads(regen("study", "results", slug, "--json").stdout)
    assert results["judgements"] == 40
    assert json.loads(regen("analyse", tmp_path / f"{slug}-archive.zip", "--json").stdout) == results
    refused = regen("study", "export", slug, "-o", tmp_path / "absent" / "votes.csv")
    assert (refused.returncode, "cannot be written" in refused.stderr) == (2, True)


def test_a_pilot_that_falls_short_is_finished_by_more_judges(db):
    study = make_study(simulated=True)
    simulate_crowd(study, {"careful": 1})
    assert not study_progress(study).complete
    finish(study, 0.65, seed=1)
    assert study_progress(study).complete
