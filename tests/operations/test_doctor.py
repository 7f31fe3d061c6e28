import json
import shutil

from benchmarks.servers import free_port
from benchmarks.sites import Site


def findings(site):
    finished = site.attempt("doctor", "--json")
    return finished.returncode, {each["part"]: each for each in json.loads(finished.stdout)}


def test_a_sound_site_passes_and_lost_files_are_named(site):
    site.launch(3)
    status, found = findings(site)
    assert status == 0 and list(found) == ["database", "disk", "broker", "files", "worker", "concorde", "lkh"]
    assert (found["database"]["status"], found["worker"]["status"]) == ("ok", "note")
    shutil.rmtree(site.folder / "home" / "files")
    status, found = findings(site)
    assert status == 1 and "of study “load”" in found["files"]["detail"]


def test_servers_that_are_down_are_named_without_their_passwords(tmp_path):
    address = f"regen:hunter2@127.0.0.1:{free_port()}"
    site = Site(
        tmp_path, DATABASE_URL=f"postgresql://{address}/regen", CELERY_BROKER_URL=f"redis://{address}"
    )
    status, found = findings(site)
    assert status == 1 and "hunter2" not in str(found)
    assert "DATABASE_URL" in found["database"]["detail"] and "CELERY_BROKER_URL" in found["broker"]["detail"]
    refused = site.attempt("study", "list")
    assert refused.returncode == 2 and "refused" in refused.stderr and "Traceback" not in refused.stderr
