"""Plausible values for slots that conversation repair fills: in words, and as a slot holds them."""

import random
from collections import defaultdict
from datetime import date, timedelta
from typing import Any, NamedTuple

from assistant._project.model.domain import Slot
from assistant._project.model.project import Project

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAYS_OF_THE_YEAR = {"March 3": (3, 3), "the 14th of June": (6, 14), "October 21st": (10, 21)}
_TIMES = {"9am": "09:00", "10:30am": "10:30", "noon": "12:00", "2pm": "14:00", "15:30": "15:30"}
_NUMBERS = {"1": 1, "two": 2, "3": 3, "four": 4, "5": 5}
_PHONES = ("202-555-0142", "415 555 0134", "3125550199")
_NAMES = ("Ada Lovelace", "Maria Lopez", "Tom Baker", "Priya Shah")
_EMAILS = ("ada@example.com", "m.lopez@example.org", "tom99@example.net")
_ADDRESSES = ("12 Mill Lane", "48 Station Road", "7 Park Avenue")
_TEXTS = ("a cracked screen", "some old books", "a sore knee")
_MOST_EXAMPLES = 50


class Value(NamedTuple):
    words: str
    held: Any


class ValueGenerator:
    def __init__(self, project: Project, is_english: bool) -> None:
        self._is_english = is_english
        self._annotated: dict[str, list[Value]] = defaultdict(list)
        for example in project.nlu.examples:
            for mark in example.entities:
                words = example.text[mark.start : mark.end]
                value = Value(words, words if mark.value is None else mark.value)
                known = self._annotated[mark.entity]
                if len(known) < _MOST_EXAMPLES and value not in known:
                    known.append(value)

    def draw(self, slot: Slot, today: date, rng: random.Random, other_than: Any) -> Value | None:
        """A value for the slot, or None if only the author's examples or code can fill it."""
        values = self._mapped(slot) if slot.has_mappings else self._typed(slot, today)
        others = [value for value in values if value.held != other_than]
        return rng.choice(others) if others else None

    def _mapped(self, slot: Slot) -> list[Value]:
        plain = (
            mapping.entity
            for mapping in slot.mappings
            if mapping.type == "from_entity" and not (mapping.intents or mapping.conditions)
        )
        is_single = slot.type in ("text", "categorical", "any")
        return self._annotated.get(next(plain, None) or "", []) if is_single else []

    def _typed(self, slot: Slot, today: date) -> list[Value]:
        match slot.type:
            case "date":
                return [Value(words, day.isoformat()) for words, day in self._days(today).items()]
            case "time":
                return [Value(w if self._is_english else held, held) for w, held in _TIMES.items()]
            case "number" | "float":
                return [Value(w if self._is_english else str(n), n) for w, n in _NUMBERS.items()]
            case "phone":
                return [Value(words, "".join(filter(str.isdigit, words))) for words in _PHONES]
            case "categorical":
                return [Value(str(value), value) for value in slot.values]
            case "name" | "email":
                return [Value(w, w) for w in (_NAMES if slot.type == "name" else _EMAILS)]
            case "text":
                own = [value.words for value in self._annotated.get(slot.name, ())]
                usual = _ADDRESSES if "address" in slot.name.lower() else _TEXTS
                return [Value(words, words) for words in own or usual]
        return []

    def _days(self, today: date) -> dict[str, date]:
        """Days to come. Today is left out, since its name may also mean a week from now."""
        week = [today + timedelta(days) for days in range(1, 7)]
        if not self._is_english:
            return {day.isoformat(): day for day in week}
        days = {"tomorrow": week[0]} | {_WEEKDAYS[day.weekday()]: day for day in week}
        for words, (month, number) in _DAYS_OF_THE_YEAR.items():
            if (day := date(today.year, month, number)) != today:
                days[words] = day.replace(year=today.year + (day < today))
        return days
