"""Inputs that hurt Rasa's users. Numbers are issues of RasaHQ/rasa."""

import json

import pytest

from assistant._project.model.stories import ActionStep, UserStep


def test_4304_items_of_an_unknown_section_never_become_synonyms(load):
    bot = load({"data/nlu.md": "## synonym:solo\n\n## entity:pet\n- cat\n- dog\n"})
    assert bot.nlu.synonyms == ()
    [error] = bot.errors
    assert error.startswith("data/nlu.md:3: unknown kind of section 'entity'")


def test_2952_yes_and_no_stay_strings(load):
    domain = "intents: [no, on]\nslots:\n  ok:\n    type: categorical\n    values: [yes, no]"
    bot = load({"domain.yml": domain})
    assert list(bot.domain.intents) == ["no", "on"]
    assert bot.domain.slots["ok"].values == ("yes", "no")


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ("    -text: Hello\n    -text: Hi", 4),
        ("  -text: Hello\n  -text: Hi", 4),
        ("    - text: Hello\n    -text: Hi", 5),
    ],
)
def test_5579_dash_without_a_space(load, lines, line):
    bot = load({"domain.yml": f"intents: [greet]\nresponses:\n  utter_greet:\n{lines}"})
    [error] = bot.errors
    assert error.startswith(f"domain.yml:{line}: a list item needs a space after its dash")


def test_5666_triggers_level_with_its_intent(load):
    bot = load({"domain.yml": "intents:\n- greet:\n  triggers: action_hi\nactions: [action_hi]"})
    [error] = bot.errors
    assert error.startswith("domain.yml:3: 'triggers' is level with 'greet'. Its indentation")
    assert list(bot.domain.intents) == ["greet"]


def test_1808_boolean_slot(load):
    [error] = load({"domain.yml": "slots:\n  paid:\n    type: boolean"}).errors
    assert error.startswith("domain.yml:3: slot 'paid' has type 'boolean'. Did you mean 'bool'?")


def test_1320_annotations_that_touch_other_text(load):
    bot = load({"data/nlu.md": "## intent:find\n- from[3Mar20](date)\n- [Lopez](name)'s file"})
    spans = [(e.text, e.entities[0].start, e.entities[0].end) for e in bot.nlu.examples]
    assert spans == [("from3Mar20", 4, 10), ("Lopez's file", 0, 5)]


def test_6145_an_emoji_is_an_example(load):
    bot = load({"data/nlu.yml": "nlu:\n- intent: yes\n  examples: |\n    - 👍"})
    assert [example.text for example in bot.nlu.examples] == ["👍"]


@pytest.mark.parametrize("conditioned", [False, True])
def test_10231_one_answer_fills_two_text_slots(load, conditioned):
    def slot(name):
        conditions = [{"active_loop": "signup", "requested_slot": name}] if conditioned else []
        return {"type": "text", "mappings": [{"type": "from_text", "conditions": conditions}]}

    domain = {
        "slots": {"first": slot("first"), "last": slot("last")},
        "forms": {"signup": {"required_slots": ["first", "last"]}},
        "actions": ["action_ask_first", "action_ask_last"],
    }
    bot = load({"domain.yml": json.dumps(domain)})
    assert bot.errors == []
    if conditioned:
        assert bot.warnings == []
    else:
        [warning] = bot.warnings
        assert "one answer fills both of 'first', 'last' in form 'signup'" in warning


def test_7301_rule_step_with_intent_and_user(load):
    rules = "rules:\n- rule: hi\n  steps:\n  - intent: greet\n    user: hello\n  - action: utter_hi"
    bot = load({"data/rules.yml": rules})
    assert bot.rules[0].steps == (UserStep("greet", text="hello"), ActionStep("utter_hi"))
    assert bot.errors == bot.warnings == []


def test_survey_slot_types_as_class_paths(load):
    names = ["Text", "Boolean", "Categorical", "Float", "List", "Any", "Unfeaturized"]
    slots = {name: {"type": f"rasa.shared.core.slots.{name}Slot"} for name in names}
    bot = load({"domain.yml": json.dumps({"slots": slots})})
    types = [slot.type for slot in bot.domain.slots.values()]
    assert types == ["text", "bool", "categorical", "float", "list", "any", "any"]
    assert bot.errors == bot.warnings == []


def test_survey_templates_with_no_version_and_a_dollar_sign(load, monkeypatch):
    monkeypatch.setenv("amount", "secret")
    bot = load({"domain.yml": "templates:\n  utter_owe:\n  - You owe ${amount}"})
    assert bot.domain.responses["utter_owe"][0].content == {"text": "You owe ${amount}"}
    assert bot.errors == bot.warnings == []


@pytest.mark.parametrize(
    ("version", "forms", "kind", "required"),
    [
        ("2.0", "[hire]", "1.x", ()),
        ("2.0", "{hire: }", "2.x", ()),
        ("3.1", "{hire: {}}", "3.x", ()),
        ("2.0", "{hire: {town: [{type: from_text}]}}", "2.x", ("town",)),
        (
            "2.0",
            "{hire: {required_slots: {town: [{type: from_text}]}}}",
            "2.x",
            ("town",),
        ),
        ("3.1", "{hire: {required_slots: [town]}}", "3.x", ("town",)),
    ],
)
def test_survey_form_shapes(load, version, forms, kind, required):
    rest = "slots: {town: {type: text, mappings: []}}\nactions: [action_ask_town]"
    bot = load({"domain.yml": f"version: '{version}'\nforms: {forms}\n{rest}"})
    form = bot.domain.forms["hire"]
    assert form.required_slots == required
    assert ("hire" in bot.domain.actions, form.declares_mappings) == (kind == "1.x", kind == "2.x")
    assert len(bot.domain.slots["town"].mappings_of("hire")) == (kind == "2.x" and len(required))
    assert bot.errors == bot.warnings == []


def test_survey_untidy_data_gets_only_warnings(load):
    bot = load(
        {
            "domain.yml": "intents: [greet, silent]",
            "data/nlu.md": "## intent:greet\n- ciao\n## intent:farewell\n- ciao",
            "data/stories.md": "## same\n* greet\n## same\n* farewell",
            "data/notes.txt": "to do",
            "data/photo.png": b"\x89PNG\0\0",
            "data/README.md": "# Data\n* greet\n- utter_greet",
            "data/.DS_Store": b"\0",
        }
    )
    assert bot.errors == []
    assert [story.name for story in bot.stories] == ["same", "same"]
    assert list(bot.domain.intents) == ["greet", "silent", "farewell"]
    strays, shared, silent, added = bot.warnings
    assert all(name in strays for name in ("README.md", "notes.txt", "photo.png"))
    assert "'ciao' is an example of 'farewell', and of 'greet' at data/nlu.md:2" in shared
    assert "no examples of 'silent'" in silent
    assert "intent 'farewell' is not in the domain" in added


@pytest.mark.parametrize("dialect", ["file", "markdown", "yaml"])
def test_survey_lookup_of_164000_entries(load, dialect):
    towns = tuple(f"town {number}" for number in range(164_000))
    files = {
        "file": {"data/nlu.md": "## lookup:town\n data/t.txt", "data/t.txt": "\n".join(towns)},
        "markdown": {"data/nlu.md": "\n- ".join(("## lookup:town", *towns))},
        "yaml": {"data/nlu.yml": "\n    - ".join(("nlu:\n- lookup: town\n  examples: |", *towns))},
    }
    bot = load(files[dialect])
    assert bot.nlu.lookups[0].entries == towns
    assert bot.errors == bot.warnings == []
