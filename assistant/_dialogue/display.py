"""Shows the values of typed slots as people write them."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time
from typing import Any

from assistant._conversation.tracker import Tracker

_NOT_GIVEN = "-"


def shown_values(values: Mapping[str, Any], tracker: Tracker) -> dict[str, Any]:
    """Those of the slots' `values` that a response shows in another form than they are held in."""
    repair, slots = tracker.domain.repair, tracker.domain.slots
    if repair is None:
        return {}
    locale = repair.language.lower().replace("_", "-")
    shown = {name: _NOT_GIVEN for name in tracker.current.collected_by if values.get(name) is None}
    for name, value in values.items():
        if name in slots and isinstance(value, str):
            with suppress(ValueError):  # an action has put something else there
                if slots[name].type == "date":
                    shown[name] = _day(date.fromisoformat(value), locale)
                elif slots[name].type == "time" and locale.startswith("en"):
                    shown[name] = _clock(time.fromisoformat(value))
    return shown


def _day(day: date, locale: str) -> str:
    if not locale.startswith("en"):
        if locale.startswith(("hu", "ja", "ko", "sv", "zh")):
            return day.isoformat()
        return f"{day:%d.%m.%Y}" if locale.startswith(("de", "pl", "ru")) else f"{day:%d/%m/%Y}"
    is_american = locale in ("en", "english", "en-us", "en-ca")
    written = f"{day:%A}, {day:%B} {day.day}" if is_american else f"{day:%A} {day.day} {day:%B}"
    is_near = 0 <= (day - date.today()).days < 300
    return written if is_near else f"{written}{',' * is_american} {day.year}"


def _clock(clock: time) -> str:
    minutes = f":{clock.minute:02}" if clock.minute else ""
    return f"{clock.hour % 12 or 12}{minutes} {'am' if clock.hour < 12 else 'pm'}"
