"""Queries the index: the overview's figures, and the conversations behind each."""

import json
from collections import Counter, defaultdict
from datetime import date
from sqlite3 import Connection
from typing import Annotated, Any

import msgspec

from assistant._conversation.serialisation import Json
from assistant._inspector.review.facts import (
    HANDED_OFF,
    INTENT,
    MESSAGE,
    MISS,
    TROUBLE,
    Fact,
    Miss,
    normalised,
)
from assistant._inspector.review.form_runs import FINISHED, GAVE_UP, OPEN
from assistant._inspector.review.turn_tags import FALLBACK, UNLIKELY, WEIGHTS, ExpectedIntents

STARTED = "started"  # selects every outcome of a form
PAGE = 50  # conversations

_COMMONEST = 10
_MOST_WORDS = 20  # of a search
_PUNCTUATION = '"“”,.;:!?'
_MOST_DAYS = 3660
_OUTCOMES = (FINISHED, GAVE_UP, OPEN)
_IN_PERIOD = "day BETWEEN :first AND :last"
_UNLIKELY = f"""
    SELECT day, conversation, count FROM json_each(:unlikely) CROSS JOIN facts
    WHERE kind = '{INTENT}' AND name = json_extract(value, '$[0]')
    AND detail = json_extract(value, '$[1]')"""


class Period(msgspec.Struct, frozen=True):
    """The first and last day, both included."""

    first: date = date.min
    last: date = date.max
    refresh: bool = False  # look for changes in the store first

    @property
    def days(self) -> dict[str, int]:
        return {"first": self.first.toordinal(), "last": self.last.toordinal()}


class Selection(Period, frozen=True):
    """The conversations that have a fact in the period, and all words of `search`."""

    kind: str = MESSAGE
    name: str | None = None
    detail: str | None = None
    search: str = ""
    newest_first: bool = False
    page: Annotated[int, msgspec.Meta(ge=0)] = 0

    @property
    def kinds(self) -> tuple[str, ...]:
        return _OUTCOMES if self.kind == STARTED else (self.kind,)

    def matches(self, fact: Fact) -> bool:
        is_named = self.name in (None, fact.name) and self.detail in (None, fact.detail)
        is_in_period = self.first.toordinal() <= fact.day <= self.last.toordinal()
        return fact.kind in self.kinds and is_named and is_in_period


def overview(index: Connection, period: Period, scale: float = 1) -> Json:
    """The period's figures. `scale` is how many conversations each of the index's stands for."""

    def select(columns: str, kind: str, rest: str = "") -> list[Any]:
        query = f"SELECT {columns} FROM facts WHERE kind = :kind AND {_IN_PERIOD} {rest}"
        rows = index.execute(query, period.days | {"kind": kind})
        return [(*keys, round(count * scale)) for *keys, count in rows]

    totals, daily = {}, {}
    for title, kind, name in (
        ("conversations", MESSAGE, ""),
        ("fallback", TROUBLE, FALLBACK),
        ("handoff", HANDED_OFF, ""),
    ):
        named = f"AND name = '{name}' AND detail = ''"
        totals[title] = select("count(DISTINCT conversation)", kind, named)[0][0]
        daily[title] = dict(select("day, count(*)", kind, f"{named} GROUP BY day"))
    least = 1 if scale == 1 else 2  # what a sample has once may be unique
    commonest = f"GROUP BY name HAVING sum(count) >= {least} ORDER BY 2 DESC, 1 LIMIT {_COMMONEST}"
    forms: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for outcome in _OUTCOMES:
        for form, slot, count in select("name, detail, sum(count)", outcome, "GROUP BY 1, 2"):
            forms[form][outcome, slot] = count
    return {
        "totals": totals,
        "days": [
            {"day": date.fromordinal(day)} | {title: daily[title].get(day, 0) for title in daily}
            for day in _days(period, [*daily["conversations"]])
        ],
        "intents": select("name, sum(count)", INTENT, commonest),
        "misses": select("name, sum(count)", MISS, commonest),
        "forms": [_form(*pair) for pair in sorted(forms.items(), key=lambda p: -p[1].total())],
    }


def _days(period: Period, active: list[int]) -> range:
    """The period's days. An open end is the first or last day with a conversation."""
    today = date.today().toordinal()
    last = max([*active, today]) if period.last == date.max else period.last.toordinal()
    first = min([*active, last]) if period.first == date.min else period.first.toordinal()
    return range(max(first, last - _MOST_DAYS), last + 1)


def _form(name: str, counts: Counter[tuple[str, str]]) -> Json:
    questions = [(slot, n) for (outcome, slot), n in counts.most_common() if outcome == GAVE_UP]
    return {
        "name": name,
        "started": counts.total(),
        "finished": counts[FINISHED, ""],
        "open": counts[OPEN, ""],
        "gave_up": sum(count for _, count in questions),
        "questions": questions,
    }


def conversations(
    index: Connection, selection: Selection, expected: ExpectedIntents
) -> tuple[int, int, list[tuple[str, float]]]:
    """How many are selected, the nearest page that exists, and its ids and times."""
    pairs = index.execute("SELECT DISTINCT name, detail FROM facts WHERE kind = ?", [INTENT])
    unlikely = [pair for pair in pairs if expected.is_unlikely(*pair)]
    values: Json = selection.days | {"name": selection.name, "detail": selection.detail}
    values |= {"unlikely": json.dumps(unlikely), "kinds": json.dumps(selection.kinds)}
    facts = "facts WHERE kind IN (SELECT value FROM json_each(:kinds)) AND"
    facts += "".join(
        f" {key} = :{key} AND" for key in ("name", "detail") if values[key] is not None
    )
    if (selection.kind, selection.name) == (TROUBLE, UNLIKELY):
        facts = f"({_UNLIKELY}) WHERE"
    conditions = [f"id IN (SELECT conversation FROM {facts} {_IN_PERIOD})"]
    for number, word in enumerate(search_words(selection.search)):
        conditions.append(f"instr(words, :word{number})")
        values[f"word{number}"] = word
    where = " AND ".join(conditions)
    [total] = index.execute(f"SELECT count(*) FROM conversations WHERE {where}", values).fetchone()
    page = min(selection.page, max(total - 1, 0) // PAGE)
    weight = f"weight + {WEIGHTS[UNLIKELY]} * coalesce(unlikely, 0) DESC,"
    query = f"""
        SELECT sender, updated FROM conversations LEFT JOIN (
            SELECT conversation, sum(count) AS unlikely FROM ({_UNLIKELY}) GROUP BY conversation
        ) ON conversation = id
        WHERE {where} ORDER BY {"" if selection.newest_first else weight} updated DESC, sender
        LIMIT {PAGE} OFFSET {page * PAGE}"""
    return total, page, index.execute(query, values).fetchall()


def search_words(search: str) -> list[str]:
    return [word.strip(_PUNCTUATION) or word for word in normalised(search).split()[:_MOST_WORDS]]


def misses(index: Connection, period: Period) -> list[tuple[str, int, Miss]]:
    """Each missed text, the commonest and newest first, with its count and its last reading."""
    query = f"""
        SELECT name, sum(count), max(day), detail FROM facts WHERE kind = :kind AND {_IN_PERIOD}
        GROUP BY name ORDER BY 2 DESC, 3 DESC"""
    rows = index.execute(query, period.days | {"kind": MISS})
    return [(text, count, msgspec.json.decode(miss, type=Miss)) for text, count, _, miss in rows]
