"""States: the features of a conversation that the policies see before each action."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from assistant._conversation.events import UserUttered
from assistant._conversation.slots import Features, slot_features, stored_value
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._project.model.domain import LISTEN, Domain


class State(Struct, frozen=True, omit_defaults=True):
    intent: str | None = field(default=None, name="intent")
    entities: tuple[str, ...] = field(default=(), name="entities")
    slots: tuple[tuple[str, Features], ...] = field(default=(), name="slots")
    # None only at the start of a session.
    previous_action: str | None = field(default=None, name="previous_action")
    loop: str | None = field(default=None, name="loop")


class RuleOnly(Struct, frozen=True):
    """Slots and loops that occur in rules but in no story, and would only confuse the stories."""

    slots: tuple[str, ...] = field(default=(), name="slots")
    loops: tuple[str, ...] = field(default=(), name="loops")


def state_of(snapshot: Snapshot, domain: Domain, since: int = -1) -> State:
    """The state for a snapshot. With `since`, events before that position are ignored."""
    slots = []
    for name, slot in domain.slots.items():
        known = snapshot.slots_set_at.get(name, -1) >= since
        value = snapshot.slots[name] if known else stored_value(slot, slot.initial_value)
        if features := slot_features(slot, value):
            slots.append((name, features))
    visible = snapshot.visible_message if snapshot.visible_at >= since else None
    return State(
        intent=visible.intent if visible else None,
        entities=_entity_labels(visible, domain) if visible else (),
        slots=tuple(slots),
        previous_action=snapshot.previous_action,
        loop=snapshot.loop.name if snapshot.loop and snapshot.loop.started_at >= since else None,
    )


def _entity_labels(message: UserUttered, domain: Domain) -> tuple[str, ...]:
    intent = domain.intents.get(message.intent or "")
    labels = set()
    for found in message.entities:
        name = found["entity"]
        declared = domain.entities.get(name)
        if declared is None:
            continue
        used = intent.use_entities if intent else None
        wanted = declared.influence_conversation if used is None else name in used
        if not wanted or (intent and name in intent.ignore_entities):
            continue
        labels.add(name)
        for key, known in (("role", declared.roles), ("group", declared.groups)):
            if str(found.get(key)) in known:
                labels.add(f"{name}#{found[key]}")
    return tuple(sorted(labels))


def all_states(tracker: Tracker) -> Iterator[State]:
    """The states of the history, newest first. It is lazy, since policies seldom look far back."""
    yield state_of(tracker.current, tracker.domain)
    for step in reversed(tracker.history):
        yield state_of(step.before, tracker.domain)


def story_states(
    tracker: Tracker, rule_only: RuleOnly, first_step: int | None = None
) -> Iterator[State]:
    """The states of the history, newest first, without the turns that only rules handle.

    With `first_step`, everything before that entry of `tracker.history` is ignored.
    """
    steps, since = tracker.story_history, -1
    if first_step is not None:
        first, *later = tracker.history[first_step:]
        steps, since = [first, *(step for step in later if not step.hidden)], first.at
    for index in reversed(range(len(steps) + 1)):
        is_kept = first_step is None and index < len(steps)
        if is_kept and isinstance(kept := steps[index].story_state, State):
            yield kept
            continue
        snapshot = steps[index].before if index < len(steps) else tracker.current
        if index == 0 and first_step is not None:
            snapshot = replace(snapshot, previous_action=None)
        elif index and snapshot.previous_action != LISTEN:
            earlier = steps[index - 1]
            snapshot = replace(snapshot, previous_action=earlier.action)
            if earlier.action != LISTEN:
                visible, visible_at = earlier.before.visible_message, earlier.before.visible_at
                snapshot = replace(snapshot, visible_message=visible, visible_at=visible_at)
        state = state_of(snapshot, tracker.domain, since)
        if rule_only.slots or rule_only.loops:
            state = replace(
                state,
                slots=tuple(slot for slot in state.slots if slot[0] not in rule_only.slots),
                loop=None if state.loop in rule_only.loops else state.loop,
            )
        if is_kept:
            steps[index].story_state = state
        yield state
