"""What an export may give away, and to whom."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied

from evaluation.models import Study

BY_ADMIN = "excluded by an admin"


@dataclass(frozen=True, kw_only=True)
class Disclosure:
    """What an admin asked to have added to an export. By default, nothing.

    `identities` are the judges' external ids, intake answers and names on a panel. `secrets` are the
    completion codes, and gold that judges may yet meet. Either adds the reasons typed for exclusions.
    """

    identities: bool = False
    secrets: bool = False

    @property
    def parts(self) -> list[str]:
        return ["identities"] * self.identities + ["secrets"] * self.secrets

    @property
    def label(self) -> str:
        """Return what the name of the file says about it."""
        return "-identified" * self.identities + "-secret" * self.secrets

    def authorise(self, actor: Any) -> None:
        """Refuse a researcher. An actor who is no user is the command line, which can read the database."""
        if self.parts and not getattr(actor, "is_staff", True):
            raise PermissionDenied

    def log(self, study: Study, filename: str, actor: Any) -> None:
        if self.parts:
            study.log(f"exported {' and '.join(self.parts)}", filename, actor)

    def shows_gold(self, study: Study) -> bool:
        return self.secrets or not gold_is_secret(study)

    def reason(self, stored: str) -> str:
        """Return the reason for an exclusion, without an admin's own words unless they were asked for."""
        return BY_ADMIN if stored.startswith(BY_ADMIN) and not self.parts else stored

    def settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Return a configuration or rules without the panel's names, or the codes that claim payment."""
        if isinstance(panel := settings.get("panel"), list) and not self.identities:
            settings = settings | {"panel": [f"member {number}" for number in range(1, len(panel) + 1)]}
        if self.secrets:
            return settings
        return settings | {"recruiting": settings.get("recruiting", {}) | {"completion_codes": {}}}


PUBLIC = Disclosure()


def gold_is_secret(study: Study) -> bool:
    """Return whether people may yet meet this gold: here, or in a clone or a pilot's source with its file."""
    taking_judges = Study.objects.filter(simulated=False).exclude(state=Study.State.CLOSED)
    if not study.simulated and study.state != Study.State.CLOSED:
        return True
    name = study.config.get("screening", {}).get("gold_file")
    digests = study.files.filter(name=name or "").values("sha256")
    return taking_judges.filter(files__sha256__in=digests).exists()
