"""Several bots in one process each run their own code."""

import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Barrier

import pytest

import assistant
from assistant import Assistant
from tests.bots import Chat, bot_files

RULE = "rules: [{rule: r, steps: [{intent: who}, {action: action_who}]}]"
ACTION = """
import builtins, importlib, os, pickle, sys
sys.path.append(os.path.join(os.path.dirname(__file__), "lib"))
class Who(Action):
    def name(self): return "action_who"
    def run(self, dispatcher, tracker, domain):
        getattr(builtins, "meet", lambda: None)()
        {body}
        dispatcher.utter_message(name)
"""


@pytest.fixture
def load(project):
    with ExitStack() as opened:

        def load_bot(name, body, **more):
            files = bot_files(RULE, "actions: [action_who]", actions=ACTION.format(body=body))
            source = f"NAME = {name!r}\nclass Thing: pass"
            modules = ("helper.py", "tools/names.py", "lib/nested.py")
            folder = project(files | dict.fromkeys(modules, source) | more)
            return opened.enter_context(Assistant.load(assistant.train(folder)))

        yield load_bot


@pytest.mark.parametrize(
    "body",
    [
        "import helper; name = helper.NAME",
        "from tools.names import NAME as name",
        "import nested; name = nested.NAME",
        "name = importlib.import_module('helper').NAME",
        "name = __import__('helper').NAME",
    ],
)
def test_late_imports_in_actions_that_overlap(load, monkeypatch, body):
    monkeypatch.setattr("builtins.meet", Barrier(2, timeout=30).wait, raising=False)
    chats = [Chat(load(name, body)) for name in "ab"]
    with ThreadPoolExecutor() as pool:
        for _ in range(3):
            assert list(pool.map(lambda chat: chat("/who"), chats)) == [["a"], ["b"]]


def test_pickle_finds_the_classes_of_the_bot_that_runs(load):
    body = r"name = sys.modules[pickle.loads(b'chelper\nThing\n.').__module__].NAME"
    first, second = (Chat(load(name, body)) for name in "ab")
    assert [first("/who"), second("/who"), first("/who")] == [["a"], ["b"], ["a"]]


def test_code_sees_builtins_as_they_are_now(load, monkeypatch):
    chat = Chat(load("a", "name = added + str(pickle.loads(pickle.dumps(iter([1]))).__next__())"))
    monkeypatch.setattr("builtins.added", "late", raising=False)
    assert chat("/who") == ["late1"]


def test_code_can_read_its_builtins_as_a_dictionary(load):
    body = "name = str(eval('abs(-1)', {'__builtins__': dict(__builtins__.items())}))"
    assert Chat(load("a", body + " + str('len' in __builtins__)"))("/who") == ["1True"]


def test_an_entry_of_the_path_that_is_not_text_is_skipped(load, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    chat = Chat(load("a", "sys.path.append(None); from helper import NAME as name"))
    assert chat("/who") == ["a"]


def test_an_import_that_does_not_end_holds_up_no_other_bot(load, monkeypatch):
    meeting = Barrier(2, timeout=30)
    monkeypatch.setattr("assistant._plugins.namespace._LONGEST_IMPORT", 0.1)
    monkeypatch.setattr("builtins.hold", meeting.wait, raising=False)
    first = Chat(load("a", "import slow; name = 'a'", **{"slow.py": "hold()\nhold()"}))
    with ThreadPoolExecutor() as pool:
        pool.submit(first, "/who")
        meeting.wait()
        assert Chat(load("b", "from helper import NAME as name"))("/who") == ["b"]
        meeting.wait()


def test_training_leaves_none_of_the_bots_code_behind(project):
    code = "class Mine:\n    def process(self, message): pass"
    config = "pipeline: [{name: left.Mine}]"
    folder = project({"left.py": code, "config.yml": config, "data/nlu.md": "## intent:a\n- a"})
    assistant.train(folder)
    assert str(folder.resolve()) not in sys.path
    assert "left" not in sys.modules


def test_components_import_late_and_share_modules_with_their_bots_actions(load):
    component = """
        class Mine:
            def process(self, message):
                import helper
                helper.NAME += "!"
                message["intent"] = {"name": "who", "confidence": 1.0}
    """
    files = {
        "component.py": textwrap.dedent(component),
        "data/nlu.md": "## intent:who\n- who",
        "config.yml": "pipeline: [{name: component.Mine}]\npolicies: [{name: RulePolicy}]",
    }
    first, second = (Chat(load(n, "from helper import NAME as name", **files)) for n in "ab")
    assert [first("hm"), second("hm"), first("hm")] == [["a!"], ["b!"], ["a!!"]]
