"""What a judge is told when something that they sent was not recorded."""

from django.db import models


class Notice(models.TextChoices):
    INVALID = "invalid", "That was not one of the possible answers, so nothing was recorded."
    ANSWERED = (
        "answered",
        "You had already answered that, perhaps in another tab. Your earlier answer stands, "
        "and this one was not recorded.",
    )
    STALE = "stale", "That page was out of date, so what you sent from it was not recorded."
    ENDED = "ended", "Your visit had ended, so what you sent was not recorded."
    UNDO_PAUSED = "undo_paused", "Nothing can be undone while the study is paused, so your answer stands."
    UNDO_LATE = "undo_late", "That answer can no longer be undone, so it stands."
    UNCHANGED = "unchanged", "Answers cannot be changed now, so your earlier one stands."
    WORK_LEFT = "work_left", "There is work for you again, so your visit has not ended."


class NotRecorded(Exception):
    """Raised before anything is written, by a step that cannot be taken."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.label)
        self.notice = notice
