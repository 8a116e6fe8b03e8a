"""Measures the Medicare Locator on CMS's files: places, conversations and emergencies."""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median

import yaml

import assistant
from actions.cms_files import read_facilities
from actions.data_source import current_data_source
from actions.facility import Facility, Kind
from actions.places import STATES, town_key
from assistant._evaluation.cases import read_cases
from assistant._project.problems import Problems
from benchmarks.setting import Setting, show

ROOT = Path(__file__).parents[1]
HELD_OUT = Path(__file__).with_name("medicare")
CONVERSATIONS = HELD_OUT / "test_conversations.yml"

# What the bot has just said, when each sentence about an emergency or a need comes.
MOMENTS = {
    "first": [],
    "asked where": ['/search_provider{"facility_type": "nursing home"}'],
    "after a list": ['/search_provider{"facility_type": "hospital", "location": "Boise, ID"}'],
}


def copy_locator(folder: Path) -> Path:
    for name in ("data", "actions"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("domain.yml", "config.yml"):
        shutil.copy(ROOT / name, folder)
    return folder


def accuracy(setting: Setting) -> None:
    data, folder = setting.corpora.with_name("medicare"), setting.work / "locator"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    model = assistant.train(copy_locator(folder))
    os.environ |= {"MEDICARE_DATA": str(data), "XDG_CACHE_HOME": str(folder / "cache")}
    began = time.perf_counter()
    current_data_source()
    show("locator: build the index", f"{time.perf_counter() - began:.1f} s")
    with assistant.Assistant.load(model) as bot:
        missed = list(misses(bot, data, seed=2026))
        show("locator: 200 places", f"{200 - len(missed)} found; missed {missed}")
        for moment in MOMENTS:
            for label, wrong in wrong_alarms(bot, moment).items():
                show(f"locator: {label}, {moment}", f"{len(wrong)} wrong: {wrong}")
        times = list(_turn_times(bot))
    show("locator: a turn", f"{median(times):.1f} ms, at most {max(times):.1f}")
    show("locator: conversations that end rightly", f"{passed(folder, only_last=True)} of 60")
    show("locator: conversations right in every turn", f"{passed(folder, only_last=False)} of 60")


def passed(folder: Path, *, only_last: bool) -> int:
    """Counts the conversations that the trained bot passes, perhaps by their last turn alone."""
    cases = yaml.safe_load(CONVERSATIONS.read_text())["test_cases"]
    for steps in (case["steps"] for case in cases if only_last):
        last = max(at for at, step in enumerate(steps) if "user" in step)
        steps[:last] = [step for step in steps[:last] if "user" in step]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, CONVERSATIONS.name).write_text(yaml.safe_dump({"test_cases": cases}))
        command = [sys.executable, "-m", "assistant", "test", "conversations", "-s", scratch]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return int(re.findall(r"Conversations: (\d+) of 60 passed", done.stdout)[0])


def _turn_times(bot: assistant.Assistant) -> Iterator[float]:
    for case in read_cases([CONVERSATIONS], Problems()):
        for exchange in case.exchanges:
            began = time.perf_counter()
            bot.respond(exchange.text, case.name)
            yield 1000 * (time.perf_counter() - began)


def wrong_alarms(bot: assistant.Assistant, moment: str) -> dict[str, list[str]]:
    """Returns the emergencies that get no emergency message, and the ordinary needs that do."""
    wrong: dict[str, list[str]] = {}
    for label, texts in yaml.safe_load((HELD_OUT / "emergencies.yml").read_text()).items():
        wrong[label] = []
        for text in texts:
            sender = f"{moment} {text}"
            replies = [bot.respond(message, sender) for message in [*MOMENTS[moment], text]][-1]
            if ("text 988" in replies[0]["text"]) != (label == "emergencies"):
                wrong[label].append(text)
    return wrong


def misses(
    bot: assistant.Assistant, data: Path, seed: int, templates: list[list[str]] | None = None
) -> Iterator[list[str]]:
    """Sends 200 requests, and yields those that got no facility of that kind in that place."""
    templates = templates or yaml.safe_load((HELD_OUT / "places.yml").read_text())
    everything = _facilities(data)
    for number, (facility, messages) in enumerate(_requests(data, seed, templates)):
        sender = f"{seed} {number}"
        replies = [bot.respond(message, sender) for message in messages][-1]
        if any(reply.get("text", "").startswith("Which ") for reply in replies):
            bot.respond(STATES[facility.state], sender)
        listed = set(bot.tracker(sender)["slots"]["listed"] or ())
        by_zip_code = facility.zip_code in messages[-1]
        found = (everything[facility_id] for facility_id in listed)
        if _place(facility, by_zip_code) not in [_place(other, by_zip_code) for other in found]:
            yield messages


def _place(facility: Facility, by_zip_code: bool) -> tuple[Kind, str]:
    town = town_key(facility.city) + facility.state
    return facility.kind, facility.zip_code if by_zip_code else town


@cache
def _facilities(data: Path) -> dict[str, Facility]:
    return {f.id: f for path in sorted(data.glob("*.csv")) for f in read_facilities(path)}


def _requests(
    data: Path, seed: int, templates: list[list[str]]
) -> Iterator[tuple[Facility, list[str]]]:
    """Yields 200 requests. Each town is as likely as any other, however small."""
    rng = random.Random(seed)
    towns = {_place(facility, False): facility for facility in _facilities(data).values()}
    for facility in rng.sample(list(towns.values()), 200):
        city, state = facility.city.title(), facility.state
        spellings = [f"{city}, {state}", f"{city} {state}".lower(), f"{city}, {STATES[state]}"]
        place = rng.choice([*spellings, city, facility.zip_code])
        yield (
            facility,
            [text.format(kind=facility.kind, place=place) for text in rng.choice(templates)],
        )
