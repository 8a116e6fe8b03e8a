"""A health care facility, and the kinds that the bot can find."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    HOSPITAL = "hospital"
    NURSING_HOME = "nursing home"
    HOME_HEALTH = "home health agency"

    @property
    def plural(self) -> str:
        return "home health agencies" if self is Kind.HOME_HEALTH else f"{self}s"

    def counted(self, count: int) -> str:
        return f"{count} {self if count == 1 else self.plural}"


@dataclass(frozen=True, slots=True)
class Facility:
    """One row of CMS's data, in CMS's own spelling. None means that CMS does not say."""

    kind: Kind
    name: str
    street: str
    city: str
    state: str
    zip_code: str
    stars: float | None = None
    phone: str | None = None
    has_emergency_services: bool | None = None
    category: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    ownership: str | None = None
    beds: int | None = None
    programs: str | None = None  # such as "Medicare and Medicaid"
    services: str | None = None

    @property
    def id(self) -> str:
        """A hash that a refresh does not change, so the buttons in a chat go on working."""
        key = "|".join([self.kind, self.name, self.street, self.zip_code])
        return hashlib.sha256(key.encode()).hexdigest()[:12]
