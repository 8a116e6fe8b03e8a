"""What is asked of a fixture: once by the release that made it, and again by each test."""

import json
import math
import shutil
from collections import Counter
from pathlib import Path

from assistant.sources import load_agent
from assistant.sources.games import Game

HERE = Path(__file__).parent
RELEASES = sorted(folder for folder in HERE.glob("v[0-9]*") if folder.is_dir())
MODEL = "models/model.tar.gz"
STORY = "tw-tiny.z8"
ROUTE = ["go south", "open bureau", "take laptop from bureau"]  # which wins it


def read(path):
    return json.loads(path.read_text("utf-8"))


def take_turn(bot, text, sender):
    """The replies to `text`, who chose each action, and the slots and the form afterwards."""
    before = len(bot.tracker(sender)["events"])
    replies = bot.respond(text, sender)
    tracker = bot.tracker(sender)
    actions = [event for event in tracker["events"][before:] if event["event"] == "action"]
    return {
        "text": text,
        "replies": [{k: v for k, v in reply.items() if k != "recipient_id"} for reply in replies],
        "actions": [[event["name"], event["policy"], event["confidence"]] for event in actions],
        "slots": {name: value for name, value in tracker["slots"].items() if value is not None},
        "form": tracker["active_loop"].get("name"),
    }


def shown_domain(bot):
    """The domain as a custom action gets it."""
    [reply] = bot.respond("/show_domain", "domain")
    return reply["custom"]


def differences(found, recorded, at="$"):
    """Where two JSON values differ. Floats may be a thousandth apart."""
    if isinstance(found, dict) and isinstance(recorded, dict) and found.keys() == recorded.keys():
        return [d for key in found for d in differences(found[key], recorded[key], f"{at}.{key}")]
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        pairs = enumerate(zip(found, recorded, strict=True))
        return [d for index, pair in pairs for d in differences(*pair, f"{at}[{index}]")]
    if isinstance(found, float) and isinstance(recorded, float):
        same = math.isclose(found, recorded, rel_tol=0, abs_tol=1e-3)
    else:
        same = type(found) is type(recorded) and found == recorded
    return [] if same else [f"{at} is {found!r}, and the release gave {recorded!r}"]


def rankings(model):
    """A retrieval model's order of its own replies through an episode, and then of others."""
    asked = [{"text": text, "eval_labels": ["yes"]} for text in ("hello", "any music?", "dinner?")]
    asked.append(
        {"text": "is it cold?", "label_candidates": ["soup", "in winter", "a piano", "no"]}
    )
    with load_agent(model_file=model) as agent:
        ranked = []
        for message in asked:
            agent.observe(message)
            ranked.append(agent.act()["text_candidates"])
    return ranked


def write_story(folder):
    """Puts the generated game in `folder`, the same on any day.

    Checkpoints and saved games hold a story's digest, and its header has the day it was compiled.
    """
    with Game("textworld-tiny") as game:
        story = game.path.read_bytes()
        shutil.copy(game.path.with_suffix(".json"), folder / "tw-tiny.json")
    (path := folder / STORY).write_bytes(story[:18] + b"000101" + story[24:])
    return path


def choices(checkpoint, story):
    """How often a learner draws each command, from one seed, at each step of the winning route."""
    drawn = []
    with load_agent(model_file=checkpoint) as agent, Game(story) as game:
        agent.reset(1)
        draws = 300 if agent.id == "drrn" else 25  # its values lie close together
        seen = game.reset()
        for command in ROUTE:
            fields = {"inventory": seen.inventory, "description": seen.description}
            fields["label_candidates"] = sorted(game.valid_actions())
            drawn.append(
                dict(Counter(agent.respond(seen.narration, **fields) for _ in range(draws)))
            )
            seen = game.step(command)
    return drawn
