"""One conversation, which both models follow turn by turn with the same history."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from assistant._conversation import events as ev
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._evaluation.comparison.changes import (
    Change,
    action_changes,
    entity_changes,
    full_intent,
    intent_changes,
)
from assistant._evaluation.comparison.replay import Outcome, Replayer, action_labels, question_label
from assistant._project.model import domain as dm

UNSHARED_ANSWER = "whose actions were not compared, as they answer a question of only one model"


class ConversationPair:
    """A tracker for each model. Both get each turn as it went, so no change causes another."""

    def __init__(self, sender: str, replayers: Sequence[Replayer]) -> None:
        self.trackers = [Tracker(sender, replayer.model.domain) for replayer in replayers]
        self._has_dialogue = all(replayer.model.ensemble for replayer in replayers)
        self._unshared_questions = _unshared_questions(*(p.model.domain for p in replayers))

    @property
    def awaits_unshared_answer(self) -> bool:
        """Whether the next message answers a question that one of the models would not ask."""
        states = (tracker.current for tracker in self.trackers)
        asked = (question_label(s.loop.name, s.slots[dm.REQUESTED_SLOT]) for s in states if s.loop)
        return not self._unshared_questions.keys().isdisjoint(asked)

    def changes(self, old: Outcome, new: Outcome, *, with_actions: bool = True) -> list[Change]:
        """How the outcomes of the next turn differ."""
        known = min((len(side.actions) for side in (old, new) if side.is_cut), default=None)
        actions = action_changes(old.actions[:known], new.actions[:known])
        is_compared = with_actions and self._has_dialogue and not self.awaits_unshared_answer
        return _understanding_changes(old, new) + (actions if is_compared else [])

    def answer_unheard(self, turn: Sequence[ev.Event], outcomes: Sequence[Outcome]) -> bool:
        """Fills each slot that only one model's form asks for, if the turn did not ask for it.

        The user never heard that question, so the form would ask it for ever.
        """
        is_filled = False
        for tracker, outcome in zip(self.trackers, outcomes, strict=True):
            for question in {*outcome.actions} - {*action_labels(turn, tracker)}:
                slot = tracker.domain.slots.get(self._unshared_questions.get(question, ""))
                if slot and tracker.current.slots[slot.name] is None:
                    tracker.append(ev.SlotSet(slot.name, _any_value(slot)))
                    is_filled |= tracker.current.slots[slot.name] is not None
        return is_filled

    def add(self, turn: Sequence[ev.Event], outcomes: Sequence[Outcome] = ()) -> None:
        """Adds a turn to the history. `outcomes` are what the models made of it, if replayed."""
        for side, tracker in enumerate(self.trackers):
            other = self.trackers[1 - side].domain
            own = outcomes[side].events if outcomes else None
            tracker.extend(_translated(turn, own, tracker.domain, other) if own else turn)
            tracker.compact()


def _unshared_questions(old: dm.Domain, new: dm.Domain) -> dict[str, str]:
    """The slot of each question that a form has gained or lost."""
    return {
        question_label(form, slot): slot
        for form in old.forms.keys() & new.forms.keys()
        for slot in {*old.forms[form].required_slots} ^ {*new.forms[form].required_slots}
    }


def _any_value(slot: dm.Slot) -> Any:
    by_type = {"bool": True, "float": slot.max_value, "number": 1, "list": ["?"]}
    return next(iter(slot.values), by_type.get(slot.type, "?"))


def _understanding_changes(old: Outcome, new: Outcome) -> list[Change]:
    entities = entity_changes(old.parse.get("entities") or (), new.parse.get("entities") or ())
    if not (old.commands and new.commands):
        return intent_changes(full_intent(old.parse), full_intent(new.parse)) + entities
    # With repair, the commands decide the turn, and the intent of an answer plays no part.
    changes = intent_changes(old.meaning, new.meaning) + entities
    return changes or entity_changes(old.values, new.values, kind="slot")


def _translated(
    turn: Sequence[ev.Event], own: Sequence[ev.Event], domain: dm.Domain, other: dm.Domain
) -> Iterator[ev.Event]:
    """The turn in the terms of a model whose own events were `own`.

    Its policies would be lost after a name that they have never seen, or without a slot that
    only this model has.
    """
    actions, names = _matched_actions(turn, own, domain)
    messages = (event for event in own if isinstance(event, ev.UserUttered))
    set_here = [event for event in own if isinstance(event, ev.SlotSet)]
    asked = next((e.value for e in reversed(set_here) if e.name == dm.REQUESTED_SLOT), None)
    added = [e for e in set_here if e.name in domain.slots and e.name not in other.slots]
    for event in turn:
        match event:
            case ev.UserUttered():
                parse = _translated_parse(event, next(messages, event), domain, other)
                yield replace(event, parse_data=parse)
                yield from added
                added = []
            case ev.ActionExecuted():
                yield actions.get(id(event), event)
            case ev.ActiveLoop(name) if name and names.get(name) in domain.forms:
                yield replace(event, name=names[name])
            case ev.SlotSet(dm.REQUESTED_SLOT, value) if _is_lost(value, domain):
                yield replace(event, value=asked)
            case _:
                yield event


def _is_lost(slot: Any, domain: dm.Domain) -> bool:
    return isinstance(slot, str) and slot not in domain.slots


def _translated_parse(
    message: ev.UserUttered, own: ev.UserUttered, domain: dm.Domain, other: dm.Domain
) -> Json:
    is_gone = message.intent not in (None, *domain.intents, *dm.BUILT_IN_INTENTS)
    is_added = own.intent in domain.intents and own.intent not in other.intents
    return own.parse_data if is_gone or is_added else message.parse_data


def _matched_actions(
    turn: Sequence[ev.Event], own: Sequence[ev.Event], domain: dm.Domain
) -> tuple[dict[int, ev.Event], dict[str, str]]:
    """The actions that the model also took, by their event's id, and the new names among them."""
    known, matched, names = {*domain.action_names()}, dict[int, ev.Event](), dict[str, str]()
    ran, again = ([e for e in side if isinstance(e, ev.ActionExecuted)] for side in (turn, own))
    for recorded, replayed in zip(ran, again, strict=False):
        if recorded.name not in known and replayed.name not in dm.BUILT_IN_ACTIONS:
            names.setdefault(recorded.name, replayed.name)
        if names.get(recorded.name, recorded.name) != replayed.name:
            break
        # Whether the stories see an action depends on the model: a rule may have become a story.
        hidden = replayed.hide_rule_turn
        matched[id(recorded)] = replace(recorded, name=replayed.name, hide_rule_turn=hidden)
    return matched, names
