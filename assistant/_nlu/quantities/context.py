"""The locale and the reference time that a text is parsed with."""

import re
from dataclasses import dataclass
from datetime import datetime

_MONTH_FIRST_LANGUAGES = {"hu", "ja", "ko", "zh"}
_MONTH_FIRST_ENGLISH = {"", "CA", "PH", "US"}
_POINT_LANGUAGES = {"ar", "bn", "en", "he", "hi", "ja", "ko", "ms", "sw", "ta", "th", "zh"}
_TWELVE_HOUR_LANGUAGES = {"en", "es", "pt"}
_POINT_REGIONS = {"CH", "MX", "US"}


@dataclass(frozen=True, slots=True)
class Locale:
    language: str
    region: str

    @classmethod
    def named(cls, name: str) -> "Locale":
        """Parses a name such as `en`, `en_GB` or `pt-br`."""
        language, *rest = re.split("[-_.]", name.strip())
        return cls(language.lower(), next((part.upper() for part in rest if len(part) == 2), ""))

    @property
    def month_first(self) -> bool:
        if self.language == "en":
            return self.region in _MONTH_FIRST_ENGLISH
        return self.language in _MONTH_FIRST_LANGUAGES

    @property
    def twelve_hour(self) -> bool:
        """Whether "4:30" may be in the afternoon."""
        return self.language in _TWELVE_HOUR_LANGUAGES

    @property
    def decimal_point(self) -> bool:
        return self.language in _POINT_LANGUAGES or self.region in _POINT_REGIONS


@dataclass(frozen=True, slots=True)
class Context:
    locale: Locale
    now: datetime  # in the user's time zone
