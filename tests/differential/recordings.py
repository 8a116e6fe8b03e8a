"""The bots, and the files that keep what Rasa did with them. Both Pythons import this."""

import gzip
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BOTS = {folder.name: folder for folder in sorted((HERE / "bots").iterdir())}
RECORDINGS = HERE / "recordings"


class Turn(NamedTuple):
    message: str
    replies: list
    slots: dict  # those that are set
    steps: list  # what was logged, to explain a difference; not compared


def observed(message, replies, slots, events, sent_at):
    """`events` are the tracker's, as JSON."""
    steps = [
        event["name"] if event["event"] == "action" else event["event"]
        for event in events
        if event["timestamp"] >= sent_at
        and event["event"] not in ("bot", "slot", "user_featurization")
    ]
    return Turn(
        message,
        [{key: part for key, part in reply.items() if key != "recipient_id"} for reply in replies],
        {name: value for name, value in slots.items() if value is not None},
        steps,
    )


def digest(bot):
    """Changes with any file that a recording depends on."""
    folder = BOTS[bot]
    files = sorted([*folder.rglob("*.yml"), *folder.rglob("*.py")])
    texts = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def write_recording(folder, bot, recording):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{bot}.json.gz").write_bytes(gzip.compress(json.dumps(recording).encode(), mtime=0))


def read_recording(folder, bot):
    recording = json.loads(gzip.decompress((folder / f"{bot}.json.gz").read_bytes()))
    conversations = [[Turn(*turn) for turn in turns] for turns in recording["conversations"]]
    return recording | {"conversations": conversations}
