"""What is asked of a fixture: once by the release that made it, and again by each test."""

import json
import math
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(folder for folder in HERE.glob("v[0-9]*") if folder.is_dir())
MODEL = "models/model.tar.gz"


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
