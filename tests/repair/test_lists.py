"""Repair in a bot of stories: a list's items, asked values, negation, and an urgent intent."""

import re

import pytest

from tests.bots import bot_files
from tests.repair.conftest import Guest, trained_bot
from tests.repair.lettings import DATA, LETTINGS


@pytest.fixture(scope="module")
def lettings(tmp_path_factory):
    yield from trained_bot(tmp_path_factory.mktemp("lettings"), LETTINGS, DATA)


@pytest.fixture
def tenant(lettings):
    return Guest(*lettings)


@pytest.fixture
def listed(tenant):
    tenant('/search{"town": "Leeds"}')
    return tenant


@pytest.mark.parametrize(
    ("message", "replies"),
    [
        ("the sixth", ["details Leeds6"]),
        ("kingfisher please", ["details Leeds3"]),
        ("how much is the secnd one?", ["rent Leeds2"]),
        ("what's 4's rent", ["rent Leeds4"]),
        ("what is the rent of the second to last", ["rent Leeds6"]),
        ("can I keep a cat at the Old Dairy?", ["pets Leeds5"]),
        ("how much is kingfisher warf", ["rent Leeds3"]),
        ("what does maple lodge cost", ["rent Leeds2"]),
        ("compare the first two", ["compare Leeds1 Leeds2"]),
        ("compare the last two", ["compare Leeds6 Leeds7"]),
        ("please compare 3 and 2 for me", ["compare Leeds3 Leeds2"]),
        ("compare 1 and 5", ["compare Leeds1 Leeds5"]),
        ("which is better, the quadrant or the old dairy?", ["compare Leeds6 Leeds5"]),
        ("not the first one, tell me about the third", ["details Leeds3"]),
        ("how much is the second bungalow", ["rent Leeds6"]),
        ("what is the rent of the last flat", ["rent Leeds4"]),
        ("how much is the sixth bungalow", ["rent Leeds6"]),
        ("how much is the sixth flat", ["rent None"]),
        ("compare the first flat and the first bungalow", ["compare Leeds1 Leeds5"]),
        ("how much is number 12", ["rent None"]),
        ("what does maple cost", ["rent None"]),
        ("is it pet friendly", ["pets"]),
        ("what does it cost if I move in at 5", ["rent"]),
        ("how much is the first and are dogs allowed in the last?", ["rent Leeds1", "pets Leeds7"]),
    ],
)
def test_a_message_gets_the_items_that_it_names(listed, message, replies):
    assert listed.says(message) == replies


def test_a_list_outlasts_other_turns_until_the_next_or_a_restart(listed):
    listed("what are your opening hours", "thanks")
    assert listed.says("the third one") == ["details Leeds3"]
    assert listed.says("tell me about the next one") == ["details Leeds4"]
    assert listed.says("and how much is the other one") == ["rent Leeds3"]
    listed('/search{"town": "York"}')
    assert listed.says("the third one") == ["details York3"]
    listed("/restart")
    assert listed.says("how much is the third one") == ["rent None"]


def test_a_position_counts_in_the_list_that_the_same_message_asks_for(listed):
    replies = listed.says("find flats in York, and how much is the second one?")
    assert replies[1:] == ["rent York2"]


def test_the_lists_town_names_no_item(listed):
    assert "Maple Court, Leeds" in listed.says("any bungalows in Leeds?")[0]


def test_the_message_keeps_its_words_and_its_offsets(listed):
    listed.says(text := "what does Kingfisher Wharf cost")
    message = listed.tracker["latest_message"]
    [entity] = message["entities"]
    assert (message["text"], text[entity["start"] : entity["end"]]) == (text, "Kingfisher Wharf")


@pytest.mark.parametrize("answer", ["Hope", "Sandwich", "Looe I think", "Milton Keynes"])
def test_a_name_answers_a_storys_question(tenant, answer):
    assert tenant.says("I'd like to rent a bungalow") == ["ask_town"]
    tenant.says(answer)
    assert tenant.slots["town"] == answer.removesuffix(" I think")


def test_a_question_is_no_answer_to_it(tenant):
    tenant.says("I'd like to rent a bungalow")
    assert tenant.says("is your office open on Saturday?") == ["hours"]
    assert "town" not in tenant.slots


