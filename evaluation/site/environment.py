"""Strict readers for environment variables: a malformed value stops start-up."""

import os
import re
import secrets
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import dj_database_url
from platformdirs import user_data_path

from regen_core.errors import InputError
from regen_core.saving import sync

ORIGIN = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?")
TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
SQLITE = {"timeout": 30}
# A server that falls silent is given up on in seconds, where TCP would take a quarter of an hour.
POSTGRESQL = {
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
}


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def flag(name: str, default: bool = False) -> bool:
    if not (value := text(name)):
        return default
    if value.lower() not in TRUTH:
        raise InputError(f"{name} is {value!r}.", "Set it to true or false.")
    return TRUTH[value.lower()]


def number(name: str, default: int, least: int = 0) -> int:
    if not (value := text(name)):
        return default
    if not value.isdecimal() or int(value) < least:
        raise InputError(f"{name} is {value!r}.", f"Set it to a whole number, {least} or more.")
    return int(value)


def choice(name: str, options: list[str]) -> str:
    """Return one of `options`, in any letter case; the first is the default."""
    value = text(name).lower() or options[0]
    if value not in options:
        raise InputError(f"{name} is {value!r}.", f"Set it to one of {', '.join(options)}.")
    return value


def names(name: str) -> list[str]:
    return [part.strip() for part in text(name).split(",") if part.strip()]


def origin(name: str) -> str:
    """Return an address such as https://regen.example.org, with no path."""
    if not (value := text(name).rstrip("/")):
        return ""
    if not ORIGIN.fullmatch(value):
        raise InputError(f"{name} is {value!r}.", "Give a scheme and host only: https://regen.example.org.")
    return value


def home() -> Path:
    folder = Path(text("REGEN_HOME") or user_data_path("regen")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        cause = f"Regen cannot keep its data here ({error.strerror})."
        raise InputError(cause, "Set REGEN_HOME to a folder that you can write to.", folder) from error
    return folder


def secret_key(folder: Path) -> str:
    """Return REGEN_SECRET_KEY, or a key made once for this site. There is no default secret."""
    if value := text("REGEN_SECRET_KEY"):
        if len(value) < 50:
            raise InputError("REGEN_SECRET_KEY is too short.", "Use at least 50 random characters.")
        return value
    path = folder / "secret_key"
    if not path.exists():
        # A link appears whole or not at all, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            sync(Path(draft.name))
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return path.read_text().strip()
    return path.read_text().strip()


def database(folder: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    scheme = url.partition(":")[0]
    if url and scheme not in ("postgres", "postgresql", "sqlite"):
        mend = "Use postgresql://user:password@host/name, or leave it unset for SQLite."
        raise InputError(f"DATABASE_URL has the scheme {scheme!r}.", mend)
    try:
        given: dict[str, Any] = (
            dict(dj_database_url.parse(url)) if url else {"NAME": str(folder / "regen.sqlite3")}
        )
    except ValueError as error:
        raise InputError("DATABASE_URL is malformed.", "Percent-encode any marks in its password.") from error
    backend, defaults = ("postgresql", POSTGRESQL) if scheme.startswith("postgres") else ("sqlite", SQLITE)
    options = {**defaults, **given.get("OPTIONS", {})}
    return given | {"ENGINE": f"evaluation.site.backends.{backend}", "OPTIONS": options, "CONN_MAX_AGE": None}


def broker(folder: Path) -> tuple[str, dict[str, Any]]:
    """Return Celery's broker URL and its transport options."""
    url = text("CELERY_BROKER_URL") or "filesystem://"
    scheme = url.partition(":")[0]
    if scheme in ("redis", "rediss", "redis+socket"):
        url = with_verification(url) if scheme == "rediss" else url
        # Messages may be lost. An acknowledgement that fails to reach Redis would keep its slot for ever.
        return url, {"socket_connect_timeout": 3, "ack_emulation": False}
    if scheme != "filesystem":
        mend = "Use redis://host:6379/0, or leave it unset for the embedded broker."
        raise InputError(f"CELERY_BROKER_URL has the scheme {scheme!r}.", mend)
    queue, control = folder / "broker" / "queue", folder / "broker" / "control"
    for needed in (queue, control):
        needed.mkdir(parents=True, exist_ok=True)
    folders = {"data_folder_in": str(queue), "data_folder_out": str(queue), "control_folder": str(control)}
    return url, {**folders, "polling_interval": 0.02}


def with_verification(url: str) -> str:
    """Have Kombu check the server's certificate and name, unless the URL itself says otherwise."""
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(query))
    # Kombu would take any word that it does not know, even "REQUIRED", to mean no check.
    level = options["ssl_cert_reqs"] = options["ssl_cert_reqs"].lower().removeprefix("cert_")
    if level not in ("required", "optional", "none"):
        mend = "Leave it out. For a private authority, give ssl_ca_certs=/path/to/ca.pem."
        raise InputError(f"CELERY_BROKER_URL has ssl_cert_reqs={level}.", mend)
    options.setdefault("ssl_check_hostname", "false" if level == "none" else "true")
    return f"{address}?{urlencode(options)}"
