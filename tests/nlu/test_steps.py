"""A new step is one file and one table entry."""

import subprocess
import sys

import pytest

import assistant
from assistant._model.layout import read_model
from assistant._nlu import steps
from assistant._nlu.steps.registry import STEPS

NLU = "## intent:greet\n- hello there\n## intent:bye\n- goodbye\n"
TOY = '''\
from msgspec import field

from assistant._nlu.steps.base import NluStep


class NewWordStep(NluStep, tag="NewWords"):
    """Lists the words that no example has."""

    key: str = field(name="stored_key")

    components = ("NewWordFinder",)

    @classmethod
    def plan(cls, options, planner):
        planner.steps.append(cls(options.name, options.text("key")))

    def train(self, trainer):
        return {"words.txt": " ".join(e.text for e in trainer.data.examples).encode()}

    def load(self, files, namespace):
        self._known = files["words.txt"].decode().split()

    def process(self, doc, data):
        data[self.key] = [word for word in doc.words() if word not in self._known]
'''


@pytest.fixture
def toy_step(tmp_path, monkeypatch):
    (tmp_path / "new_words.py").write_text(TOY)
    monkeypatch.setattr(steps, "__path__", [*steps.__path__, str(tmp_path)])
    monkeypatch.setitem(STEPS, "new_words", "NewWordStep")
    yield
    sys.modules.pop(f"{steps.__name__}.new_words", None)


def test_a_new_step_is_planned_trained_stored_and_run(toy_step, write_project, caplog):
    toy = {"name": "NewWordFinder", "key": "new", "kye": 1}
    model = assistant.train(write_project(NLU, pipeline=["KeywordIntentClassifier", toy]))
    assert "NewWordFinder has no option 'kye'" in caplog.text
    files = read_model(model)[0].nlu.files
    assert (
        b'{"step":"NewWords","name":"NewWordFinder","stored_key":"new"}' in files["pipeline.json"]
    )
    assert files["steps/1/words.txt"] == b"hello there goodbye"
    with assistant.Assistant.load(model) as bot:
        parsed = bot.parse("goodbye there, Stranger")
    assert (parsed["intent"]["name"], parsed["new"]) == ("bye", [",", "stranger"])


def test_planning_imports_every_step_and_nothing_heavy():
    code = (
        "import sys, assistant._training.config.pipeline as pipeline; "
        "pipeline.step_classes(); print(*sys.modules)"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {f"{steps.__name__}.{file}" for file in STEPS} <= imported
    heavy = {"numpy", "onnxruntime", "regex", "scipy", "tokenizers", "torch", "urllib.request"}
    assert not heavy & imported
