"""The troubles of turns, and the outcomes of forms."""

import pytest

from assistant._conversation import events as ev
from assistant._conversation.handoff import Timeouts, handoff_ended, handoff_started
from assistant._inspector.review.form_runs import form_runs
from assistant._inspector.review.turn_tags import ExpectedIntents, review_turns
from assistant._plugins.namespace import Namespace
from assistant._runtime.model import Model
from tests.inspector.turns import asks, opening, turn

FALLBACK, TWO_STAGE = "action_default_fallback", "action_two_stage_fallback"
ENDS = (asks(None), ev.ActiveLoop(None))


def asked():
    return turn("eh", "nlu_fallback", TWO_STAGE, ev.ActiveLoop(TWO_STAGE), "Hours?")


def test_each_kind_of_trouble(trained_bakery):
    events = [
        *turn("hello", "greet", "utter_greet", "What for you?"),
        *turn("bye", "bye", "utter_greet", "What for you?"),
        *turn("when are you open", "hours", "utter_hours", "At seven.", confidence=0.4),
        *turn("when are you open?!", "bye", "utter_bye", "Bye."),
        *turn("hm", "nlu_fallback", FALLBACK, "Pardon."),
        *turn("hello", "greet"),
        *turn("a bun", "greet", ev.ActionExecuted("action_bake").mark_failed("no flour"), "Oh no."),
    ]
    model = Model.load(next(trained_bakery.glob("models/*")), Namespace(trained_bakery))
    assert [*map(ExpectedIntents(model.dialogue).troubles_of, review_turns(events))] == [
        [],
        ["repeated question", "unlikely intent"],
        ["low confidence"],
        ["repeated question"],
        ["fallback"],
        ["no reply"],
        ["failed action"],
    ]


@pytest.mark.parametrize(
    ("events", "troubles", "intents", "is_listed"),
    [
        (opening() + turn("Zofia", "nlu_fallback", "booking", "Which day?"), [], [], False),
        (
            opening() + turn("Zofia", "greet", "booking", "Which day?", confidence=0.2),
            [],
            [],
            False,
        ),
        (
            opening() + turn("eh", "nlu_fallback", ev.ActionRejected("booking"), "booking", "So?"),
            ["fallback"],
            [],
            True,
        ),
        (turn("a bike rack?", "hours", FALLBACK, "Pardon."), ["fallback"], [], True),
        (
            turn("a bike rack?", "hours", ev.ActionExecuted("utter_oh", "RulePolicy", 0.3), "Oh."),
            ["fallback"],
            [],
            True,
        ),
        (turn("open?", "hours", "utter_hours", "At 7.", FALLBACK), ["fallback"], ["hours"], False),
        (turn("/restart", "restart", "action_restart", ev.Restarted()), [], ["restart"], False),
        (
            turn("a person", "human", "action_mine", ev.Paused()) + turn("hi?", "greet"),
            [],
            ["human"],
            False,
        ),
        (
            turn("hi", "greet", ev.ActionExecuted("action_session_start"), "Welcome back."),
            ["no reply"],
            ["greet"],
            False,
        ),
        (
            asked() + turn("/hours", "hours", TWO_STAGE, ENDS[1], "utter_hours", "At 7."),
            [],
            ["hours"],
            False,
        ),
        (asked() + turn("/no", "out_of_scope", TWO_STAGE, "Try again."), [], [], False),
        (asked() + turn("ahem", "nlu_fallback", TWO_STAGE, "Bye?"), ["fallback"], [], True),
        (
            asked() + turn("/no", "out_of_scope", TWO_STAGE, ENDS[1], "Alas."),
            ["fallback"],
            [],
            False,
        ),
    ],
)
def test_the_last_turn_is_judged_by_what_became_of_it(events, troubles, intents, is_listed):
    *_, last = review_turns(events)
    assert (last.troubles, last.intents, last.was_not_understood) == (troubles, intents, is_listed)


def test_what_is_said_to_an_agent_is_no_turn_of_the_bot():
    events = turn(
        "a person", "human", "action_handoff", "One moment.", handoff_started(Timeouts(9, 9))
    )
    events += [ev.UserUttered("hello?"), handoff_ended("handed_back"), *turn("hi", "greet")]
    assert [(t.message.text, t.troubles) for t in review_turns(events)] == [
        ("a person", []),
        ("hi", ["no reply"]),
    ]


def name_is(value):
    return ev.SlotSet("name", value)


@pytest.mark.parametrize(
    ("then", "outcome"),
    [
        ([name_is("Ada"), "booking", *ENDS], "finished"),
        (["booking", name_is("Ada"), name_is(None), *reversed(ENDS)], "finished"),  # Rasa 1 submits
        (["booking", name_is("Ada"), ev.Restarted()], "finished"),
        (["booking", ev.SlotSet.collected("name", None, "booking"), *ENDS], "finished"),  # skipped
        ([name_is("x"), "booking", name_is(None), *ENDS], "gave up"),  # its validator stops it
        ([name_is("stop"), "action_deactivate_loop", *ENDS], "gave up"),
        (["action_session_start", ev.SessionStarted()], "gave up"),
        ([name_is("x"), "booking", name_is(None), asks("name")], "open"),
    ],
)
def test_the_outcome_of_a_form(then, outcome):
    [run] = form_runs(opening() + turn("an answer", "inform", *then))
    assert (run.form, run.asked, run.outcome) == ("booking", "name", outcome)


def test_a_form_that_another_replaces_is_given_up_unless_it_resumes():
    events = opening() + opening("pizza", "size") + turn("stop", "stop", "action_stop", *ENDS)
    assert [run.outcome for run in form_runs(events)] == ["gave up", "gave up"]
    assert [run.outcome for run in form_runs(events + opening())] == ["open", "gave up"]
