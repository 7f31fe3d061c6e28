"""The human evaluation of Horvat and Byrne (2014, section 4.4), on the demo's text."""

import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from evaluation.config.study import parse_config
from evaluation.models import Study
from evaluation.studies.creation import create_study

SLUG = "demo"
ADMIN = "admin"
ORDERS = (2, 3, 4)
CONFIG = {
    "slug": SLUG,
    "title": "Demo: 2-, 3- and 4-gram word ordering",
    "judgements_per_pair": 5,
    "expected_order": [f"{order}g" for order in ORDERS],
    "sentences": {"file": "sentences.txt", "sample": 100},
    "systems": [{"name": f"{order}g", "lm": f"{order}g.arpa"} for order in ORDERS],
}


def create_demo(progress: Callable[[str, float], None]) -> Study:
    """Train the models and make the study, with its generation queued."""
    from evaluation.demo.text import split_speeches
    from regen_core.lm import train_models

    with tempfile.TemporaryDirectory(prefix="regen-demo-") as scratch:
        folder = Path(scratch)
        for name, lines in zip(("corpus.txt", "sentences.txt"), split_speeches(), strict=True):
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        models = {order: folder / f"{order}g.arpa" for order in ORDERS}
        train_models([folder / "corpus.txt"], models, progress=progress)
        config = parse_config(CONFIG)
        return create_study(config, {name: folder / name for name in config.file_kinds()})


def demo_password() -> str | None:
    """Return the admin's generated password, or None if somebody has chosen another.

    It is kept in a file that only this user can read, so that a second run can print it again.
    """
    kept = settings.REGEN_HOME / "demo_password"
    admin = User.objects.filter(username=ADMIN).first()
    if admin is None:
        kept.touch(mode=0o600)
        kept.write_text(secrets.token_hex(8))
        admin = User.objects.create_superuser(ADMIN, password=kept.read_text())
    return kept.read_text() if kept.exists() and admin.check_password(kept.read_text()) else None
