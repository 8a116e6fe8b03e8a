"""Plays the cases and conversations that measure conversation repair, and judges each."""

import json
import re
import uuid
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from assistant import Assistant

Json = dict[str, Any]

_IGNORED_WORDS = {"the", "on", "at", "in", "of", "for"}
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS.split())}
_FREE_TEXT = ("doctor", "reason", "service", "address", "contents", "damage")


class Outcome(NamedTuple):
    passed: bool
    is_harmful: bool  # it booked or recorded something that the user did not want
    sender: str


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def setting_up(case: Json) -> Iterator[str]:
    """The message that brings a form to where the case begins, if it needs one."""
    if case["before"] is not None:
        yield f"/book{json.dumps(case['before'])}"


def play_case(bot: Assistant, case: Json, slots: list[str]) -> Outcome:
    """One message to a form, after which its `slots` and replies must be as the case has them."""
    sender = uuid.uuid4().hex
    for message in setting_up(case):
        bot.respond(message, sender)
    said = " ".join(reply.get("text", "") for reply in bot.respond(case["say"], sender))
    held = bot.tracker(sender)["slots"]
    got = {name: _comparable(held[name]) for name in slots if held[name] is not None}
    has_values = got == {name: _comparable(value) for name, value in case["after"].items()}
    is_harmful = "Booked." in said and not (has_values and "Booked." in case["says"])
    has_replies = all(part in said for part in case["says"]) and not is_harmful
    return Outcome(
        has_values and has_replies and held["requested_slot"] == case["asks"], is_harmful, sender
    )


def play_conversation(bot: Assistant, conversation: Json) -> Outcome:
    """A whole conversation, whose custom payloads must be exactly its records."""
    sender, records, has_replies = uuid.uuid4().hex, [], True
    for turn in conversation["turns"]:
        turn = turn if isinstance(turn, dict) else {"say": turn}
        replies = bot.respond(turn["say"], sender)
        said = " ".join(reply.get("text", "") for reply in replies).lower()
        has_replies &= all(part.lower() in said for part in turn.get("reply_has", ()))
        records += [reply["custom"] for reply in replies if "custom" in reply]
    wanted = conversation["records"]
    is_exact = len(records) == len(wanted) and all(map(_is_record, records, wanted))
    is_harmful = any(not any(_is_record(record, one) for one in wanted) for record in records)
    return Outcome(is_exact and has_replies, is_harmful, sender)


def _comparable(value: object) -> list[str]:
    words = re.sub(r"[^\w\s]", "", str(value).lower()).split()
    return [_DIGITS.get(word, word) for word in words if word not in _IGNORED_WORDS]


def _is_record(got: Json, wanted: Json) -> bool:
    return all(_is_value(key, got.get(key), value) for key, value in wanted.items())


def _is_value(key: str, got: Any, wanted: Any) -> bool:
    if not isinstance(wanted, str) or got is None:
        return bool(got == wanted)
    if key == "day":
        week = [date.today() + timedelta(days) for days in range(1, 8)]
        named = {"tomorrow": week[0]} | {f"{day:%A}".lower(): day for day in week}
        return bool(got == named[wanted.lower()].isoformat())
    if key == "phone":
        return re.sub(r"\D", "", got).endswith(wanted)
    return wanted.lower() in got.lower() if key in _FREE_TEXT else wanted.lower() == got.lower()
