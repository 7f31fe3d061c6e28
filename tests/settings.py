"""The site's own settings, in a scratch home. TEST_DATABASE_URL runs the tests on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["REGEN_HOME"] = tempfile.mkdtemp(prefix="regen-tests-")
atexit.register(shutil.rmtree, os.environ["REGEN_HOME"], ignore_errors=True)
# A developer's own database and broker are never touched.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["CELERY_BROKER_URL"] = ""

from evaluation.site.settings import *  # noqa: F403
from evaluation.site.settings import DATABASES, REGEN_HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, since an in-memory database locks differently and hides what threads would meet.
    DATABASES["default"]["TEST"] = {"NAME": str(REGEN_HOME / "test.sqlite3")}
