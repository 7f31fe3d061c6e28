"""Keeps secrets out of the logs."""

import logging
import re

JUDGE_LINK = re.compile(r"(/(?:j|judge)/[0-9a-f]{4})[0-9a-f]{28}")


class HideTokens(logging.Filter):
    """A judge's link is their only credential, so a log line keeps just enough of it to tell links apart."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = JUDGE_LINK.sub(r"\1...", record.getMessage()), None
        return True
