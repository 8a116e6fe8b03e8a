"""The README's conversation and the tutorial's form, as they are printed."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from assistant import Assistant, train
from tests.bots import Chat

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.slow


def section(page, title):
    return (ROOT / page).read_text().partition(f"\n## {title}\n")[2]


def test_the_readmes_conversation_runs(tmp_path):
    printed = re.findall(r"    (You|Bot): (.*)", section("README.md", "Off the script"))
    folder = shutil.copytree(ROOT / "benchmarks" / "parcels", tmp_path / "bot")
    played = []
    with Assistant.load(train(folder)) as bot:
        for message in (text for speaker, text in printed if speaker == "You"):
            played += [("You", message), *(("Bot", reply) for reply in Chat(bot)(message))]
    assert played == printed != []


def test_the_tutorials_form_orders_only_on_a_yes(command, tmp_path):
    text = section("docs/writing-a-bot.md", "Ask for several things")
    additions, examples, rules = re.findall(r"(?s)```\w+\n(.*?)```", text)
    command(tmp_path, "init", "--no-prompt")
    domain = yaml.safe_load((tmp_path / "domain.yml").read_text())
    domain |= {key: domain.get(key, {}) | new for key, new in yaml.safe_load(additions).items()}
    domain["intents"].append("order")
    (tmp_path / "domain.yml").write_text(yaml.safe_dump(domain))
    (tmp_path / "data" / "order.md").write_text(examples)
    (tmp_path / "data" / "rules.yml").write_text(f"rules:\n{rules}")
    with Assistant.load(train(tmp_path)) as bot:
        chat = Chat(bot)
        assert chat("I'd like to buy a fern") == ["Where shall I send it?"]
        assert chat("never mind, goodbye")[0] == "OK, I've stopped."
        assert chat.slots == {}
        chat("could I order an orchid", "4 Mill Lane, Leeds")
        advice, question = chat("by the way, how much water does a cactus want?")
        assert ("cactus" in advice, question) == (True, "On which day?")
        assert chat("friday")[0].startswith("Shall I send one orchid to 4 Mill Lane, Leeds on Fri")
        assert "Tuesday" in chat("no, Tuesday")[-1]
        assert chat("ok wait") == ["Sure, take your time."]
        assert chat("yes, go ahead then") == ["It's on its way."]
