import json
import shutil
import subprocess

import pytest

from benchmarks.servers import Redis, find_program, free_port
from benchmarks.sites import Site

pytestmark = pytest.mark.slow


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


def test_rediss_checks_the_certificate_and_its_name(tmp_path):
    if not (find_program("redis-server") and find_program("openssl")):
        pytest.skip("Redis or OpenSSL is not installed")
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)

    def broker(address):
        return findings(Site(tmp_path, CELERY_BROKER_URL=f"rediss://{address}"))[1]["broker"]

    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key]
    with Redis(*tls, "--tls-auth-clients", "no"):
        assert "ssl_ca_certs" in broker(f"localhost:{port}/0")["detail"]
        assert broker(f"localhost:{port}/0?ssl_ca_certs={certificate}")["status"] == "ok"
        assert "mismatch" in broker(f"127.0.0.1:{port}/0?ssl_ca_certs={certificate}")["detail"]
        assert broker(f"127.0.0.1:{port}/0?ssl_cert_reqs=CERT_NONE")["status"] == "ok"


def test_a_postgresql_that_does_not_wait_for_the_disk_is_a_problem(large_site):
    large_site.env["PGOPTIONS"] = "-c synchronous_commit=off"
    status, found = findings(large_site)
    assert status == 1 and "synchronous_commit off" in found["database"]["detail"]
