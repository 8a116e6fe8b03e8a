"""Commands: what conversation repair took a message to mean. They are stored in its parse data."""

from typing import Any, Literal

from msgspec import Struct, field

Kind = Literal[
    "set_slot",
    "correct_slot",
    "clear_slot",  # with no slot, something is wrong, but the user did not say what
    "rule_out",
    "yes",
    "no",
    "answer_form",  # the form's own code or mappings read the message
    "press_button",
    "start_task",
    "answer_intent",
    "clarify",
    "cancel",
    "replace",  # ends the open form in favour of the task that follows
    "resume",
    "repeat",
    "why",
    "options",
    "wait",
    "skip",
    "unclear",
]

GIVING_VALUES = ("set_slot", "correct_slot", "yes", "no")


class Command(Struct, frozen=True, omit_defaults=True):
    kind: Kind = field(name="command")
    text: str = field(name="text", default="")  # the words that it comes from
    reason: str = field(name="reason", default="")
    slot: str | None = field(name="slot", default=None)
    value: Any = field(name="value", default=None)
    # The intent to act on. With a value, it is that of the request which the value belongs to.
    intent: str | None = field(name="intent", default=None)
    # What the policies and actions get in place of the whole message's intent and entities.
    parse_data: dict[str, Any] = field(name="parse_data", default_factory=dict)

    def __str__(self) -> str:
        subject = self.slot or self.intent
        value = "" if self.value is None else f"{'= ' * bool(subject)}{self.value!r}"
        return " ".join(filter(None, [self.kind, subject, value]))
