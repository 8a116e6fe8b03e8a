"""A health care facility, and the kinds that the bot can find."""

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

    @classmethod
    def named_in(cls, text: str) -> "Kind | None":
        """The kind that a slot's value means, for wordings that data/nlu.md has no synonym for."""
        words = text.lower().replace("_", " ").replace("-", " ")
        return next((kind for clue, kind in _CLUES.items() if clue in words), None)


# The first clue found decides: "home nursing" is not a nursing home.
_CLUES = {
    "home health": Kind.HOME_HEALTH,
    "home care": Kind.HOME_HEALTH,
    "home nurs": Kind.HOME_HEALTH,
    "agenc": Kind.HOME_HEALTH,
    "nursing": Kind.NURSING_HOME,
    "care home": Kind.NURSING_HOME,
    "hospit": Kind.HOSPITAL,
    "medical cent": Kind.HOSPITAL,
}


@dataclass(frozen=True, slots=True)
class Facility:
    """One row of CMS's data, in CMS's own spelling."""

    kind: Kind
    name: str
    street: str
    city: str
    state: str
    zip_code: str
    stars: float | None = None
    has_emergency_room: bool = False
