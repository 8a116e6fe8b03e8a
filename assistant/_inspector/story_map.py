"""Builds a graph of the turns of stories and rules, in which common beginnings are shared."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from assistant._analysis.requests import split_at_messages
from assistant._conversation import events as ev
from assistant._conversation.history import action_names, turn_spans
from assistant._project.model import stories as st
from assistant._project.model.domain import LISTEN
from assistant._project.model.project import Project
from assistant._project.problems import Place


class Line(NamedTuple):
    kind: str  # "user", "action", "note" or "checkpoint"
    name: str
    detail: str = ""


@dataclass(eq=False)
class Card:
    """A turn, or a checkpoint."""

    lines: tuple[Line, ...] = ()
    place: Place = field(default_factory=Place)
    next: dict[tuple[Line, ...], "Card"] = field(default_factory=dict)
    endings: list[str] = field(default_factory=list)  # the stories that end here
    visits: list[int] = field(default_factory=list)  # the turns of the marked conversation

    def names(self, kind: str) -> list[str]:
        return [line.name for line in self.lines if line.kind == kind]

    @property
    def checkpoint(self) -> str | None:
        return next(iter(self.names("checkpoint")), None)


class StoryMap:
    def __init__(self, project: Project) -> None:
        self.stories, self.rules = Card(), Card()
        self.checkpoints: dict[str, Card] = {}  # what follows each
        self._cards: list[Card] = []
        for story in project.stories:
            self._add(story, story.steps, self.stories)
        for rule in project.rules:
            self._add(rule, rule.steps, self.rules)

    def _add(self, story: st.Story | st.Rule, steps: Sequence[st.Step], root: Card) -> None:
        entries: list[st.Checkpoint] = []
        while len(entries) < len(steps) and isinstance(first := steps[len(entries)], st.Checkpoint):
            entries.append(first)
        starts = [(self.checkpoints.setdefault(e.name, Card()), e.conditions) for e in entries]
        for card, conditions in starts or [(root, getattr(story, "conditions", ()))]:
            notes = [Line("note", f"if {line.name}") for c in conditions for line in _lines(c)]
            for lines, place in _turns(steps[len(entries) :], notes):
                if lines not in card.next:
                    card.next[lines] = Card(lines, place)
                    self._cards.append(card.next[lines])
                card = card.next[lines]
            card.endings.append(story.name)

    def mark(self, events: Sequence[ev.Event]) -> None:
        """Marks the cards that a conversation visits, even where it switches stories."""
        here = self.stories
        parts = (
            (number, part)
            for number, (start, stop) in enumerate(turn_spans(events), 1)
            for part in split_at_messages(events[start:stop])
        )
        for number, part in parts:
            if not isinstance(message := part[0], ev.UserUttered):
                continue
            taken = action_names(part)
            onward = [*self._after(here)]
            rules = [*self.rules.next.values()]
            order = [*onward, *self._after(self.stories), *rules, *self._cards]
            if card := _best_fit(order, message.intent, taken):
                if number not in card.visits:
                    card.visits.append(number)
                here = here if card in rules and not card.next else card

    def _after(self, card: Card, passed: frozenset[str] = frozenset()) -> Iterator[Card]:
        for following in card.next.values():
            if (name := following.checkpoint) is None:
                yield following
            elif name not in passed:
                for onward in (following, self.checkpoints.get(name, Card())):
                    yield from self._after(onward, passed | {name})


def _best_fit(cards: Iterable[Card], intent: str | None, taken: list[str]) -> Card | None:
    heard = [c for c in cards if intent in [name.partition("/")[0] for name in c.names("user")]]
    exact = (card for card in heard if card.names("action") == taken)
    begun = (card for card in heard if card.names("action")[:1] == taken[:1])
    return next(exact, None) or next(begun, None)


def _turns(steps: Iterable[st.Step], lines: list[Line]) -> Iterator[tuple[tuple[Line, ...], Place]]:
    place = None
    for step in steps:
        added = list(_lines(step))
        has_ended = lines and lines[-1].kind == "checkpoint"
        if place and added and (has_ended or added[0].kind in ("user", "checkpoint")):
            yield tuple(lines), place
            lines, place = [], None
        lines, place = [*lines, *added], place or step.place
    if place:
        yield tuple(lines), place


def _lines(step: st.Step) -> Iterator[Line]:
    match step:
        case st.UserStep():
            yield Line("user", step.intent, ", ".join(e.entity for e in step.entities))
        case st.ActionStep() if step.name != LISTEN:
            yield Line("action", step.name)
        case st.SlotStep():
            value = "set" if step.bare else "unset" if step.value is None else str(step.value)
            yield Line("note", f"{step.name}: {value[:40]}")
        case st.LoopStep():
            yield Line("note", f"in {step.name}" if step.name else "no form active")
        case st.EventStep():
            yield Line("note", step.event)
        case st.Checkpoint():
            yield Line("checkpoint", step.name)
        case st.Choice():
            yield from (line for option in step.options for s in option for line in _lines(s))
