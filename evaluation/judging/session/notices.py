"""What a judge is told when something that they sent was not recorded."""

from django.db import models

from regen_core.languages import phrase


class Notice(models.TextChoices):
    INVALID = "invalid", phrase("That was not one of the possible answers, so nothing was recorded.")
    ANSWERED = (
        "answered",
        phrase(
            "You had already answered that, perhaps in another tab. Your earlier answer stands, "
            "and this one was not recorded."
        ),
    )
    STALE = "stale", phrase("That page was out of date, so what you sent from it was not recorded.")
    ENDED = "ended", phrase("Your visit had ended, so what you sent was not recorded.")
    UNDO_PAUSED = (
        "undo_paused",
        phrase("Nothing can be undone while the study is paused, so your answer stands."),
    )
    UNDO_LATE = "undo_late", phrase("That answer can no longer be undone, so it stands.")
    UNCHANGED = "unchanged", phrase("Answers cannot be changed now, so your earlier one stands.")
    WORK_LEFT = "work_left", phrase("There is work for you again, so your visit has not ended.")


class NotRecorded(Exception):
    """Raised before anything is written, by a step that cannot be taken."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.label)
        self.notice = notice
