"""Conversation repair: how many messages and conversations it gets right, and what it costs."""

import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

import yaml

from assistant import Assistant, train
from benchmarks.frameworks import OURS
from benchmarks.repair_cases import Outcome, play_case, play_conversation, read_lines, setting_up
from benchmarks.setting import Setting, show

FORM_BOTS = ("restaurant", "dentist", "house", "bus")
PARCELS = Path(__file__).with_name("parcels")


def accuracy(setting: Setting) -> None:
    for has_repair in (False, True):
        by_kind: dict[str, list[Outcome]] = defaultdict(list)
        for name in FORM_BOTS:
            folder = _form_bot(setting, name, has_repair)
            [form] = yaml.safe_load((folder / "domain.yml").read_text())["forms"].values()
            slots = [slot for slot in form["required_slots"] if slot != "confirmed"]
            with Assistant.load(train(folder)) as bot:
                for case in read_lines(folder / "cases.jsonl"):
                    by_kind[case["kind"]].append(play_case(bot, case, slots))
        label = "with repair" if has_repair else "without"
        shares = {kind: 100 * mean(o.passed for o in found) for kind, found in by_kind.items()}
        for kind, share in [*shares.items(), ("mean of the kinds", mean(shares.values()))]:
            show(f"{kind}, {label}, %", f"{share:.1f}")
        outcomes = [outcome for found in by_kind.values() for outcome in found]
        harmful = sum(outcome.is_harmful for outcome in outcomes)
        show(f"unconfirmed bookings, {label}", f"{harmful} of {len(outcomes):,}")
    for source in (setting.bots.with_name("forms") / "clinic", PARCELS):
        folder = setting.folder(OURS, source.name, source)
        with Assistant.load(train(folder)) as bot:
            for file in sorted(folder.glob("*.jsonl")):
                outcomes = [play_conversation(bot, chat) for chat in read_lines(file)]
                passed, harmful = (
                    sum(o.passed for o in outcomes),
                    sum(o.is_harmful for o in outcomes),
                )
                result = f"{passed} of {len(outcomes)}, {harmful} with a wrong record"
                show(f"{source.name}, {file.stem}", result)


def cost(setting: Setting) -> None:
    """Times each bot without repair and with it, in turns, so that both meet the same noise."""
    seconds: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for name in FORM_BOTS:
        pair = [_form_bot(setting, name, has_repair) for has_repair in (False, True)]
        cache = str(setting.work / "vectors")
        for measure, variables in [
            ("training with no cache, s", {}),
            ("", {"ASSISTANT_CACHE_DIR": cache}),
            ("training with the vectors cached, s", {"ASSISTANT_CACHE_DIR": cache}),
        ]:
            for folder, times in zip(pair, seconds[measure], strict=True):
                times.append(OURS.run(folder, "train", "--force", **variables).seconds)
        with ExitStack() as opened:
            bots = [opened.enter_context(Assistant.load(folder)) for folder in pair]
            for number, case in enumerate(read_lines(pair[0] / "cases.jsonl")):
                for bot, times in zip(bots, seconds["median turn, ms"], strict=True):
                    for message in setting_up(case):
                        bot.respond(message, str(number))
                    began = time.perf_counter()
                    bot.respond(case["say"], str(number))
                    times.append(1000 * (time.perf_counter() - began))
    del seconds[""]  # those runs only filled the cache
    for measure, times in seconds.items():
        without, with_repair = map(median, times)
        show(
            measure,
            f"{without:.2f} without, {with_repair:.2f} with: {with_repair / without:.2f} times",
        )


def _form_bot(setting: Setting, name: str, has_repair: bool) -> Path:
    source = setting.bots.with_name("forms") / name
    folder = setting.folder(OURS, f"{name}-{'repair' if has_repair else 'plain'}", source)
    config = yaml.safe_load((folder / "config.yml").read_text()) | {"repair": has_repair}
    (folder / "config.yml").write_text(yaml.safe_dump(config))
    return folder
