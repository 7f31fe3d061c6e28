"""What the logs say, and what they must not."""

import logging
import re

from django.conf import settings

JUDGE_LINK = re.compile(r"(/(?:j|judge)/[0-9a-f]{4})[0-9a-f]{28}")


class HideTokens(logging.Filter):
    """A judge's link is their only credential, so a log line keeps just enough of it to tell links apart."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = JUDGE_LINK.sub(r"\1...", record.getMessage()), None
        return True


def log_events() -> None:
    """Log events, as servers and workers do. Other commands say what they do, and log only warnings."""
    logging.getLogger("evaluation").setLevel(settings.REGEN_LOG_LEVEL)
