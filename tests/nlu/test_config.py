"""Rasa's component names and options, and what training says about them."""

import re
import sys
from pathlib import Path

import pytest
import yaml

import assistant
from assistant._nlu.steps.duckling import DucklingStep
from assistant._nlu.steps.fallback import FallbackStep
from assistant._nlu.steps.intents import IntentStep
from assistant._nlu.steps.keywords import KeywordStep
from assistant._nlu.steps.patterns import PatternStep
from assistant._nlu.steps.synonyms import SynonymStep
from assistant._nlu.steps.tagger import TaggerStep
from assistant._project.problems import Problems
from assistant._training.preparation import ProjectPaths, prepare

MANUAL = (Path(__file__).parents[2] / "docs/nlu.md").read_text("utf-8")
NLU = """\
## intent:greet
- hello there
- Good morning
## intent:bye
- goodbye
- see you later
## intent:thank
- thanks a lot
"""

FEATURES = """
SpacyNLP MitieNLP HFTransformersNLP WhitespaceTokenizer SpacyTokenizer MitieTokenizer JiebaTokenizer
ConveRTTokenizer LanguageModelTokenizer CountVectorsFeaturizer RegexFeaturizer
LexicalSyntacticFeaturizer SpacyFeaturizer MitieFeaturizer ConveRTFeaturizer LanguageModelFeaturizer
nlp_spacy nlp_mitie tokenizer_whitespace tokenizer_spacy tokenizer_mitie tokenizer_jieba
intent_featurizer_spacy intent_featurizer_mitie intent_featurizer_count_vectors
intent_entity_featurizer_regex
"""
STEPS = {
    FEATURES: [],
    "SpacyEntityExtractor ner_spacy ResponseSelector": [],
    "DIETClassifier rasa.nlu.classifiers.diet_classifier.DIETClassifier": [
        IntentStep,
        TaggerStep,
    ],
    """EmbeddingIntentClassifier SklearnIntentClassifier MitieIntentClassifier
    LogisticRegressionClassifier intent_classifier_sklearn intent_classifier_mitie
    intent_classifier_tensorflow_embedding""": [IntentStep],
    "KeywordIntentClassifier intent_classifier_keyword": [KeywordStep],
    "FallbackClassifier": [FallbackStep],
    "CRFEntityExtractor MitieEntityExtractor ner_crf ner_mitie": [TaggerStep],
    "RegexEntityExtractor": [PatternStep],
    "DucklingEntityExtractor DucklingHTTPExtractor ner_duckling_http": [DucklingStep],
    "EntitySynonymMapper ner_synonyms": [SynonymStep],
}
CLASSIC = [TaggerStep, SynonymStep, IntentStep]


@pytest.fixture
def planned(write_project, monkeypatch):
    """The kinds of step before the response selector, and all that training would say."""
    monkeypatch.setitem(sys.modules, "spacy", None)  # the same, whatever is installed

    def plan(pipeline, **config):
        folder, problems = write_project(NLU, pipeline=pipeline, **config), Problems()
        prepared = prepare(
            ProjectPaths(folder, folder / "config.yml", None, [folder / "data"]), problems
        )
        said = list(prepared.notices)
        problems.report(said.append)
        return [type(step) for step in prepared.nlu.steps][:-1], "\n".join(said)

    return plan


def intent(bot, text):
    return bot.parse(text)["intent"]["name"]


def values(bot, text):
    return [entity["value"] for entity in bot.parse(text)["entities"]]


@pytest.mark.parametrize(
    ("name", "steps"), [(name, steps) for names, steps in STEPS.items() for name in names.split()]
)
def test_every_component_name_is_accepted_and_documented(planned, name, steps):
    assert planned([name])[0] == steps
    assert f"`{name.rpartition('.')[2]}`" in MANUAL


@pytest.mark.parametrize(
    ("template", "steps"),
    [
        ("supervised_embeddings", CLASSIC),
        ("tensorflow_embedding", CLASSIC),
        ("pretrained_embeddings_spacy", CLASSIC),
        ("spacy_sklearn", CLASSIC),
        ("pretrained_embeddings_convert", [IntentStep]),
        ("keyword", [KeywordStep]),
    ],
)
def test_every_template_is_accepted(planned, template, steps):
    kinds, said = planned(template)
    assert kinds == steps
    assert "config.yml" not in said


