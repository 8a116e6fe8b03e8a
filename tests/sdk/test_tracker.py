from assistant.sdk import (
    ActionExecuted,
    ActionReverted,
    Restarted,
    SlotSet,
    Tracker,
    UserUtteranceReverted,
    UserUttered,
)

LISTEN = ActionExecuted("action_listen")


def test_applied_events_leave_out_what_was_restarted_undone_or_rewound():
    kept = [LISTEN, UserUttered("kept", input_channel="rest"), ActionExecuted("first")]
    undone = [ActionExecuted("undone"), SlotSet("x", 1), ActionReverted()]
    rewound = [LISTEN, UserUttered("?"), ActionExecuted("fallback"), UserUtteranceReverted()]
    tracker = Tracker(events=[UserUttered("old"), Restarted(), *kept, *undone, *rewound, LISTEN])
    assert tracker.applied_events() == [*kept, LISTEN]
    assert tracker.idx_after_latest_restart() == 2
    assert tracker.last_executed_action_has("first")
    assert not tracker.last_executed_action_has("first", skip=1)
    assert tracker.get_last_event_for("user")["text"] == "kept"


def test_entities_match_on_role_and_group_exactly():
    entities = [
        {"entity": "town", "value": "Ely"},
        {"entity": "town", "value": "Ayr", "role": "to"},
    ]
    tracker = Tracker(latest_message={"entities": entities})
    assert list(tracker.get_latest_entity_values("town")) == ["Ely"]
    assert list(tracker.get_latest_entity_values("town", entity_role="to")) == ["Ayr"]


def test_the_latest_intent_can_look_past_a_fallback():
    tracker = Tracker(latest_message={"intent_ranking": [{"name": "nlu_fallback"}, {"name": "hi"}]})
    assert tracker.get_intent_of_latest_message() == "hi"
    assert tracker.get_intent_of_latest_message(skip_fallback_intent=False) == "nlu_fallback"
    assert Tracker(latest_message={"intent": {"name": "hi"}}).get_intent_of_latest_message() == "hi"
    assert Tracker().get_intent_of_latest_message() is None


def test_only_trailing_slot_events_await_validation():
    events = [SlotSet("old", 1), LISTEN, SlotSet("a", 1), SlotSet("b", 2), SlotSet("a", 3)]
    assert Tracker(events=events).slots_to_validate() == {"a": 3, "b": 2}


def test_either_wire_shape_serves_either_spelling_of_the_form():
    old = Tracker.from_dict({"active_form": {"name": "f", "validate": False}})
    new = Tracker.from_dict({"active_loop": {"name": "f", "is_interrupted": True}})
    for tracker in (old, new):
        assert tracker.active_loop_name == "f"
        assert tracker.active_loop["is_interrupted"] is True
        assert tracker.active_form["validate"] is False


def test_a_copy_is_equal_and_independent():
    tracker = Tracker("me", {"cart": ["tea"]}, events=[LISTEN])
    twin = tracker.copy()
    assert twin == tracker == Tracker.from_dict(tracker.current_state())
    twin.slots["cart"].clear()
    assert tracker.get_slot("cart") == ["tea"]
