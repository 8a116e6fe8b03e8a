import re
import uuid
from datetime import datetime

import pytest
import time_machine

import assistant
from assistant._repair.words import normalised
from assistant._training.repair.examples import built_in_texts
from tests.bots import Chat, write_files
from tests.repair.hotel import ANSWERS, DATA, HOTEL

MONDAY = datetime(2027, 1, 4, 9).astimezone()


class Guest(Chat):
    def __init__(self, bot, trained):
        super().__init__(bot, uuid.uuid4().hex)
        self._trained = trained

    def asked_for(self, slot, task=None):
        """Answers a form's questions until it asks for `slot`."""
        task = task or next(task for task, answers in ANSWERS.items() if slot in answers)
        self(task)
        while (asked := self.asked) != slot:
            self(ANSWERS[task][asked])
            assert self.asked != asked
        return self

    def says(self, message):
        """The replies to a message that no model has learned from."""
        assert normalised(message) not in self._trained, "that is a training example"
        return self(message)

    def changes(self, message):
        """The slots that the message changes, with their new values."""
        before = self.tracker["slots"]
        self.says(message)
        after = self.tracker["slots"].items()
        return {n: value for n, value in after if value != before[n] and n != "requested_slot"}

    @property
    def asked(self):
        return self.slots.get("requested_slot")


def trained_bot(folder, files, data):
    """Yields the bot, and every sentence that it was trained on."""
    own = re.findall(r"(?m)^    - (.*)", re.sub(r"]\(\w+\)", "", data))
    with assistant.Assistant.load(assistant.train(write_files(folder, files))) as bot:
        yield bot, {normalised(text) for text in own + built_in_texts("en")}


@pytest.fixture(scope="session")
def hotel(tmp_path_factory):
    yield from trained_bot(tmp_path_factory.mktemp("hotel"), HOTEL, DATA)


@pytest.fixture
def guest(hotel):
    """A new conversation with the hotel's bot, on Monday 4 January 2027."""
    with time_machine.travel(MONDAY):
        yield Guest(*hotel)
