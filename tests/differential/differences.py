"""Where we differ from Rasa on purpose. docs/dialogue.md gives the reasons."""

from assistant._runtime.turn import APOLOGY


def failing_action(history, theirs, ours):
    failed = "action_crash" in theirs.steps
    return failed and ours.replies == [{"text": APOLOGY}] and ours.slots == theirs.slots


def silence_after_the_action_limit(history, theirs, ours):
    tripped = any(turn.steps.count("action_spin") == 10 for turn in history)
    return tripped and theirs.steps == ["user"] and ours.steps[-1] == "action_listen"


def repeated_fallback(history, theirs, ours):
    repeated = theirs.steps.count("action_lost") > 1 and ours.steps.count("action_lost") == 1
    return repeated and ours.replies == theirs.replies[: len(ours.replies)]


def restart_while_paused(history, theirs, ours):
    paused = any("pause" in turn.steps for turn in history)
    return paused and theirs.message == "/restart" and ours.replies == [{"text": "restart"}]


def slots_carried_past_a_reset(history, theirs, ours):
    if theirs.message != "/session_start" or not any("reset_slots" in t.steps for t in history):
        return False
    return ours.replies == theirs.replies and ours.slots == history[-1].slots


def back_with_nothing_to_take_back(history, theirs, ours):
    if not history or (history[-1].message, theirs.message) != ("/session_start", "/back"):
        return False
    return ours.replies == theirs.replies and ours.slots == history[-1].slots


def session_started_twice(history, theirs, ours):
    if history or theirs.message not in ("/session_start", "/restart"):
        return False
    return ours.replies == theirs.replies[1:] and ours.slots == theirs.slots


def condition_read_as_a_bool(history, theirs, ours):
    is_for_member = any("member" in reply.get("text", "") for reply in ours.replies)
    is_text = theirs.slots.get("member") == "true"
    return is_text and is_for_member and (ours.slots, ours.steps) == (theirs.slots, theirs.steps)


DIFFERENCES = [
    back_with_nothing_to_take_back,
    condition_read_as_a_bool,
    failing_action,
    silence_after_the_action_limit,
    repeated_fallback,
    restart_while_paused,
    session_started_twice,
    slots_carried_past_a_reset,
]


def deliberate_difference(history, theirs, ours):
    """Its name, or None. `history` is Rasa's earlier turns, with which ours agreed."""
    return next((known.__name__ for known in DIFFERENCES if known(history, theirs, ours)), None)
