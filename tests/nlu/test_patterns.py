"""What lookup tables and regexes extract in the default pipeline."""

from itertools import islice, product
from pathlib import Path

import pytest

from assistant._model.nlu import load_interpreter
from assistant._plugins.namespace import Namespace
from assistant._project.model.nlu_data import Annotation, Example, Lookup, NluData, Regex
from assistant._training.config.pipeline import DEFAULT_STEPS, NluPlan
from assistant._training.nlu.trainer import train_nlu
from assistant._training.progress import Progress

MADE_UP = [
    "".join(parts).title() for parts in islice(product(*["bdfgklmnrstz", "aeiou"] * 3), 200_000)
]
NAMES = ("Will", "May", "The", "Hope", "Mobile", "Hi", "Zoë", "Наташа", "小明", "प्रिया")
PLAIN = tuple(Example(text, "chat") for text in ("hi", "thanks", "what can you do", "bye now"))


def marked(template, entity, value):
    start = template.index("{}")
    mark = Annotation(entity, start, start + len(value), value)
    return Example(template.format(value), "inform", (mark,))


def train(examples=(), declared=(), encoder=False, **patterns):
    plan = NluPlan(
        steps=DEFAULT_STEPS[1:3], entities=declared, **({} if encoder else {"encoder": None})
    )
    files = train_nlu(
        NluData((*PLAIN, *examples), **patterns), plan, Progress(), Namespace(Path())
    ).files
    bot = load_interpreter(files, Namespace(Path()))
    return lambda text: [
        (entity["entity"], text[entity["start"] : entity["end"]])
        for entity in bot.parse(text)["entities"]
    ]


@pytest.fixture(scope="module", params=["matched", "learned"])
def names(request):
    if request.param == "matched":
        return train(lookups=(Lookup("name", (*NAMES, *MADE_UP)),))
    shown = {
        "my name is {}": "Anna",
        "I am {}": "Tom",
        "this is {}": "Maria",
        "ask {} about it": "Raj",
    }
    examples = [marked(template, "name", value) for template, value in shown.items()]
    table = Lookup("name", (*NAMES, *shown.values(), *MADE_UP[::100]))
    return train(examples, encoder=True, lookups=(table,))


@pytest.mark.parametrize("name", ["Will", "Hope", "zoë", "НАТАША", "小明", "प्रिया", MADE_UP[-100]])
def test_a_large_table_extracts_in_any_script(names, name):
    assert names(f"my name is {name}") == [("name", name)]


@pytest.mark.parametrize(
    "text", ["I will go", "Will you help me?", "I hope the mobile app may work", "Hi", "The end"]
)
def test_everyday_words_in_a_large_table_are_no_names(names, text):
    assert names(text) == []


def test_an_everyday_word_can_be_an_answer(names):
    assert names("Will") == [("name", "Will")]


def test_a_table_of_everyday_words_means_them():
    found = train(lookups=(Lookup("size", ("Small", "Medium", "Large")),))
    assert found("a large one") == [("size", "large")]


def test_a_regex_extracts_an_entity_that_only_the_domain_declares(trained):
    nlu = "## intent:greet\n- hi\n## regex:order\n- \\d{5}\n## regex:greeting\n- hi\n"
    bot = trained(nlu, {"domain.yml": "entities: [order]\n"})
    entities = bot.parse("hi, is 12345 sent? Call 5551234567")["entities"]
    assert [(entity["entity"], entity["value"]) for entity in entities] == [("order", "12345")]


def test_patterns_extract_unless_the_examples_disagree_and_a_span_is_one_entity():
    examples = [
        marked("track {}", "parcel", "AB-12"),
        marked("I am {} years old", "age", "30"),
        marked("room {}", "room", "41"),
        marked("{}", "state", "Ohio"),
        Example("wait 10 minutes", "chat"),
    ]
    regexes = (
        Regex("parcel", r"[A-Z]{2}-\d\d"),
        Regex("age", r"\d\d"),
        Regex("floor", r"4\d"),
    )
    lookups = (Lookup("suite", ("Royal",)), Lookup("state", ("Ohio", "Oregon")))
    found = train(examples, ("floor",), regexes=regexes, lookups=lookups)
    assert found("thanks, and what of ZX-99 then") == [("parcel", "ZX-99")]
    assert found("what can you do in oregon") == [("state", "oregon")]
    assert found("wait 10 minutes") == []
    assert found("room 41") == [("room", "41")]
    assert found("room Royal") == [("suite", "Royal")]
