"""How sure small bots are, with Rasa's usual pipeline spelled out."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from assistant._nlu.features.doc import Doc
from assistant._nlu.features.encoder import Encoder, Vectors
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.features.options import WordOptions
from assistant._nlu.features.tokens import tokenize
from assistant._nlu.intents.classifier import Classifier, normalise
from assistant._repair.words import name_in_words
from assistant._training.config.pipeline import EncoderChoice
from assistant._training.encoders.download import fetch_encoder
from assistant._training.intents.background import BackgroundCorpus
from assistant._training.intents.classifier import train_classifier
from assistant._training.intents.hyperparameters import recipes
from assistant._training.progress import Progress

ENCODER_FIRST = recipes()["encoder_first"]
MOOD = {
    "greet": "hey|hello|hi|hello there|good morning|good evening|hey there",
    "goodbye": "bye|goodbye|see you later|good night|have a nice day|bye bye",
    "affirm": "yes|indeed|of course|that sounds good|correct",
    "deny": "no|never|I don't think so|no way|not really",
    "mood_great": "good|perfect|great|amazing|wonderful|I am feeling very good|I am great|so happy",
    "mood_unhappy": "my day was horrible|I am sad|I am disappointed|sad|very sad|unhappy|so sad",
    "bot_challenge": "are you a bot?|are you a human?|am I talking to a bot?",
}
USUAL = [
    "WhitespaceTokenizer",
    "CountVectorsFeaturizer",
    "DIETClassifier",
    {"name": "FallbackClassifier", "threshold": 0.3, "ambiguity_threshold": 0.1},
]
PARAPHRASES = [
    ("hiya", "greet"),
    ("helo there", "greet"),
    ("see you tomorrow", "goodbye"),
    ("goodbey", "goodbye"),
    ("yes please", "affirm"),
    ("nope", "deny"),
    ("I feel fantastic", "mood_great"),
    ("feeling really depressed", "mood_unhappy"),
    ("am I chatting with a robot", "bot_challenge"),
]
UNRELATED = ["which river runs through Cairo", "I need new glasses", "sdkjfh wuefh", "xcvbnm"]


@pytest.fixture(scope="module")
def read():
    featurizer = Featurizer(Encoder(fetch_encoder(EncoderChoice(), Progress())))
    known = {}
    return lambda texts: [
        known.get(t) or known.setdefault(t, featurizer.featurize(t)) for t in texts
    ]


def fit(intents, read):
    """Returns what gives a text's best label and its confidence."""
    pairs = [(text, name) for name, texts in intents.items() for text in texts.split("|")]
    texts, labels = zip(*pairs, strict=True)
    files = train_classifier(
        read(texts), labels, WordOptions(), ENCODER_FIRST, BackgroundCorpus(read), 0
    )
    classifier = Classifier(files)
    return lambda text: classifier.rank(*read([text]))[0]


@pytest.fixture(scope="module")
def mood(read):
    return fit(MOOD, read)


def test_the_usual_pipeline_understands_examples_and_paraphrases_and_refuses_the_rest(interpreter):
    nlu = "".join(f"## intent:{n}\n- " + t.replace("|", "\n- ") + "\n" for n, t in MOOD.items())
    bot = interpreter(nlu, encoder=True, pipeline=USUAL)
    for name, texts in MOOD.items():
        for text in texts.split("|"):
            assert bot.parse(text)["intent"] == {"name": name, "confidence": 1.0}
    expected = {**dict(PARAPHRASES), **dict.fromkeys(UNRELATED, "nlu_fallback")}
    assert {text: bot.parse(text)["intent"]["name"] for text in expected} == expected


@pytest.mark.parametrize(("text", "intent"), PARAPHRASES)
def test_paraphrases_and_typos_pass_a_high_threshold(mood, text, intent):
    name, confidence = mood(text)
    assert name == intent
    assert confidence > 0.7


def test_a_slip_is_mended_only_in_a_long_word_and_never_for_certain(mood):
    assert 0.8 < mood("wodnerful")[1] < 1
    assert mood("sand")[1] < 0.3


def test_a_bot_of_two_intents_refuses_keyboard_mash(read):
    best = fit({"greet": "hi|hello|hey there", "bye": "bye|see you"}, read)
    assert max(best(text)[1] for text in ["sdkjfh wuefh", "asdf", "jjjjj"]) < 0.3


def test_an_intent_is_known_by_its_name_too(read):
    best = fit({"cancelSubscription": "I want out", "greet": MOOD["greet"]}, read)
    name, confidence = best("please cancel my subscription")
    assert name == "cancelSubscription"
    assert confidence > 0.7


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("faq/openingHours", "opening hours"),
        ("ATM_fee-2", "atm fee 2"),
        ("查币", "查币"),
        ("_", ""),
    ],
)
def test_names_in_words(label, words):
    assert name_in_words(label) == words


def test_a_catch_all_intent_keeps_its_sentences_and_takes_no_others(read):
    chitchat = "tell me a funny story|what's the weather|I want a pizza|who won the game"
    best = fit({**MOOD, "out_of_scope": chitchat}, read)
    assert best("get me a pizza")[0] == best("how is the weather today")[0] == "out_of_scope"
    assert [(text, best(text)[0]) for text, _ in PARAPHRASES] == PARAPHRASES


def test_an_encoder_whose_cosines_are_all_high_is_as_honest(read):
    def squeezed(doc):
        sentence = normalise(np.append(doc.vectors.sentence, np.float32(2)))  # cosines from 0.8
        return replace(doc, vectors=doc.vectors._replace(sentence=sentence))

    best = fit(MOOD, lambda texts: list(map(squeezed, read(texts))))
    assert max(best(text)[1] for text in UNRELATED) < 0.3
    assert min(best(text)[1] for text, _ in PARAPHRASES) > 0.5


def test_beyond_the_limit_of_centres_the_model_stays_small_and_knows_every_example():
    rng = np.random.default_rng(0)
    means = rng.normal(size=(5, 16))

    def examples(count, first=0):
        numbers = np.arange(count) % 5
        vectors = normalise(means[numbers] + rng.normal(0, 0.5, (count, 16))).astype(np.float32)
        texts = [f"case {first + index}" for index in range(count)]
        pairs = zip(texts, vectors, strict=True)
        return [Doc(t, tokenize(t), [], Vectors(v, v[None])) for t, v in pairs], list(
            map(str, numbers)
        )

    params = structs.replace(ENCODER_FIRST, max_centres=100)
    few = train_classifier(*examples(300), WordOptions(), params, None, 0)
    docs, labels = examples(1500)
    many = train_classifier(docs, labels, WordOptions(), params, None, 0)
    growth = sum(map(len, many.values())) - sum(map(len, few.values()))
    assert growth < 1200 * 32
    classifier = Classifier(many)
    assert all(classifier.rank(m)[0] == (n, 1.0) for m, n in zip(docs, labels, strict=True))
    unseen, answers = examples(200, first=5000)
    right = [classifier.rank(m)[0][0] == n for m, n in zip(unseen, answers, strict=True)]
    assert np.mean(right) > 0.95
