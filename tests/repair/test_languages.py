"""Conversation repair in languages other than English."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from assistant._repair.analysis.quantities import QuantityFinder
from assistant._repair.words import Lexicon, split_words
from assistant._training.repair.examples import word_lists
from tests.repair.conftest import MONDAY


@pytest.mark.slow
def test_a_spanish_bot_passes_its_conversations(command, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("floristeria"), tmp_path / "bot")
    assert "in English" not in command(folder, "train")
    assert "20 of 20 passed" in command(folder, "test", "conversations", "-s", "conversations.yml")


@pytest.mark.parametrize(
    ("language", "text", "day", "clock"),
    [
        ("es", "pasado mañana", date(2027, 1, 6), None),
        ("es", "mañana por la mañana a las 9", date(2027, 1, 5), "9:00"),
        ("es", "a las 10 de la mañana", None, "10:00"),
        ("es", "el viernes a las cuatro menos cuarto", date(2027, 1, 8), "3:45"),
        ("es", "el 1 de marzo a la una y media", date(2027, 3, 1), "1:30"),
        ("es", "el lunes de la semana que viene", date(2027, 1, 11), None),
        ("es", "el ramo de 20 euros", None, None),
        ("de", "übermorgen um halb vier", date(2027, 1, 6), "3:30"),
        ("de", "am 5. Februar um 14 Uhr 30", date(2027, 2, 5), "14:30"),
        ("de", "Samstag, fünf vor halb neun", date(2027, 1, 9), "8:25"),
        ("de", "guten Morgen", None, None),
        ("de", "zwei Tage nach Ostern", date(2027, 3, 30), None),
        ("fr", "le 5 octobre, le soir à 8h", date(2027, 10, 5), "20:00"),
        ("it", "domani sera alle otto e mezza", date(2027, 1, 5), "20:30"),
        ("pt", "na sexta às 15h", date(2027, 1, 8), "15:00"),
        ("nl", "vrijdagmiddag om half drie", date(2027, 1, 8), "14:30"),
        ("pl", "jutro o 23:30", None, "23:30"),
        ("en", "2021-Mar-14", date(2021, 3, 14), None),
        ("en", "every other Friday at 5pm", None, "17:00"),
        ("en", "Friday of week 60", None, None),
        ("en", "Friday at 7:75", date(2027, 1, 8), None),
    ],
)
def test_days_and_times_are_read_in_words(language, text, day, clock):
    finder = QuantityFinder(language, Lexicon(word_lists(language)))
    found = {m.kind: m.value for m in finder.find(text, split_words(text), MONDAY) if not m.is_weak}
    time = found.get("time")
    assert found.get("date") == day
    assert (time and "{}:{:02}".format(*divmod(time.minutes, 60))) == clock