def test_training_says_what_became_what_and_what_is_ignored(planned):
    diet = {"name": "DIETClassifier", "epochs": 100, "constrain_similarities": True}
    assert planned(["MitieNLP", "ConveRTFeaturizer", diet])[1].splitlines() == [
        "MitieNLP, ConveRTFeaturizer -> replaced by the sentence encoder Xenova/all-MiniLM-L6-v2",
        "DIETClassifier -> the intent classifier and the entity tagger",
        "Tuning options ignored: constrain_similarities, epochs",
    ]


@pytest.mark.parametrize(
    ("name", "options", "warning"),
    [
        ("SpacyEntityExtractor", {"dimensions": ["PERSON"]}, "installed, PERSON will be"),
        ("WhitespaceTokenizer", {"token_pattern": r"\w+"}, "'token_pattern' is not supported"),
        ("JiebaTokenizer", {"dictionary_path": "words"}, "'dictionary_path' is not supported"),
        ("CountVectorsFeaturizer", {"stop_words": "english"}, "english' is not supported"),
        ("SpacyNLP", {"case_sensitive": True}, "ignored: case_sensitive"),
        ("FallbackClassifier", {"treshold": 0.5}, "Did you mean 'threshold'?"),
        ("CRFEntityExtractor", {}, "no intent classifier"),
    ],
)
def test_what_we_lack_is_named(planned, name, options, warning):
    assert warning in planned([{"name": name, **options}])[1]


@pytest.mark.parametrize(
    ("entities", "expected"), [("[city]", []), ("[time, city, number]", [("number", "time")])]
)
def test_the_default_pipeline_resolves_the_dimensions_that_the_domain_declares(
    write_project, entities, expected
):
    folder = write_project(NLU, {"domain.yml": f"entities: {entities}"})
    plan = prepare(ProjectPaths.whole(folder, None, None, [folder / "data"]), Problems()).nlu
    steps = [step for step in plan.steps if isinstance(step, DucklingStep)]
    assert steps == [DucklingStep("DucklingEntityExtractor", None, each) for each in expected]


def test_all_errors_come_in_one_pass_before_any_training(write_project):
    config = """\
pipeline:
- name: DietClassifier
- name: FallbackClassifier
  threshold: 30
- name: DucklingEntityExtractor
  url: duckling
"""
    project = write_project(
        "## intent:greet\n- hi\n## regex:zip\n- (\\d{5}\n", {"config.yml": config}
    )
    with pytest.raises(assistant.AssistantError) as raised:
        assistant.train(project)
    name, threshold, url, regex = str(raised.value).splitlines()
    assert "config.yml:2: unknown component 'DietClassifier'. Did you mean 'DIETClassifier'" in name
    assert (
        "config.yml:3: FallbackClassifier: 'threshold' must be a number from 0 to 1, not 30"
        in threshold
    )
    assert "config.yml:5: DucklingEntityExtractor's 'url'" in url
    assert "nlu.md:4: this is not a valid regular expression" in regex
    assert not (project / "models").exists()


@pytest.mark.parametrize(
    ("option", "left"),
    [("intent_classification", TaggerStep), ("entity_recognition", IntentStep)],
)
def test_either_task_of_diet_can_be_off(planned, option, left):
    assert planned([{"name": "DIETClassifier", option: False}])[0] == [left]


@pytest.mark.parametrize(("length", "expected"), [(2, 2), (0, 3)])
def test_ranking_length(interpreter, length, expected):
    bot = interpreter(NLU, pipeline=[{"name": "DIETClassifier", "ranking_length": length}])
    assert len(bot.parse("hello")["intent_ranking"]) == expected


@pytest.mark.parametrize(("gap", "falls_back"), [(0.9, True), (0, False)])
def test_ambiguity_threshold(interpreter, gap, falls_back):
    fallback = {"name": "FallbackClassifier", "threshold": 0, "ambiguity_threshold": gap}
    bot = interpreter(NLU, pipeline=["DIETClassifier", fallback])
    assert (intent(bot, "hello and goodbye") == "nlu_fallback") is falls_back
    assert intent(bot, "goodbye") == "bye"


