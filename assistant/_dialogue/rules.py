"""Compiled rules: patterns for the last few states of a conversation, each with its action."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct, field

from assistant._conversation.slots import Features
from assistant._dialogue.states import State
from assistant._dialogue.story_graph import Origin

_UNSET = "should_not_be_set"


class Pattern(Struct, frozen=True, omit_defaults=True):
    """A partial state. It matches any state that agrees on the fields that it sets."""

    # None: the start of a session.
    previous_action: str | None = field(default=None, name="previous_action")
    intent: str | None = field(default=None, name="intent")
    entities: tuple[str, ...] = field(default=(), name="entities")
    # No features: the slot must be unset.
    slots: tuple[tuple[str, Features], ...] = field(default=(), name="slots")
    loop: str | None = field(default=None, name="loop")
    no_loop: bool = field(default=False, name="no_loop")

    @classmethod
    def from_state(cls, state: State) -> "Pattern":
        return cls(state.previous_action, state.intent, state.entities, state.slots, state.loop)

    def matches(self, state: State) -> bool:
        if self.previous_action is None or state.previous_action != self.previous_action:
            return state.previous_action is self.previous_action
        slots = dict(state.slots)
        return (
            self.intent in (None, state.intent)
            and self.entities in ((), state.entities)
            and self.loop in (None, state.loop)
            and not (self.no_loop and state.loop)
            and all(slots.get(name, ()) == features for name, features in self.slots)
        )

    @property
    def size(self) -> int:
        """The length of this state in Rasa's JSON, by which Rasa ranks the rules that match."""
        loop = _UNSET if self.no_loop else self.loop
        parts: dict[str, dict[str, object]] = {
            "prev_action": {"action_name": self.previous_action},
            "user": {"intent": self.intent, "entities": self.entities},
            "slots": {name: features or _UNSET for name, features in self.slots},
            "active_loop": {"name": loop},
        }
        given = {part: {k: v for k, v in fields.items() if v} for part, fields in parts.items()}
        return len(json.dumps({part: fields for part, fields in given.items() if fields}))


Tail = tuple[Pattern, ...]  # newest first


def tail_matches(tail: Tail, states: Iterable[State]) -> bool:
    """Whether the latest `states`, given newest first, match the patterns of `tail`."""
    recent = list(islice(states, len(tail)))
    return len(recent) == len(tail) and all(map(Pattern.matches, tail, recent))


class RuleStep(Struct, frozen=True):
    """One action of a rule, with the patterns that must match before it."""

    tail: Tail = field(name="tail")
    action: str = field(name="action")
    origin: Origin = field(name="source")
    in_stories: bool = field(default=False, name="in_stories")

    @property
    def rank(self) -> int:
        """How specific the rule is. Of those that match, the highest wins."""
        return sum(pattern.size + len(", ") for pattern in self.tail)


def best_match(rules: Iterable[RuleStep], states: Sequence[State]) -> RuleStep | None:
    matching = [rule for rule in rules if tail_matches(rule.tail, states)]
    if len(matching) == 1:
        return matching[0]
    return max(matching, key=lambda rule: rule.rank, default=None)