@pytest.mark.parametrize(
    "message",
    ["a flat in Exeter, not in York", "flats in York, sorry, in Exeter", "not in York, in Exeter"],
)
def test_a_value_that_is_taken_back_fills_no_slot(tenant, message):
    tenant.says(message)
    assert tenant.slots["town"] == "Exeter"


def test_ruling_the_only_value_out_asks_again(listed):
    assert listed.says("no, not in Leeds") == ["ask_town"]


def test_a_mapping_may_read_what_is_ruled_out(listed):
    changes = listed.changes("a flat with a balcony but no garden")
    assert changes == {"kind": "flat", "extra": "balcony", "without": "garden"}


def test_one_request_in_two_clauses_is_answered_once(tenant):
    [reply] = tenant.says("I want to rent a bungalow and it has to be in Bristol")
    assert "Bristol Heights" in reply


def test_a_mistyped_synonym_has_its_value(tenant):
    tenant.says("show me apartmnets in York")
    assert tenant.slots["kind"] == "flat"


def test_an_urgent_intent_comes_first_whatever_else_is_asked(listed):
    replies = listed.says("how much is the first one? also the hall smells of gas")
    assert replies == ["leak", "rent Leeds1"]
    assert listed.says("how much is the second one?") == ["rent Leeds2"]


def test_an_urgent_intent_is_heard_in_a_forms_free_text(tenant):
    tenant("/view")
    assert tenant.says("only that my cooker is leaking gas")[0] == "leak"


@pytest.mark.parametrize(
    ("domain", "config", "problem"),
    [
        ("intents: [a: {urgent_from: 35}]", "repair: true", "above 0 and up to 1"),
        ("intents: [a: {urgent_from: 0.3}]", "language: en", "'urgent_from' has no effect"),
        ("entities: [b: {from_buttons: [a]}]", "language: en", "'from_buttons' has no effect"),
        ("intents: [a: {variant_of: c}]", "repair: true", "unknown intent 'c'"),
        ("entities: [b: {from_buttons: [c]}]", "repair: true", "unknown intent 'c'"),
    ],
)
def test_a_misused_option_is_reported(project, command, caplog, domain, config, problem):
    data = "rules: [{rule: a, steps: [{intent: a}, {action: utter_a}]}]"
    folder = project(bot_files(data, domain, config))
    written = command(folder, "data", "validate", "--fail-on-warnings", code=1)
    assert re.search(rf"domain.yml:\d+: .*{problem}", written + caplog.text)


def test_a_forms_answer_is_no_position_in_the_list(listed):
    listed("/view", "nothing special")
    assert listed.asked == "day"
    listed.says("the 3rd")
    assert listed.slots["day"].endswith("-03")


@pytest.mark.parametrize("message", ["pardon?", "\N{GRINNING FACE}", "is Santa real?"])
def test_what_is_no_name_does_not_answer_a_storys_question(tenant, message):
    tenant.says("I'd like to rent a bungalow")
    tenant(message)
    assert "town" not in tenant.slots


def test_an_urgent_intent_is_heard_at_the_end_of_a_long_message(tenant):
    story = (
        "We moved here in the spring and have been meaning to write to you about a bigger place. "
    )
    assert (
        tenant.says(story * 8 + "Right now there is a smell of gas escaping from the boiler.")[0]
        == "leak"
    )


def test_an_intent_that_removes_keeps_its_entities(bot):
    data = """
        nlu:
        - intent: add
          examples: "- add [ham](topping)\\n- I want [olives](topping) on it"
        - intent: remove
          examples: "- remove [ham](topping) and [olives](topping)\\n- no [ham](topping)"
        rules:
        - {rule: add, steps: [{intent: add}, {action: utter_done}]}
        - {rule: remove, steps: [{intent: remove}, {action: utter_done}]}
    """
    domain = """
        entities: [topping]
        slots:
          topping:
            type: any
            mappings: [{type: from_entity, entity: topping, intent: [add, remove]}]
    """
    chat = bot(data, domain, "repair: true")
    chat("remove olives and ham")
    message = chat.tracker["latest_message"]
    assert [entity["value"] for entity in message["entities"]] == ["olives", "ham"]


def test_a_second_request_keeps_the_slots_that_the_stories_go_by(listed):
    replies = listed.says("how much is the first one? and then show me bungalows")
    assert replies[0] == "rent Leeds1"
    assert "Leeds Heights" in replies[1]
