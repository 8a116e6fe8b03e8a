import threading
from contextlib import ExitStack
from dataclasses import replace
from http.server import ThreadingHTTPServer

import pytest
import yaml

import assistant
from assistant._model.nlu import load_interpreter
from assistant._plugins.namespace import Namespace
from assistant._project.problems import Problems
from assistant._training.nlu.trainer import train_nlu
from assistant._training.preparation import ProjectPaths, prepare
from assistant._training.progress import Progress

TRAVEL = """\
## intent:greet
- hello
- hi there
- good morning
- hey
- hello, how are you

## intent:thank
- thanks
- thank you very much
- that was helpful
- cheers

## intent:applaud
- 👏
- bravo

## intent:complain
- 😡
- this is terrible
- your service is awful

## intent:book_flight
- fly from [Berlin]{"entity": "city", "role": "from"} to [Paris]{"entity": "city", "role": "to"}
- a flight from [Rome]{"entity": "city", "role": "from"} to [Oslo]{"entity": "city", "role": "to"}
- go to [Madrid]{"entity": "city", "role": "to"} from [Vienna]{"entity": "city", "role": "from"}
- book a flight to [New York]{"entity": "city", "role": "to"}
- I want to fly to [the big apple]{"entity": "city", "role": "to", "value": "New York"}
- I need a plane ticket to [London]{"entity": "city", "role": "to"}
- flights leaving from [Lisbon]{"entity": "city", "role": "from"}

## intent:order_coffee
- a [small](size) coffee please
- I would like a [large](size) latte
- get me a [large](size) cappuccino
- can I have a [small](size) espresso

## intent:order_meals
- [fish]{"entity": "meal", "group": "1"} for me and [pasta]{"entity": "meal", "group": "2"} for her
- [rice]{"entity": "meal", "group": "1"} for me and [soup]{"entity": "meal", "group": "2"} for him
- [salad]{"entity": "meal", "group": "1"} for me, [beef]{"entity": "meal", "group": "2"} for my son

## intent:find_booking
- where is booking [AB1234](reference)
- look up my booking [XY9876](reference)
- my reference is [QT5501](reference)
- show bookings from[3Mar20](date)
- list bookings from[12Jan21](date)
- open [Lopez](name)'s file
- show me [Miller](name)'s file

## intent:faq/luggage
- how much luggage can I take
- what is the baggage allowance
- how heavy may my suitcase be

## intent:faq/pets
- can I bring my dog
- are pets allowed on board
- may my cat travel with me

## synonym:New York
- NYC

## synonym:medium
- regular

## regex:reference
- [A-Z]{2}\\d{4}

## lookup:size
- small
- medium
- large

## lookup:airline
- Lufthansa
- Air France
"""

DOMAIN = """\
responses:
  utter_faq/luggage:
  - text: One bag of 23 kg.
  utter_faq/pets:
  - text: Small pets fly free.
"""


@pytest.fixture(scope="session")
def write_project(tmp_path_factory):
    """Writes Markdown NLU data, a config and any other files into a new folder."""

    def write(nlu=TRAVEL, files=None, **config):
        folder = tmp_path_factory.mktemp("bot")
        (folder / "data").mkdir()
        contents = {
            "data/nlu.md": nlu,
            "domain.yml": DOMAIN,
            "config.yml": yaml.safe_dump({"language": "en", **config}),
            **(files or {}),
        }
        for name, content in contents.items():
            (folder / name).write_text(content, "utf-8")
        return folder

    return write


@pytest.fixture
def trained(write_project):
    """Trains a project, given as to `write_project`, and loads it."""
    with ExitStack() as bots:

        def train(*args, **kwargs):
            model = assistant.train(write_project(*args, **kwargs))
            return bots.enter_context(assistant.Assistant.load(model))

        yield train


@pytest.fixture(scope="session")
def interpreter(write_project):
    """As `trained`, but quicker: with no archive, and with the encoder only if asked for."""

    def train(*args, encoder=False, **kwargs):
        folder, problems = write_project(*args, **kwargs), Problems()
        prepared = prepare(
            ProjectPaths(folder, folder / "config.yml", None, [folder / "data"]), problems
        )
        problems.raise_errors()
        plan = prepared.nlu if encoder else replace(prepared.nlu, encoder=None)
        namespace = Namespace(folder)
        trained = train_nlu(prepared.project.nlu, plan, Progress(), namespace)
        return load_interpreter(trained.files, namespace)

    return train


@pytest.fixture
def brief_tagger_training(monkeypatch):
    """For tests that need a tagger, but not an accurate one."""
    monkeypatch.setattr("assistant._training.entities.tagger._MIN_STEPS", 5)
    monkeypatch.setattr("assistant._training.entities.tagger._EPOCHS", 1)


@pytest.fixture(scope="session")
def travel(write_project):
    """A small bot on the default pipeline."""
    with assistant.Assistant.load(assistant.train(write_project())) as bot:
        yield bot


@pytest.fixture
def serve():
    """Starts a stand-in server on loopback, whose `requests` its handler may add to."""
    with ExitStack() as servers:

        def start(handler):
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            server.url = f"http://127.0.0.1:{server.server_port}"
            server.requests = []
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            servers.callback(server.shutdown)
            return server

        yield start
