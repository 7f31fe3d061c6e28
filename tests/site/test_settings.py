import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from benchmarks.sites import Site
from evaluation.site import environment as env
from regen_core.errors import InputError


def documented():
    """The production settings, as docs/deployment.md gives them."""
    block = re.search(r"```ini\n(.*?)```", Path("docs/deployment.md").read_text(), re.DOTALL)[1]
    return dict(line.split("=", 1) for line in block.splitlines() if line.startswith("REGEN_"))


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("REGEN_DEBUG", "flase", env.flag),
        ("REGEN_PROXIES", "-1", lambda name: env.number(name, 0)),
        ("REGEN_URL", "regen.example.org", env.origin),
        ("REGEN_URL", "https://example.org/regen", env.origin),
        ("REGEN_URL", "https://[example.org", env.origin),
        ("REGEN_SECRET_KEY", "secret", lambda _: env.secret_key(Path())),
        ("DATABASE_URL", "mysql://host/name", lambda _: env.database(Path())),
        ("DATABASE_URL", "postgresql://a:b#c@host:x/name", lambda _: env.database(Path())),
        ("CELERY_BROKER_URL", "rediss://host?ssl_cert_reqs=yes", lambda _: env.broker(Path())),
        ("CELERY_BROKER_URL", "amqp://host", lambda _: env.broker(Path())),
    ],
)
def test_a_malformed_setting_is_refused_by_name(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name):
        read(name)


def test_a_malformed_setting_stops_start_up_with_no_traceback(regen):
    refused = regen("serve", env={"REGEN_PROXIES": "one"})
    assert refused.returncode == 2 and refused.stderr.startswith("Error: REGEN_PROXIES is 'one'")


def test_each_site_makes_a_secret_of_its_own_and_keeps_it(tmp_path):
    (tmp_path / "other").mkdir()
    assert env.secret_key(tmp_path) == env.secret_key(tmp_path) != env.secret_key(tmp_path / "other")
    assert (tmp_path / "secret_key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("check", ["check --deploy --fail-level WARNING", "makemigrations --check --dry-run"])
@pytest.mark.slow
def test_django_finds_no_fault_with_the_documented_settings(tmp_path, check):
    site = Site(tmp_path, **documented() | {"REGEN_HOME": str(tmp_path)})
    done = subprocess.run([sys.executable, "manage.py", *check.split()], env=site.env, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_https_without_a_proxy_is_refused_at_start_up(regen):
    refused = regen("serve", "--port", 0, env={"REGEN_URL": "https://localhost"})
    assert refused.returncode == 2 and "Set REGEN_PROXIES" in refused.stderr


def test_a_proxy_that_hides_the_scheme_gets_one_redirect_and_then_the_mend(client, settings):
    settings.SECURE_SSL_REDIRECT, client.raise_request_exception = True, False
    first = client.get("/")
    assert first.status_code == 301 and first["Cache-Control"] == "no-store"
    assert all(cookie["secure"] for cookie in first.cookies.values())
    assert "X-Forwarded-Proto" in client.get("/").text
    assert client.get("/", secure=True).status_code == 200


@pytest.mark.slow
def test_https_behind_a_proxy(tmp_path):
    site = Site(tmp_path, **documented() | {"REGEN_HOME": str(tmp_path)})
    password, url = site.run("user", "add", "root", "--admin").split()[-1], site.env["REGEN_URL"]
    proxy = {"Host": url.removeprefix("https://"), "X-Forwarded-Proto": "https", "Origin": url}
    with site.server() as server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        assert client.get("/health").status_code == 200
        assert client.get("/", headers={"Host": proxy["Host"]}).headers["Location"] == f"{url}/"
        assert client.get("/", headers=proxy | {"Host": "other.example"}).status_code == 400
        page = client.get("/login/", headers=proxy)
        token = re.search(r"csrftoken=(\w+)", page.headers["Set-Cookie"])[1]
        form = {"username": "root", "password": password, "csrfmiddlewaretoken": token}
        signed_in = client.post("/login/", data=form, headers=proxy | {"Cookie": f"csrftoken={token}"})
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert signed_in.status_code == 302
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
