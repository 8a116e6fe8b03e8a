import json

import pytest

from assistant._dialogue.responses import fill_text

RULE = "rules: [{rule: r, steps: [{intent: ask}, {action: utter_answer}]}]"
SIZE = "entities: [size]\nslots: {size: {type: any, mappings: [{type: from_entity, entity: size}]}}"


@pytest.fixture
def answering(bot):
    return lambda *variations: bot(
        RULE, f"{SIZE}\nresponses: {json.dumps({'utter_answer': variations})}"
    )


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        ("${size} or {unset}", "$big or None"),
        ("{size} {unknown}", "{size} {unknown}"),
        ('/choose{{"size":"{size}"}}', '/choose{"size":"big"}'),
        ('/choose{"size":"{size}"}', '/choose{"size":"big"}'),
        ('{"a": {"b": "{size}"}} is {size}', '{"a": {"b": "big"}} is big'),
        ("{tricky}", '0["{size}"]'),
        ('/say{"text": "{tricky}"}', '/say{"text": "0[\\"{size}\\"]"}'),
        ("{size.__class__}", "{size.__class__}"),
    ],
)
def test_7194_placeholders_are_filled_and_json_is_kept(template, filled):
    assert fill_text(template, {"size": "big", "unset": None, "tricky": '0["{size}"]'}) == filled


def test_5361_blank_lines_split_a_text_and_send_nothing_empty(answering):
    assert answering({"text": "One.\n\nTwo.\n\n\n"})("/ask") == ["One.", "Two."]


def test_rich_parts_come_in_the_shapes_of_the_rest_channel(answering):
    button = {"title": "{size}", "payload": "/ask"}
    chat = answering({"text": "Pick", "buttons": [button], "image": "{size}.png", "custom": [1]})
    assert chat.assistant.respond('/ask{"size": "big"}', "ann") == [
        {"recipient_id": "ann", "text": "Pick", "buttons": [{"title": "big", "payload": "/ask"}]},
        {"recipient_id": "ann", "custom": [1]},
        {"recipient_id": "ann", "image": "big.png"},
    ]


def test_every_variation_gets_its_turn(answering):
    chat = answering({"text": "a"}, {"text": "b"}, {"text": "c"})
    assert {chat("/ask")[0] for _ in range(80)} == {"a", "b", "c"}


def test_conditions_and_channels_choose_the_variation(answering):
    def when(size):
        return [{"type": "slot", "name": "size", "value": size}]

    chat = answering(
        {"text": "plain"},
        {"text": "on Slack", "channel": "slack"},
        {"text": "big", "condition": when("Big")},
        {"text": "small", "condition": when("small")},
        {"text": "small, here", "condition": when("small"), "channel": "python"},
    )
    assert chat("/ask") == ["plain"]
    assert chat('/ask{"size": "BIG"}') == ["big"]
    assert chat('/ask{"size": "small"}') == ["small, here"]


# A slot's declaration and its condition's value, with values that meet it and values that do not.
CONDITIONS = {
    "count": ({"type": "float"}, 3, [3, "3", "3.0"], [4, "30", "three", None]),
    "quoted": ({"type": "float", "influence_conversation": False}, "3", [3, 3.0], [1]),
    "stars": ({"type": "categorical", "values": [3, 4]}, 3, ["3", 3.0], ["4", "5"]),
    "odd": ({"type": "categorical", "values": ["a"]}, "__other__", ["b"], ["A", None]),
    "paid": ({"type": "bool"}, True, ["true", "1", 1], ["false", "maybe"]),
    "owing": ({"type": "bool", "influence_conversation": False}, False, ["False", 0], ["maybe"]),
    "code": ({"type": "text"}, 3, ["3", 3], ["03", "4"]),
    "word": ({"type": "text"}, "none", ["None"], [None]),
    "items": ({"type": "list"}, [3, "a"], [["3", "A"]], [["3"], ["a", 3]]),
    "thing": ({"type": "any"}, 3, [3], ["3"]),
}


def test_a_condition_is_compared_as_the_slots_type(bot):
    variations = [
        {"text": name, "condition": [{"type": "slot", "name": name, "value": wanted}]}
        for name, (_, wanted, _, _) in CONDITIONS.items()
    ]
    domain = {
        "entities": list(CONDITIONS),
        "slots": {name: case[0] for name, case in CONDITIONS.items()},
        "responses": {"utter_answer": [{"text": "plain"}, *variations]},
    }
    chat = bot(RULE, json.dumps(domain))
    for name, (_, _, meeting, failing) in CONDITIONS.items():
        for value, reply in [*((v, name) for v in meeting), *((v, "plain") for v in failing)]:
            chat = chat.anew()
            assert chat("/ask" + json.dumps({name: value})) == [reply], (name, value)
