import json

import pytest

import assistant
from assistant import AssistantError
from assistant._evaluation.cross_validation import stratified_folds
from assistant._project.model.nlu_data import Example
from tests.processes import cli

KEYWORDS = "pipeline: [{name: KeywordIntentClassifier}, {name: RegexEntityExtractor}]"


def test_reports_on_intents_and_entities(project, command):
    folder = project(
        {
            "config.yml": KEYWORDS,
            "data/nlu.md": "## intent:greet\n- hello\n## intent:挨拶\n- bike\n"
            "## lookup:town\n- New York\n- Leeds",
            "held.md": "## intent:greet\n- hello\n- a bike\n## intent:挨拶\n"
            "- bike in [New York](town)\n- bike in [Hull](town)",
        }
    )
    assistant.train(folder)
    told = command(folder, "test", "nlu", "-u", "held.md", "--fail-on-prediction-errors", code=1)
    assert "Intents: 75.0% of 4" in told
    assert "greet taken for 挨拶, as at held.md:3" in told
    assert "Entities: F1 66.7%" in told

    def written(name):
        return json.loads((folder / "results" / name).read_text())

    assert written("intent_report.json")["greet"] == {
        "precision": 1,
        "recall": 0.5,
        "f1-score": pytest.approx(2 / 3),
        "support": 2,
        "confused_with": {"挨拶": 1},
    }
    assert written("intent_errors.json") == [
        {
            "text": "a bike",
            "intent": "greet",
            "intent_prediction": {"name": "挨拶", "confidence": 1},
        }
    ]
    assert written("RegexEntityExtractor_report.json")["town"]["recall"] == pytest.approx(2 / 3)
    assert [e["text"] for e in written("RegexEntityExtractor_errors.json")] == ["bike in Hull"]
    assert {path.name for path in folder.glob("results/*.png")} == {
        f"{subject}_{plot}.png"
        for subject in ("intent", "RegexEntityExtractor")
        for plot in ("confusion_matrix", "histogram")
    }


def test_cross_validation_reads_each_example_with_a_model_that_never_saw_it(project):
    # Keywords recognise only what holds a training example: "hello there", if "hello" is trained.
    data = "## intent:greet\n- hello\n- hello there\n## intent:bye\n- goodbye\n- see you"
    folder = project({"config.yml": KEYWORDS, "data/nlu.md": data})
    told = cli(folder, "test", "nlu", "--cross-validation", "--folds", "2", "--no-plot").stdout
    assert "Intents: 25.0% of 4" in told
    assert "Over 2 folds: intent accuracy 25.0%" in told


def test_folds_share_out_each_intent_and_keep_copies_together():
    examples = [Example(f"{intent} {n}", intent) for intent in "ab" for n in range(6)]
    folds = stratified_folds([*examples, Example("A 0", "a")], 3, seed=1)
    for fold in folds:
        texts = {example.text.lower() for example in fold}
        assert sorted(text[0] for text in texts) == list("aabb")
        assert len(fold) == 4 + ("a 0" in texts)
    with pytest.raises(AssistantError, match="--folds is 13"):
        stratified_folds(examples, 13, seed=1)
