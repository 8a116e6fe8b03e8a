"""Asks the Medicare Locator for places drawn at random from CMS's files."""

import os
import random
import shutil
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median

import assistant
from actions.cms_files import read_facilities
from actions.data_source import current_data_source
from actions.facility import Facility, Kind
from actions.mentions import find_place
from actions.places import STATES, town_key
from benchmarks.setting import Setting, show

ROOT = Path(__file__).parents[1]

# Model-written, and none is in the bot's data. A list of two is a request and then an answer.
TEMPLATES = [
    ["Could you dig up a {kind} somewhere in {place}?"],
    ["grandpa just moved to {place} and has to have a {kind}"],
    ["{place} - what do you have by way of a {kind}"],
    ["trying to track down a decent {kind} around {place} asap"],
    ["Point me to a {kind} in {place} that accepts my coverage."],
    ["we're relocating to {place}. Which {kind} would be closest?"],
    ["{kind} options, {place}"],
    ["I'd be grateful for a {kind}", "{place}"],
    ["gotta find a {kind}", "somewhere near {place} would be ideal"],
    ["a {kind} is what I'm after", "We're over in {place}."],
]


def copy_locator(folder: Path) -> Path:
    for name in ("data", "actions"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("domain.yml", "config.yml"):
        shutil.copy(ROOT / name, folder)
    return folder


def random_places(setting: Setting) -> None:
    data, folder = setting.corpora.with_name("medicare"), setting.work / "locator"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    model = assistant.train(copy_locator(folder))
    os.environ |= {"MEDICARE_DATA": str(data), "XDG_CACHE_HOME": str(folder / "cache")}
    began = time.perf_counter()
    directory = current_data_source().directory
    show("locator: build the index", f"{time.perf_counter() - began:.1f} s")
    with assistant.Assistant.load(model) as bot:
        missed = list(misses(bot, data, seed=2026))
    show("locator: 200 places", f"{200 - len(missed)} found; missed {missed}")
    times = []
    for facility, messages in _requests(data, 2026, TEMPLATES):
        began = time.perf_counter()
        if mention := find_place(messages[-1], directory):
            for place in mention.places[:1]:
                directory.search(facility.kind, place)
        times.append(1000 * (time.perf_counter() - began))
    show("locator: find the place and search", f"{median(times):.1f} ms, at most {max(times):.1f}")


def misses(
    bot: assistant.Assistant, data: Path, seed: int, templates: list[list[str]] = TEMPLATES
) -> Iterator[list[str]]:
    """Sends 200 requests, and yields those that got no facility of that kind in that place."""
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
