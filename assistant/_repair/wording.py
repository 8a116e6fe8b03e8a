"""The built-in wordings. A response of the same name in the domain takes the place of each."""

from typing import Any

WORDINGS = {
    "utter_repair_corrected": "OK, I've changed that to {changes}.",
    "utter_repair_change": "What would you like to change?",
    "utter_repair_resumed": "Now, back to where we were.",
    "utter_repair_cancelled": "OK, I've stopped.",
    "utter_repair_why": "I need it to complete your request.",
    "utter_repair_options": "You can choose from: {options}.",
    "utter_repair_wait": "Sure, take your time.",
    "utter_repair_needed": "Sorry, I need that to go on.",
    "utter_repair_stuck": "Sorry, I'm still not getting it. Would you like to stop?",
    "utter_repair_clarify": "Did you mean:",
    "utter_default": "Sorry, I didn't understand that.",
}


def way_out(handoff_intent: str | None) -> dict[str, Any]:
    """The built-in `utter_repair_stuck`. A yes presses its first button."""
    text = WORDINGS["utter_repair_stuck"]
    buttons = [{"title": title, "payload": title} for title in ("Stop", "Carry on")]
    if handoff_intent:
        text = text.replace("stop?", "talk to a person?")
        buttons.insert(0, {"title": "Talk to a person", "payload": f"/{handoff_intent}"})
    return {"text": text, "buttons": buttons}
