"""Slips that Rasa lets pass. Each gets a warning with its line, and the rest is still read."""

import pytest

from assistant._project.model.stories import Choice, StoryEntity, UserStep

STORY = "stories:\n- story: s\n  steps:\n  - intent: a\n  - "
NLU = "nlu:\n- {intent: a, examples: [hi]}\n- "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("action: [b]", "2: unknown section 'action' is ignored. Did you mean 'actions'?"),
        ("utter_b: [text: B]", "2: 'utter_b' is outside 'responses:'"),
        ("entities:\n- b\n  - c", "3: 'b - c' runs over several lines"),
        ("entities:\n- town: [York]", "3: the list under 'town' is ignored"),
        ("responses: {utter_b: []}", "2: response 'utter_b' is empty"),
        (
            "slots: {s: {type: text}}\n"
            "responses: {utter_b: [{text: B, condition: [{type: entity, name: s, value: 1}]}]}",
            "3: a response's condition can only be on a slot",
        ),
    ],
)
def test_in_the_domain(load, text, expected):
    bot = load({"domain.yml": f"intents: [a]\n{text}"})
    assert (bot.errors, list(bot.domain.intents)) == ([], ["a"])
    [warning] = bot.warnings
    assert warning.startswith(f"domain.yml:{expected}")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.yml", STORY + "action:", "5: this action has no name"),
        ("a.yml", STORY + "intent:", "5: this intent has no name"),
        ("a.yml", STORY + "entities: [town]", "5: these entities are ignored"),
        ("a.yml", STORY + "intent: b{town:1}", "5: the entities are ignored: invalid JSON"),
        ("a.yml", STORY + "or: [intent: a, slot_was_set: [b]]", "5: this 'or' mixes"),
        ("a.yml", NLU + "intent:\n  examples: [b]", "3: this intent has no name"),
        ("a.yml", NLU + "examples: [b]", "3: an item of 'nlu' cannot start with 'examples'"),
        ("stories.md", "## s\n* a\n*", "3: this line is ignored"),
        ("stories.md", '## s\n* a{"b": 1}}', "2: the text after the brace is ignored"),
        ("a.md", "## intent:a\n- hi\n## synonym:\n- b", "3: this synonym has no name"),
    ],
)
def test_in_the_data(load, name, text, expected):
    bot = load({f"data/{name}": text})
    assert bot.errors == []
    assert len(bot.stories) + len(bot.nlu.examples) == 1
    [warning] = bot.warnings
    assert warning.startswith(f"data/{name}:{expected}")


def test_broken_json_costs_only_the_entities_of_its_intent(load):
    bot = load({"data/stories.md": """## s\n* a{'b': 1} OR c{"d": 2}"""})
    options = ((UserStep("a"),), (UserStep("c", (StoryEntity("d", 2),)),))
    assert (bot.stories[0].steps, bot.errors) == ((Choice(options),), [])
    assert bot.warnings[0].startswith("data/stories.md:2: the entities are ignored")


@pytest.mark.parametrize("markup", ['[x]{"entity": "b")', "[x]( )"])
def test_unfinished_markup_is_plain_text(load, markup):
    bot = load({"data/a.md": f"## intent:a\n- {markup} in [York](town)"})
    [example] = bot.nlu.examples
    [town] = example.entities
    assert (example.text, example.text[town.start : town.end]) == (f"{markup} in York", "York")
    assert bot.errors == []
    assert "read as plain text" in bot.warnings[0]


@pytest.mark.parametrize("text", ["a: [", "a: 1\n---\nb: 2", "a: !Ref b"])
def test_yaml_that_is_not_training_data_need_not_be_valid(load, text):
    bot = load({"data/other.yml": text})
    assert bot.errors == []
    assert bot.warnings[0].startswith("data/other.yml: not Rasa training data")
    assert load({"data/other.yml": f"nlu: []\n{text}"}).errors
