"""Records what Rasa does in random conversations with each bot, for test_against_rasa.py.

Run it from the repository's root, with a Python that has Rasa 3.6.21, whenever a bot changes:

    /path/to/rasa/bin/python -m tests.differential.record [BOT ...]

To check conversations that nobody has seen, record them elsewhere and point the test there:

    /path/to/rasa/bin/python -m tests.differential.record --seed 7 --out /tmp/fresh
    RASA_RECORDINGS=/tmp/fresh .venv/bin/pytest -s tests/differential
"""

import argparse
import asyncio
import logging
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import yaml

from tests.differential.random_user import RandomUser
from tests.differential.recordings import BOTS, RECORDINGS, digest, observed, write_recording
from tests.processes import Process, free_port, http

TURNS = 12


def prepare_rasa():
    import jsonschema
    from rasa.utils.log_utils import configure_structlog

    configure_structlog(logging.CRITICAL)
    logging.disable(logging.ERROR)  # one action fails on purpose
    # Rasa checks its own schema anew for each reply of an action, which is most of a turn's time.
    # The replies are still checked against it.
    jsonschema.validators.validator_for({}).check_schema = lambda schema: None


@contextmanager
def action_server(folder):
    port = str(free_port())
    command = [sys.executable, "-m", "rasa_sdk", "--actions", "actions", "-p", port]
    server = Process(command, folder, folder / "log", os.environ | {"SANIC_HOST": "127.0.0.1"})

    def is_up():
        with suppress(OSError):
            return http(f"http://127.0.0.1:{port}/health")

    try:
        server.wait_for(is_up)
        yield f"http://127.0.0.1:{port}/webhook"
    finally:
        server.stop()


async def converse(agent, user, sender):
    from rasa.core.channels import CollectingOutputChannel, UserMessage

    turns, slots = [], {}
    for _ in range(TURNS):
        message, channel = user.say(slots.get("requested_slot")), CollectingOutputChannel()
        sent_at = time.time()
        await agent.handle_message(UserMessage(message, channel, sender))
        tracker = await agent.tracker_store.retrieve(sender)
        events = [event.as_dict() for event in tracker.events]
        slots = tracker.current_slot_values()
        turns.append(observed(message, channel.messages, slots, events, sent_at))
    return turns


def record(bot, seed, count, scratch):
    import rasa
    from rasa.core.agent import Agent
    from rasa.model_training import train_core
    from rasa.utils.endpoints import EndpointConfig

    bot_digest = digest(bot)
    folder = shutil.copytree(BOTS[bot], scratch / bot)
    habits = yaml.safe_load((folder / "user.yml").read_text("utf-8"))
    paths = [str(folder / name) for name in ("domain.yml", "config.yml", "data", "models")]
    model = train_core(*paths)
    conversations = []
    with action_server(folder) as url, closing(asyncio.new_event_loop()) as loop:
        asyncio.set_event_loop(loop)
        agent = Agent.load(model, action_endpoint=EndpointConfig(url))
        for number in range(count):
            user = RandomUser(habits, random.Random(f"{seed} {bot} {number}"))
            conversations.append(loop.run_until_complete(converse(agent, user, str(number))))
    about = {"rasa": rasa.__version__, "seed": seed, "digest": bot_digest}
    return about | {"conversations": conversations}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bots", nargs="*", metavar="BOT", help=f"any of {', '.join(BOTS)}")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--conversations", type=int, default=100, help="for each bot")
    parser.add_argument("--out", type=Path, default=RECORDINGS)
    arguments = parser.parse_args()
    if unknown := set(arguments.bots) - set(BOTS):
        parser.error(f"no such bot: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        # Rasa reads these as it is imported.
        os.environ.update(RASA_TELEMETRY_ENABLED="false", RASA_CACHE_DIRECTORY=f"{scratch}/cache")
        prepare_rasa()
        for bot in arguments.bots or BOTS:
            recording = record(bot, arguments.seed, arguments.conversations, Path(scratch))
            write_recording(arguments.out, bot, recording)
            print(f"Recorded {bot}.", flush=True)


if __name__ == "__main__":
    main()
