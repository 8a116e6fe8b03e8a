"""Patterns: what a rule asks of the last few states of a conversation."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct

from assistant._conversation.slots import Features
from assistant._dialogue.states import State
from assistant._dialogue.story_graph import Origin

_UNSET = "should_not_be_set"


class Pattern(Struct, frozen=True, omit_defaults=True):
    """Only what is mentioned has to agree."""

    previous_action: str | None = None  # None: the start of a session
    intent: str | None = None
    entities: tuple[str, ...] = ()
    slots: tuple[tuple[str, Features], ...] = ()  # no features: the slot must be unset
    loop: str | None = None
    no_loop: bool = False

    @classmethod
    def like(cls, state: State) -> "Pattern":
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
        said = {part: {k: v for k, v in fields.items() if v} for part, fields in parts.items()}
        return len(json.dumps({part: fields for part, fields in said.items() if fields}))


Tail = tuple[Pattern, ...]  # newest first


def tail_matches(tail: Tail, states: Iterable[State]) -> bool:
    """`states` are newest first too."""
    recent = list(islice(states, len(tail)))
    return len(recent) == len(tail) and all(map(Pattern.matches, tail, recent))


class RuleStep(Struct, frozen=True):
    """After this tail, a rule takes this action."""

    tail: Tail
    action: str
    origin: Origin
    in_stories: bool = False

    @property
    def rank(self) -> int:
        """Of the rules that match, the one that says most wins."""
        return sum(pattern.size + len(", ") for pattern in self.tail)


def best_match(rules: Iterable[RuleStep], states: Sequence[State]) -> RuleStep | None:
    matching = [rule for rule in rules if tail_matches(rule.tail, states)]
    if len(matching) == 1:
        return matching[0]
    return max(matching, key=lambda rule: rule.rank, default=None)
