"""spaCy's tokens, vectors and entities, with its small English model."""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest

import assistant
from assistant._nlu.features.options import SpacyModel, SpacyOptions
from assistant._nlu.features.spacy import SpacyFeaturizer
from assistant._nlu.features.tokens import tokenize
from assistant._training.config.pretrained_models import installed_spacy_model

# Off the import path, so that the bots of other tests do not depend on it.
MODELS = Path(sys.prefix, "spacy-models")
NLP = {"name": "SpacyNLP", "model": "en_core_web_sm"}
NLU = """\
## intent:fly
- fly to [Paris](city)
- I wanna go to [Rome](city)
- a ticket to [Oslo](city) please
## intent:greet
- hello there
"""


@pytest.fixture
def model(monkeypatch):
    monkeypatch.syspath_prepend(MODELS)
    if not all(map(importlib.util.find_spec, ("spacy", "en_core_web_sm"))):
        pytest.skip(f"needs spaCy, and en_core_web_sm installed or in {MODELS}")
    return installed_spacy_model("en_core_web_sm", Path())


def found(bot, text):
    return [(entity["entity"], entity["value"]) for entity in bot.parse(text)["entities"]]


def test_pretrained_entities_have_rasas_shape_and_heed_dimensions(model, interpreter):
    text = "👋 send it to John Smith in Germany"
    people = {"name": "SpacyEntityExtractor", "dimensions": ["PERSON"]}
    assert interpreter(NLU, pipeline=[NLP, people]).parse(text)["entities"] == [
        {
            "entity": "PERSON",
            "value": "John Smith",
            "start": 13,
            "end": 23,
            "confidence": None,
            "extractor": "SpacyEntityExtractor",
        }
    ]
    assert ("GPE", "Germany") in found(interpreter(NLU, pipeline=["nlp_spacy", "ner_spacy"]), text)


def test_a_whole_spacy_pipeline_gives_one_entity_a_span(model, trained):
    parts = ["SpacyTokenizer", "SpacyFeaturizer", "SpacyEntityExtractor", "DIETClassifier"]
    bot = trained(NLU, pipeline=[NLP, *parts])
    assert found(bot, "I wanna go to Berlin") == [("city", "Berlin")]
    assert bot.parse("hi")["intent"]["name"] == "greet"
    assert bot.parse(" ")["entities"] == []


def test_tokens_and_vectors_are_spacys(model):
    import spacy

    features, text = SpacyFeaturizer(SpacyOptions(model, True, True)), "I cannot  go"
    tokens = features.split(text, tokenize(text))
    assert tokens == [("I", 0, 1), ("can", 2, 5), ("not", 5, 8), ("go", 10, 12)]
    wide = features.append_vectors(np.ones((4, 2), np.float16), text, tokens).astype(float)
    theirs = [word.vector for word in spacy.load(model.name)(text) if not word.is_space]
    assert (wide[:, :2] == 1).all()
    for ours, vector in zip(wide[:, 2:], theirs, strict=True):
        assert np.corrcoef(ours, vector)[0, 1] > 0.999


def test_vectors_of_another_version_are_refused(model):
    older = SpacyModel(model.name, "0.1")
    with pytest.raises(assistant.AssistantError, match=r"vectors of en_core_web_sm 0\.1, but"):
        SpacyFeaturizer(SpacyOptions(older, True, True))


def test_serving_without_the_model_says_what_to_install():
    gone = SpacyModel("xx_absent", "1.0")
    with pytest.raises(assistant.AssistantError, match=r"xx_absent cannot be loaded.*version 1\.0"):
        SpacyFeaturizer(SpacyOptions(gone, True, False))


def test_a_missing_model_is_replaced_by_the_encoder(interpreter):
    pipeline = [NLP | {"model": "xx_absent"}, "SpacyFeaturizer", "SklearnIntentClassifier"]
    bot = interpreter(NLU, encoder=True, pipeline=pipeline)
    assert bot.parse("good morning")["intent"]["name"] == "greet"
