from pathlib import Path

import pytest

from assistant._model.domain_schema import decode_domain, encode_domain
from assistant._project.model.domain import (
    EntityType,
    Intent,
    MappingCondition,
    SlotMapping,
)
from assistant._project.writers.yaml_files import domain_to_yaml

SLOT = "slots: {town: {type: text}}"
MAPPED = "slots: {town: {type: text, mappings: []}}"
MARKDOWN = {"data/nlu.md": "## intent:hi\n- hello"}
YAML = {"data/nlu.yml": "nlu: [{intent: hi, examples: [hello]}]"}


@pytest.mark.parametrize(
    ("domain", "data", "auto_fill", "minutes", "history"),
    [
        (SLOT, MARKDOWN, True, 0, 5),
        (f"{SLOT}\nconfig: {{store_entities_as_slots: false}}", MARKDOWN, False, 0, 5),
        ("slots: {town: {type: text, auto_fill: false}}", MARKDOWN, False, 0, 5),
        (f"{SLOT}\nsession_config: {{session_expiration_time: 5}}", MARKDOWN, True, 5, 5),
        (f"version: '2.0'\n{SLOT}", MARKDOWN, True, 60, 5),
        (SLOT, YAML, True, 60, 5),
        (MAPPED, YAML, False, 60, None),
        (f"version: 3.1\n{MAPPED}", {}, False, 60, None),
    ],
)
def test_defaults_follow_the_version(load, domain, data, auto_fill, minutes, history):
    bot = load({"domain.yml": domain, "config.yml": "language: en"} | data)
    assert bot.domain.slots["town"].auto_fill is auto_fill
    assert bot.domain.session_expiration_minutes == minutes
    assert bot.config.memoization_history == history


def test_a_full_domain(load):
    domain = """
        intents:
        - a: {use_entities: []}
        - b: {use_entities: true, ignore_entities: [town]}
        entities:
        - town: {roles: [to], groups: [1], influence_conversation: false}
        slots:
          base: &base {type: unfeaturized, initial_value: 2024-01-31}
          town:
            <<: *base
            type: text
            mappings:
            - {type: from_entity, entity: town, intent: a, conditions: [active_loop: null]}
        forms:
          hire: {required_slots: [town]}
        responses:
          utter_pick:
          - text: 1.50
            channel: slack
            condition: [{type: slot, name: town, value: York}]
            buttons: [{title: 1, payload: 007}]
            custom: {2: .inf}
          action_pay: [text: Paid]
        actions: [utter_pick, hire, action_pay: {send_domain: true}]
    """
    bot = load({"domain.yml": domain})
    assert bot.errors == bot.warnings == []
    assert [*bot.domain.intents.values()] == [Intent("a", ()), Intent("b", None, ("town",))]
    assert bot.domain.entities["town"] == EntityType("town", ("to",), ("1",), False)
    base, town = bot.domain.slots.values()
    assert (base.type, base.influence_conversation) == ("any", False)
    assert (town.type, town.initial_value) == ("text", "2024-01-31")
    outside = (MappingCondition(None),)
    assert town.mappings == (
        SlotMapping("from_entity", "town", intents=("a",), conditions=outside),
    )
    [pick] = bot.domain.responses["utter_pick"]
    buttons = [{"title": "1", "payload": "007"}]
    assert pick.content == {"text": "1.50", "buttons": buttons, "custom": {"2": ".inf"}}
    assert (pick.channel, pick.conditions) == ("slack", (("town", "York"),))
    assert {name: a.send_domain for name, a in bot.domain.actions.items()} == {
        "hire": False,
        "action_pay": True,
    }
    assert decode_domain(encode_domain(bot.domain)) == bot.domain


def test_a_domain_split_over_a_folder_that_also_holds_data(load):
    bot = load(
        {
            "data/a.yml": "intents: [hi]\nresponses: {utter_hi: [text: One]}",
            "data/b/c.yml": "intents: [hi: {use_entities: []}]\nresponses: {utter_hi: [text: Two]}",
        }
        | YAML,
        domain=Path("data"),
    )
    assert bot.domain.intents == {"hi": Intent("hi", ())}
    assert bot.domain.responses["utter_hi"][0].content == {"text": "One"}
    assert bot.warnings == [
        "data/b/c.yml:2: response 'utter_hi' is ignored here, as data/a.yml:2 defines it. Keep one."
    ]


def test_a_sensitive_slot_stays_so_when_it_is_written_stored_or_defined_twice(load):
    files = {
        "domain/a.yml": "slots: {pin: {type: text, sensitive: true}, id: {type: any}}",
        "domain/b.yml": "slots: {id: {type: any, sensitive: yes}, town: {type: text}}",
    }
    domain = load(files, domain=Path("domain")).domain
    written = load({"domain.yml": domain_to_yaml(domain)}).domain
    for read in (domain, written, decode_domain(encode_domain(domain))):
        assert [name for name, slot in read.slots.items() if slot.sensitive] == ["pin", "id"]
    unclear = load({"domain.yml": "slots: {pin: {type: text, sensitive: very}}"})
    assert unclear.errors == ["domain.yml:1: 'sensitive' must be true or false."]


def test_a_response_in_the_data_takes_the_place_of_the_domains(load):
    text = "responses: {utter_hi: [text: %s]}"
    bot = load({"domain.yml": text % "One", "data/a.yml": text % "Two"})
    assert bot.domain.responses["utter_hi"][0].content == {"text": "Two"}
    assert bot.warnings[0].startswith("domain.yml:1: response 'utter_hi' is ignored here")


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        ("intents: [a]\nintents: [b]", "2: the key 'intents' is already on line 1"),
        ("slots:\n  a: {type: float.}", "2: slot 'a' has type 'float.'. Did you mean 'float'?"),
        (
            "```yaml\nintents: [a]\n```",
            "1: this is not valid YAML (found character that cannot "
            "start any token). Remove the ``` lines",
        ),
        ("intents:\n  -a\n  -b", "2: a list item needs a space"),
        ("slots:\n- a", "1: 'slots' must be 'key: value' lines, not a list"),
        ("slots:\n  a:\n  type: text", "2: slot 'a' has no 'type' indented under it"),
        ("slots:\n  a: {type: float, min_value: 2}", "2: slot 'a' needs a 'max_value'"),
        ("slots:\n  a: {type: text, mappings: [type: from_entity]}", "2: a 'from_entity' mapping"),
        ("slots:\n  a: {type: text, mappings: [type: from_txt]}", "2: unknown type of mapping"),
        ("responses:\n  utter_a:\n  - txt: b", "3: a variation of 'utter_a' has nothing to send"),
        ("responses:\n  utter_a:\n  - text: {name}", "3: the text of 'utter_a' must be text"),
        ("responses:\n  utter_a:\n  - text: a: b", "3: this is not valid YAML"),
        ('responses:\n  utter_a:\n  - text: "a\nactions: []', "3: this is not valid YAML"),
        ("intents: [a: {triggers: nothing}]", "1: intent 'a' triggers unknown action 'nothing'"),
    ],
)
def test_each_mistake_gets_one_error_with_its_line(load, domain, expected):
    [error] = load({"domain.yml": domain}).errors
    assert error.startswith(f"domain.yml:{expected}")
