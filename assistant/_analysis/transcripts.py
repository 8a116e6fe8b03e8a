"""Turns a conversation into stories."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from assistant._analysis.redaction.spans import REDACTED
from assistant._analysis.requests import has_words, request_of
from assistant._analysis.untangling import untangled
from assistant._conversation import events as ev
from assistant._conversation.history import applied, without_handoffs
from assistant._conversation.slots import OTHER_VALUE, slot_features, stored_value
from assistant._conversation.tracker import initial_slots
from assistant._dialogue.model import DialogueModel
from assistant._dialogue.slot_mappings import implied_slot_events
from assistant._project.model import domain as dm
from assistant._project.model import stories as st

_ENDING_INTENTS = ("restart", "session_start")  # built in, so no story has to teach them


def as_stories(
    name: str,
    sessions: Sequence[Sequence[ev.Event]],
    *,
    with_words: bool,
    domain: dm.Domain | None = None,
    dialogue: DialogueModel | None = None,
) -> list[st.Story]:
    """Returns a story for each session, or with `with_words`, a test story.

    With a `domain`, a slot is mentioned only where the policies would see it change.
    """
    # One story with a slot that only rules know would set it apart from all the others.
    ignored_slots = dialogue.rule_only.slots if dialogue and not with_words else ()
    told = []
    own = (_without_takeovers(without_handoffs(session)) for session in sessions)
    runs = (run for session in own for run in _between_restarts(session))
    for part in (part for run in runs for part in untangled(_with_own_words(run))):
        events = applied(part)
        if domain:
            events = list(_with_featurized_slots(events, domain, ignored_slots))
        steps = tuple(_steps(events, with_words))
        if any(isinstance(step, st.UserStep) for step in steps):
            told.append(steps)
    return [
        st.Story(f"{name}, story {number}" if len(told) > 1 else name, steps)
        for number, steps in enumerate(told, 1)
    ]


def _without_takeovers(events: Sequence[ev.Event]) -> list[ev.Event]:
    """Leaves out each handoff that began while the bot was listening, and so not by its choice."""
    kept, is_listening = [], False
    for event in events:
        if isinstance(event, ev.ActionExecuted):
            if is_listening and event.name == dm.HANDOFF:
                continue
            is_listening = event.name == dm.LISTEN
        elif isinstance(event, ev.UserUttered):
            is_listening = False
        kept.append(event)
    return kept


def _between_restarts(events: Sequence[ev.Event]) -> Iterator[Sequence[ev.Event]]:
    """Splits a session at its restarts, which would otherwise erase what came before."""
    restarts = [at for at, event in enumerate(events) if isinstance(event, ev.Restarted)]
    for restart, stop in pairwise([-1, *restarts, len(events)]):
        part = events[restart + 1 : stop]
        heard = [(at, e.intent) for at, e in enumerate(part) if isinstance(e, ev.UserUttered)]
        yield part[: heard[-1][0]] if heard and heard[-1][1] in _ENDING_INTENTS else part


def _with_own_words(events: Sequence[ev.Event]) -> list[ev.Event]:
    """The events, in which each request of a message has only the words that ask for it."""
    told, sent = [], ""
    for event in events:
        if isinstance(event, ev.UserUttered) and (commands := event.commands):
            sent = sent if event.is_part else event.text or ""
            is_one_of_several = event.is_part or len({c.intent for c in commands}) > 1
            is_one_of_several |= sum(c.kind == "answer_intent" for c in commands) > 1
            if commands[0].kind == "press_button":  # "the second" has no intent of its own
                event = replace(event, text=None)
            elif is_one_of_several:
                request = request_of(event)
                event = _narrowed(event, sent, request.text if request else "")
        told.append(event)
    return told


def _narrowed(message: ev.UserUttered, sent: str, words: str) -> ev.UserUttered:
    """The message with only `words` of the text that was sent, and its entities placed in them."""
    shift = sent.find(words)
    if not words or shift < 0:
        return replace(message, text=None)
    entities = [
        entity | {"start": entity["start"] - shift, "end": entity["end"] - shift}
        if type(entity.get("start")) is type(entity.get("end")) is int
        else entity
        for entity in message.entities
    ]
    return replace(message, text=words, parse_data=message.parse_data | {"entities": entities})


def _with_featurized_slots(
    events: Sequence[ev.Event], domain: dm.Domain, ignored: Collection[str]
) -> Iterator[ev.Event]:
    actual = initial_slots(domain)
    told = actual.copy()
    for event in [*events, None]:
        if isinstance(event, ev.SlotSet):
            actual[event.name] = event.value
        elif isinstance(event, ev.SlotsReset):
            actual = initial_slots(domain)
        elif isinstance(event, ev.ActionExecuted | ev.UserUttered | None):
            for name, slot in domain.slots.items():
                seen = {slot_features(slot, stored_value(slot, s[name])) for s in (actual, told)}
                if len(seen) > 1 and name not in ignored:
                    told[name] = actual[name]
                    is_hidden = slot.type == "categorical" and actual[name] == REDACTED
                    yield ev.SlotSet(name, OTHER_VALUE if is_hidden else actual[name])
        if isinstance(event, ev.UserUttered):
            implied = implied_slot_events(event, domain)
            told |= {e.name: e.value for e in implied if isinstance(e, ev.SlotSet)}
        if event is not None and not isinstance(event, ev.SlotSet):
            yield event


def _steps(events: Sequence[ev.Event], with_words: bool) -> Iterator[st.Step]:
    for event in events:
        match event:
            case ev.UserUttered():
                is_worded = with_words and has_words(event) and event.text != REDACTED
                words = (event.text or "") if is_worded else ""
                entities = tuple(_entity(entity, words) for entity in event.entities)
                yield st.UserStep(event.intent or dm.NLU_FALLBACK, entities, words or None)
            case ev.ActionExecuted(name) if name not in (dm.LISTEN, dm.SESSION_START):
                yield st.ActionStep(name)
            case ev.SlotSet(name, value) if name != dm.SESSION_METADATA_SLOT:
                yield st.SlotStep(name, value)
            case ev.ActiveLoop(name):
                yield st.LoopStep(name)


def _entity(entity: dict[str, Any], words: str) -> st.StoryEntity:
    start, end = ev.entity_offsets(entity, words) or (None, None)
    labels = entity.get("role"), entity.get("group")
    return st.StoryEntity(entity["entity"], entity.get("value"), *labels, start, end)