@pytest.mark.parametrize(("cased", "expected"), [(True, None), (False, "bye")])
def test_keywords_and_their_case(interpreter, cased, expected):
    bot = interpreter(NLU, pipeline=[{"name": "KeywordIntentClassifier", "case_sensitive": cased}])
    assert intent(bot, "well, goodbye then") == "bye"
    assert intent(bot, "well, GOODBYE then") == expected
    assert intent(bot, "goodbyes") is None


def test_lowercase_can_be_off(interpreter):
    counts = {"name": "CountVectorsFeaturizer", "lowercase": False}
    bot = interpreter(
        "## intent:country\n- US\n## intent:we\n- us\n", pipeline=[counts, "DIETClassifier"]
    )
    assert [intent(bot, text) for text in ("US", "us")] == ["country", "we"]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"stop_words": ["there"]}, "hello there you"),
        ({"strip_accents": "unicode"}, "héllo thére you"),
        ({"OOV_token": "lot"}, "thanks a zebra"),
        ({"OOV_token": "oov", "OOV_words": ["lot"]}, "thanks a zebra"),
    ],
)
def test_word_options_change_what_is_counted(interpreter, options, text):
    plain, changed = (
        interpreter(NLU, pipeline=[{"name": "CountVectorsFeaturizer", **given}, "DIETClassifier"])
        for given in ({}, options)
    )
    assert plain.parse(text)["intent"] != changed.parse(text)["intent"]


PATTERNS = """\
## intent:order
- send [ab12](code)
## regex:code
- ab\\d+
## regex:number
- \\d+
## lookup:fruit
- apple
- apple pie
"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["AB7", "ab8", "Apple pie", "apple"]),
        ({"case_sensitive": True}, ["ab8", "apple"]),
        ({"use_regexes": False}, ["Apple pie", "apple"]),
        ({"use_lookup_tables": False}, ["AB7", "ab8"]),
        ({"use_word_boundaries": False}, ["AB7", "ab8", "Apple pie", "apple", "apple"]),
    ],
)
def test_options_of_the_regex_extractor(interpreter, options, expected):
    bot = interpreter(PATTERNS, pipeline=[{"name": "RegexEntityExtractor", **options}])
    assert values(bot, "AB7 ab8 Apple pie, 3 apple, pineapple") == expected


def test_a_regex_that_names_no_entity_is_reported(interpreter, caplog):
    interpreter(PATTERNS, pipeline=["RegexEntityExtractor"])
    assert "nlu.md:6: RegexEntityExtractor does not extract the regex 'number'" in caplog.text


@pytest.mark.parametrize(("pattern", "text"), [("{e}", "{e}"), ("a{s}", "a{s}"), ("[[:x:]]", "x]")])
def test_a_regex_means_what_it_does_in_python(interpreter, pattern, text):
    nlu = f"## intent:order\n- [aa](code)\n## regex:code\n- {pattern}\n- b{{2,}}\n"
    bot = interpreter(nlu, pipeline=["RegexEntityExtractor"])
    assert values(bot, f"b {text} bbb") == [text, "bbb"]


def test_a_regex_that_backtracks_for_ever_is_skipped(interpreter, caplog):
    nlu = "## intent:order\n- [aa](code)\n## regex:code\n- (a|aa)+$\n"
    assert values(interpreter(nlu, pipeline=["RegexEntityExtractor"]), "a" * 80 + "!") == []
    assert "The regex 'code' was too slow" in caplog.text


@pytest.mark.usefixtures("brief_tagger_training")
def test_commas_split_the_chosen_entities_and_two_extractors_find_each_once(interpreter):
    nlu = """\
## intent:order
- [ham, egg](food) to [Elm Road](address), [Leeds](address)
## lookup:food
- ham
"""
    diet = {"name": "DIETClassifier", "split_entities_by_comma": {"food": True, "address": False}}
    bot = interpreter(nlu, pipeline=[diet, "RegexEntityExtractor"])
    assert sorted(values(bot, "ham, egg to Elm Road, Leeds")) == ["Elm Road, Leeds", "egg", "ham"]


def test_the_pipelines_in_the_manual_train_without_a_warning(planned, interpreter):
    configs = list(map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)))
    assert configs
    for config in configs:
        assert "config.yml" not in planned(**config)[1]
        assert intent(interpreter(NLU, **config), "hello there") == "greet"
