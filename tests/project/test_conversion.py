from pathlib import Path

import pytest

from assistant._errors import AssistantError
from assistant._project.conversion.folder import convert_project
from assistant._project.model.config import Component
from assistant._project.model.domain import MappingCondition, SlotMapping
from assistant._project.model.stories import ActionStep, UserStep

OLD = {
    "config.yml": """
        pipeline:
        - name: tokenizer_whitespace
        - {name: ner_duckling_http, url: "${NOT_SET_ANYWHERE}", dimensions: [time]}
        policies:
        - {name: KerasPolicy, epochs: 9, batch_size: 2}
        - name: MemoizationPolicy
        - name: MappingPolicy
        - {name: FallbackPolicy, nlu_threshold: 0.6, fallback_action_name: utter_hi}
    """,
    "domain.yml": """
        intents: [hire, faq, hi: {triggers: utter_hi}, bye: {triggers: utter_hi}]
        entities: [town]
        slots: {town: {type: text}, time: {type: unfeaturized}, paid: {type: bool}}
        forms: [hire_form]
        actions: [respond_faq]
        templates: {utter_hi: [Hi]}
    """,
    "data/nlu.md": '## intent:hire\n- to [York]{"entity":"town","role":"to"}\n## intent:faq/a\n- x',
    "data/test_drive.md": "## a\n* faq\n- respond_faq\n* bye\n- action_deactivate_form\n- restart",
    "data/answers.md": "* faq/a\n- Yes.",
    "tests/conversations.md": "## t\n* hire: in [York](town)\n- hire_form",
    "actions.py": "import helpers",
    "helpers/data.csv": "a,b",
    "credentials.yml": "slack: {slack_token: '${TOKEN}'}",
    "models/old.tar.gz": "",
}


@pytest.fixture
def convert(write, load, monkeypatch):
    def run(files):
        write(files)
        conversion = convert_project(Path(), Path("new"))
        monkeypatch.chdir("new")
        return conversion, load({}, expand_variables=False)

    return run


def test_a_1x_project(convert):
    conversion, new = convert(OLD)
    assert new.errors == []
    assert [*map(str, conversion.copied)] == ["actions.py", "credentials.yml", "helpers/data.csv"]
    assert Path("credentials.yml").read_text() == OLD["credentials.yml"]
    assert "in [York](town)" in Path("tests/test_conversations.yml").read_text()

    assert new.config.pipeline == (
        Component("WhitespaceTokenizer"),
        Component(
            "DucklingEntityExtractor", {"url": "${NOT_SET_ANYWHERE}", "dimensions": ["time"]}
        ),
        Component("FallbackClassifier", {"threshold": 0.6, "ambiguity_threshold": 0.1}),
    )
    assert {policy.name: policy.options for policy in new.config.policies} == {
        "TEDPolicy": {"max_history": 5, "epochs": 9},
        "MemoizationPolicy": {"max_history": 5},
        "RulePolicy": {"core_fallback_threshold": 0.3, "core_fallback_action_name": "utter_hi"},
    }
    assert [rule.steps for rule in new.rules] == [
        (UserStep("hi"), ActionStep("utter_hi")),
        (UserStep("nlu_fallback"), ActionStep("utter_hi")),
    ]
    trigger, story = new.stories
    assert trigger.steps == (UserStep("bye"), ActionStep("utter_hi"))
    assert [step.name for step in story.steps[1::2]] == ["utter_faq", "action_deactivate_loop"]

    assert {n: [(m.entity, m.role) for m in s.mappings] for n, s in new.domain.slots.items()} == {
        "town": [("town", None), ("town", "to")],
        "time": [("time", None)],
        "paid": [],
    }
    assert "hire_form" in new.domain.forms.keys() & new.domain.actions.keys()
    assert new.domain.session_expiration_minutes == 0
    assert set(new.domain.responses) == {"utter_hi", "utter_faq/a"}

    trigger_note, form_note, event_note = map(str, conversion.unconverted)
    assert "the trigger of 'bye' became a story" in trigger_note
    assert form_note.startswith("domain.yml:4: form 'hire_form' stays a custom action")
    assert event_note.startswith("data/test_drive.md:6: YAML stories cannot hold the event")


def test_the_mappings_of_a_2x_form_move_to_its_slots(convert):
    domain = """
        version: "2.0"
        entities: [city]
        slots: {town: {type: text}}
        forms:
          hire: {town: [{type: from_entity, entity: city}, {type: from_text}]}
    """
    _, new = convert({"domain.yml": domain, "data/a.yml": ""})
    assert new.domain.forms["hire"].required_slots == ("town",)
    assert new.domain.slots["town"].mappings == (
        SlotMapping("from_entity", "city", conditions=(MappingCondition("hire"),)),
        SlotMapping("from_text", conditions=(MappingCondition("hire", "town"),)),
    )


def test_a_response_with_no_variations_is_kept(convert):
    _, new = convert({"domain.yml": "responses: {utter_later: []}", "data/a.yml": ""})
    assert new.domain.responses == {"utter_later": ()}


def test_nothing_is_written_for_a_project_with_errors(write):
    write(OLD | {"data/more.md": "## a\n* hi\n- utter_lost"})
    with pytest.raises(AssistantError, match="unknown action 'utter_lost'"):
        convert_project(Path(), Path("new"))
    assert not Path("new").exists()


def test_a_folder_in_use_is_left_alone(write):
    write(OLD | {"new/domain.yml": "mine"})
    with pytest.raises(AssistantError, match="already exists"):
        convert_project(Path(), Path("new"))
    assert Path("new/domain.yml").read_text() == "mine"
