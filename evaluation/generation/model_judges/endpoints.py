"""The servers that the site's operator has named in the environment. Texts and keys go to no others.

They are read when needed, and kept out of Django's settings, which a debug page would show.
"""

import os
import re
from dataclasses import dataclass, field

from evaluation.site import environment as env
from regen_core.errors import InputError

VARIABLE = re.compile(r"REGEN_ENDPOINT_([A-Z0-9_]+)_URL")
HOW = "The site's operator names one by setting REGEN_ENDPOINT_{}_URL for the server and its workers."


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    concurrency: int

    def conceal(self, text: str) -> str:
        """Return a server's words without the key, which some repeat."""
        return text.replace(self.key, "[key]") if self.key else text


def endpoint_names() -> list[str]:
    return sorted(
        found[1].lower() for name in os.environ if (found := VARIABLE.fullmatch(name)) and env.text(name)
    )


def find_endpoint(name: str) -> Endpoint:
    if name.lower() not in (names := endpoint_names()):
        mend = f"Choose one of: {', '.join(names)}." if names else HOW.format(name.upper())
        raise InputError(f"This site has no endpoint “{name}”.", mend)
    prefix = f"REGEN_ENDPOINT_{name.upper()}"
    url, key = env.text(f"{prefix}_URL"), env.text(f"{prefix}_KEY")
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{prefix}_URL is not an address.", "Give one such as http://127.0.0.1:8080/v1.")
    # An HTTP library would refuse such a header with a message that quotes it.
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{prefix}_KEY has a space or an unusual character.", "Copy the key again.")
    return Endpoint(name.lower(), url, key, env.number(f"{prefix}_CONCURRENCY", 4, least=1))
