"""States: the little that the policies see of a conversation before each action."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from assistant._conversation.events import UserUttered
from assistant._conversation.slots import Features, slot_features, stored_value
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._project.model.domain import LISTEN, Domain


class State(Struct, frozen=True, omit_defaults=True):
    intent: str | None = None
    entities: tuple[str, ...] = ()
    slots: tuple[tuple[str, Features], ...] = ()
    previous_action: str | None = None  # None only at the start of a session
    loop: str | None = None


class RuleOnly(Struct, frozen=True):
    """Slots and loops that occur in rules but in no story, and would only confuse the stories."""

    slots: tuple[str, ...] = ()
    loops: tuple[str, ...] = ()


def state_of(snapshot: Snapshot, domain: Domain, since: int = -1) -> State:
    """With `since`, as if the event log began at that position."""
    slots = []
    for name, slot in domain.slots.items():
        known = snapshot.slots_set_at.get(name, -1) >= since
        value = snapshot.slots[name] if known else stored_value(slot, slot.initial_value)
        if features := slot_features(slot, value):
            slots.append((name, features))
    heard = snapshot.heard if snapshot.heard_at >= since else None
    return State(
        intent=heard.intent if heard else None,
        entities=_entity_labels(heard, domain) if heard else (),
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
    """The effective history, newest first. It is lazy, since policies seldom look far back."""
    yield state_of(tracker.current, tracker.domain)
    for step in reversed(tracker.steps):
        yield state_of(step.before, tracker.domain)


def story_states(
    tracker: Tracker, rule_only: RuleOnly, first_step: int | None = None
) -> Iterator[State]:
    """The history as the stories know it, newest first: without what only rules handle.

    `first_step` forgets all that happened before that one of `tracker.steps`.
    """
    steps, since = tracker.story_steps, -1
    if first_step is not None:
        first, *later = tracker.steps[first_step:]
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
                heard, heard_at = earlier.before.heard, earlier.before.heard_at
                snapshot = replace(snapshot, heard=heard, heard_at=heard_at)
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
