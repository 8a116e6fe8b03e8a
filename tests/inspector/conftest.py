import re
import shutil

import pytest

import assistant
from tests.bots import write_files
from tests.inspector.client import Inspector
from tests.processes import ASSISTANT

PICTURE = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
BAKERY = {
    "config.yml": "language: en\n",
    "domain.yml": f"""
        # The bakery's domain.
        intents:
          - greet
          - order  # of any cake
          - hours
          - bye
        entities: [cake]
        slots:
          cake: {{type: unfeaturized}}
        actions: [action_bake]
        responses:
          utter_greet:
            - text: Welcome!
              image: "{PICTURE}"
              buttons: [{{title: Opening hours, payload: /hours}}]
          utter_hours: [{{text: We open at seven.}}]
          utter_bye: [{{text: Come again.}}]
          utter_default: [{{text: Pardon?}}]
        """,
    "actions.py": """
        from assistant.sdk import Action
        class Bake(Action):
            def name(self): return "action_bake"
            def run(self, dispatcher, tracker, domain):
                dispatcher.utter_message("One " + tracker.get_slot("cake") + " coming up.")
        """,
    "data/nlu.md": """
        <!-- Keep this note. -->
        ## intent:greet
        - hello
        - good morning
        - hi there

        ## intent:order
        - I would like a [brownie](cake)
        - one [muffin](cake) please
        - can I have a [scone](cake)

        ## intent:hours
        - when do you open
        - what are your opening hours
        - are you open on Sunday

        ## intent:bye
        - goodbye
        - see you later
        """,
    "data/stories.md": """
        ## an order
        * greet
          - utter_greet
        * order{"cake": "scone"}
          - action_bake
        > leaving

        ## a question
        * greet
          - utter_greet
        * hours
          - utter_hours
        > leaving

        ## the end
        > leaving
        * bye
          - utter_bye
        """,
}


@pytest.fixture(scope="session")
def trained_bakery(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("bakery"), BAKERY)
    assistant.train(folder)
    return folder


@pytest.fixture
def bakery(trained_bakery, tmp_path):
    return shutil.copytree(trained_bakery, tmp_path / "bakery")


@pytest.fixture
def customers(bakery, serve):
    """Stores some conversations, as a server does."""
    server = serve(bakery)
    for sender, messages in {
        "happy": ["hello", "one muffin please", "goodbye"],
        "<b>lost</b>": ["hello", "is there somewhere to park my car", "where can I park the car"],
        "crashed": ["/order"],
        "stranger": ["how many moons does Jupiter have", "is there car parking nearby"],
    }.items():
        for message in messages:
            server.say(message, sender)
    server.stop()


@pytest.fixture
def inspect(start):
    """Starts `assistant inspect` in a folder."""

    def start_inspector(folder):
        process = start([*ASSISTANT, "inspect", "--no-browser", "-p", "0"], folder)
        url = process.wait_for(lambda: re.search(r" running on (\S+)\n", process.log))[1]
        return Inspector(url, process)

    return start_inspector


@pytest.fixture
def inspector(bakery, inspect):
    return inspect(bakery)
