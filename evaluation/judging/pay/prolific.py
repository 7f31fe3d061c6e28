"""Prolific's rules and formats: ids, links, each completion code's action, and the minimum pay."""

import math
import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from enum import Enum

from evaluation.config.options import Recruiting
from evaluation.models import Judge
from regen_core.errors import InputError
from regen_core.languages import phrase

Ending = Judge.Ending

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
ENTRY_QUERY = "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)
ID = re.compile(r"[0-9a-f]{24}")
ID_FORMAT = phrase("A Prolific ID has 24 characters: digits and the letters a to f.")
BATCH_SIZE = 200
MINIMUM_POUNDS, MINIMUM_DOLLARS = 6, 8


class Action(Enum):
    """What Prolific should do with a submission that carries a code."""

    APPROVE = "Approve and pay"
    REVIEW = "Manually review"
    RETURN = "Request a return"
    SCREEN_OUT = "Screen-out payment"


# Prolific accepts only instructed items as attention checks, so missed gold is no ground for rejection.
ACTIONS: dict[str, Action] = {
    Ending.COMPLETE: Action.APPROVE,
    Ending.NO_WORK: Action.APPROVE,
    Ending.CLOSED: Action.APPROVE,
    Ending.FAILED_GOLD: Action.APPROVE,
    Ending.SCREENED_OUT: Action.SCREEN_OUT,
    Ending.NO_CONSENT: Action.RETURN,
    Ending.FAILED_QUIZ: Action.RETURN,
    Ending.REMOVED: Action.REVIEW,
}
PAY_NOTES = {
    Action.APPROVE: phrase("Submit this code on Prolific to be paid."),
    Action.SCREEN_OUT: phrase("Submit this code on Prolific to be paid for your time."),
    Action.RETURN: phrase(
        "Prolific will ask you to return your submission, which is not a rejection. "
        "Any pairs that you answered are paid as a bonus."
    ),
    Action.REVIEW: phrase("Submit this code on Prolific. The researchers will review your submission."),
}


def pay_note(ending: str) -> str:
    """Return the sentence that tells a participant what their code does."""
    return PAY_NOTES[ACTIONS[ending]]


def return_link(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?cc={code}"


def read_id(typed: str) -> str | None:
    """Return the id in what was typed or pasted, which may be the participant's Prolific email address."""
    text = typed.strip().lower().removesuffix("@email.prolific.com").removesuffix("@email.prolific.co")
    return text if ID.fullmatch(text) else None


def read_entry(given: Mapping[str, str]) -> dict[str, str] | None:
    """Return Prolific's entry parameters, or None without a real participant id."""
    if not (participant := read_id(given.get("PROLIFIC_PID", ""))):
        return None
    others = {name: given.get(name, "").strip() for name in PARAMETERS[1:]}
    usable = {name: value for name, value in others.items() if re.fullmatch(r"[\w-]{1,64}", value, re.ASCII)}
    return {"PROLIFIC_PID": participant, **usable}


def pay_warning(recruiting: Recruiting) -> str:
    """Return a warning if the pay is under Prolific's minimum in either of its currencies, else ""."""
    if recruiting.mode != "prolific" or recruiting.hourly_pay >= MINIMUM_DOLLARS:
        return ""
    return (
        f"The pay is {recruiting.hourly_pay:g} an hour, and Prolific's minimum is "
        f"£{MINIMUM_POUNDS} or ${MINIMUM_DOLLARS}."
    )


def check_pay(recruiting: Recruiting) -> None:
    """Refuse pay that is under Prolific's minimum in both of its currencies."""
    if recruiting.mode == "prolific" and recruiting.hourly_pay < MINIMUM_POUNDS:
        raise InputError(pay_warning(recruiting), "Raise the pay for an hour (hourly_pay, in [recruiting]).")


def cents_for_time(recruiting: Recruiting, seconds: Decimal) -> int:
    """Return the pay for that time at the study's rate, rounded up."""
    # A study that was launched before the minimum was enforced may have a lower rate.
    rate = Decimal(str(max(recruiting.hourly_pay, MINIMUM_POUNDS)))
    return math.ceil(100 * rate * seconds / 3600)


def cents_of_bonus(recruiting: Recruiting, pairs: int) -> int:
    return int((100 * Decimal(str(recruiting.bonus_per_pair)) * pairs).to_integral_value(ROUND_HALF_UP))


def amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
