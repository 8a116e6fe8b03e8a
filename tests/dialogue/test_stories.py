import pytest

from assistant import AssistantError

MEMO = "policies: [{name: MemoizationPolicy}]"
TOWN = "entities: [town]\nslots: {town: {type: text}}"


def test_a_story_is_followed_with_its_slots(bot):
    chat = bot(
        """
        ## with a town
        * hire{"town": "Leeds"}
          - utter_confirm
          - utter_price
        ## without
        * hire
          - utter_ask_town
        """,
        TOWN + "\nresponses: {utter_confirm: [{text: 'A bike in {town}.'}]}",
        MEMO,
    )
    assert chat('/hire{"town": "York"}') == ["A bike in York.", "price"]
    assert chat.anew()("/hire") == ["ask_town"]


def test_each_action_names_its_policy_and_line(bot):
    chat = bot("## hello\n* greet\n  - utter_greet\n", config=MEMO)
    chat("/greet")
    [event] = [e for e in chat.tracker["events"] if e.get("name") == "utter_greet"]
    assert event["policy"] == "MemoizationPolicy"
    assert event["metadata"]["source"].endswith("data/stories.md:3")


def test_or_and_checkpoints_branch_and_rejoin(bot):
    chat = bot(
        """
        ## start
        * hire{"town": "Leeds"} OR hire{"town": "York"} OR rent{"town": "York"}
          - utter_sure
        > asked
        ## near
        > asked{"town": "Leeds"}
        * affirm
          - utter_done
        ## again
        > asked
        * deny
          - utter_sure
        > asked
        """,
        TOWN,
        "policies: [{name: MemoizationPolicy, max_history: 30}]",
    )
    assert chat('/hire{"town": "Leeds"}', "/deny", "/deny", "/deny", "/affirm") == ["done"]
    assert chat.anew()('/rent{"town": "York"}', "/deny") == ["sure"]


def test_many_ors_do_not_multiply(bot):
    story = "## long\n" + "".join(f"* a OR b OR c\n  - utter_step{n}\n" for n in range(40))
    chat = bot(story, config="policies: [{name: MemoizationPolicy, max_history: 100}]")
    assert chat(*["/a", "/c", "/b", "/b"] * 10) == ["step39"]


def test_stories_that_branch_beyond_the_limit_are_refused(bot, monkeypatch):
    monkeypatch.setattr("assistant._training.stories.expansion.MAX_BRANCHES", 100)
    names = [f"e{n}" for n in range(12)]
    story = "## wide\n" + "".join(f'* a OR a{{"{name}": 1}}\n  - utter_ok\n' for name in names)
    domain = f"entities: {names}\nslots: { {name: {'type': 'text'} for name in names} }"
    with pytest.raises(AssistantError, match=r"stories.md:1: story 'wide' .* 100 branches"):
        bot(story, domain, MEMO)


@pytest.mark.parametrize(
    ("policy", "replies"),
    [("MemoizationPolicy", ["default"]), ("AugmentedMemoizationPolicy", ["price"])],
)
def test_only_augmented_memoization_forgets_what_came_before(bot, policy, replies):
    chat = bot(
        "## one\n* greet\n  - utter_greet\n## two\n* hire\n  - utter_price\n",
        "actions: [utter_default]",
        f"policies: [{{name: {policy}}}]",
    )
    assert chat("/greet", "/hire") == replies


@pytest.mark.parametrize(
    ("slot", "first", "second", "like_second"),
    [
        ("{type: bool}", "true", "false", '"False"'),
        ("{type: categorical, values: [low, high]}", '"low"', '"high"', '"HIGH"'),
        ("{type: categorical, values: [low]}", '"low"', '"odd"', '"strange"'),
        ("{type: float, max_value: 10}", "2", "10", "99"),
        ("{type: text}", "null", '"a"', '""'),
        ("{type: list}", "[]", '["a"]', '["b", "c"]'),
    ],
)
def test_each_type_of_slot_steers_the_story(bot, slot, first, second, like_second):
    stories = "".join(
        f'## {name}\n* tell{{"x": {value}}}\n  - slot{{"x": {value}}}\n  - utter_{name}\n'
        for name, value in [("first", first), ("second", second)]
    )
    chat = bot(stories, f"entities: [x]\nslots: {{x: {slot}}}", MEMO)
    assert chat(f'/tell{{"x": {first}}}') == ["first"]
    assert chat.anew()(f'/tell{{"x": {like_second}}}') == ["second"]


def test_roles_steer_stories_and_fill_slots(bot):
    chat = bot(
        """
        stories:
        - story: leaving
          steps: [{intent: go, entities: [{town: Leeds, role: from}]}, {action: utter_where_to}]
        - story: arriving
          steps: [{intent: go, entities: [{town: Leeds, role: to}]}, {action: utter_where_from}]
        nlu:
        - intent: go
          examples: |
            - from [Leeds]{"entity": "town", "role": "from"}
            - to [Leeds]{"entity": "town", "role": "to"}
        """,
        """
        entities: [{town: {roles: [from, to]}}]
        slots:
          origin: {type: any, mappings: [{type: from_entity, entity: town, role: from}]}
          goal: {type: any, mappings: [{type: from_entity, entity: town, role: to}]}
        """,
    )
    assert chat("to Leeds") == ["where_from"]
    assert chat.slots == {"goal": "Leeds"}
    assert chat.anew()("from Leeds") == ["where_to"]


def test_a_trigger_answers_at_any_time(bot):
    chat = bot(
        "## hello\n* greet\n  - utter_greet\n",
        "intents: [{joke: {triggers: utter_joke}}]",
        "policies: [{name: MemoizationPolicy}, {name: MappingPolicy}]",
    )
    assert chat("/greet", "/joke") == ["joke"]


@pytest.mark.parametrize("interlude", [[], ["/session_start"]], ids=["in a rule", "carried over"])
def test_augmented_memoization_forgets_a_slot_that_no_story_turn_set(bot, interlude):
    chat = bot(
        """
        rules: [{rule: hours, steps: [{intent: hours}, {action: utter_hours}]}]
        stories: [{story: hello, steps: [{intent: greet}, {action: utter_hi}]}]
        """,
        "entities: [day]\nslots: {day: {type: text, mappings: [{type: from_entity, entity: day}]}}",
        "policies: [{name: AugmentedMemoizationPolicy}, {name: RulePolicy}]",
    )
    assert chat('/hours{"day": "Monday"}', *interlude, "/greet") == ["hi"]
