import re

import pytest

import assistant
from tests.bots import bot_files, write_files
from tests.processes import ASSISTANT, Process

RULES = """
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_hello}]}
- {rule: ring, steps: [{intent: ring}, {action: utter_ring}]}
- {rule: person, steps: [{intent: person}, {action: action_handoff}]}
- {rule: act, steps: [{intent: act}, {action: action_act}]}
"""
DOMAIN = """
actions: [action_act]
entities: [reply, wait_for, remind, restart, secret]
slots:
  secret: {type: any, mappings: [{type: from_entity, entity: secret}]}
"""
ACTIONS = """
import asyncio, datetime, os
from assistant.sdk.events import ReminderScheduled, Restarted

class Act(Action):
    def name(self):
        return "action_act"

    async def run(self, dispatcher, tracker, domain):
        given = {e["entity"]: e["value"] for e in tracker.latest_message["entities"]}
        if path := given.get("wait_for"):
            with open(f"{path}.runs", "a") as runs:
                runs.write(".")
            while not os.path.exists(path):
                await asyncio.sleep(0.02)
        if "reply" in given:
            dispatcher.utter_message(**given["reply"])
        if "remind" in given:
            when = datetime.datetime.now() + datetime.timedelta(seconds=given["remind"])
            return [ReminderScheduled("ring", when, kill_on_user_message=False)]
        return [Restarted()] if "restart" in given else []
"""
CREDENTIALS = """
socketio: {session_persistence: true}
webchat:
"""


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    files = bot_files(RULES, DOMAIN, actions=ACTIONS) | {"credentials.yml": CREDENTIALS}
    folder = write_files(tmp_path_factory.mktemp("webchat"), files)
    assistant.train(folder)
    return folder


@pytest.fixture(scope="session")
def server(folder):
    """One server with a bare `webchat:` and no --cors, which the tests share."""
    process = Process([*ASSISTANT, "run", "-p", "0", "--enable-api"], folder, folder / "server.log")
    try:
        announced = process.wait_for(lambda: re.search(r"chat is at (\S+)/chat\n", process.log))
        process.url = announced[1]
        yield process
    finally:
        process.stop()
    assert "Traceback" not in process.log, process.log


@pytest.fixture
def serve_with(serve, folder, tmp_path):
    """Starts a server of its own, with these settings of the web chat."""

    def start_server(settings, *flags):
        (tmp_path / "credentials.yml").write_text(f"webchat: {settings}")
        return serve(folder, "--credentials", tmp_path / "credentials.yml", *flags)

    return start_server
