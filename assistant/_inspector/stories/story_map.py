"""Builds a graph of the turns of stories and rules, in which common beginnings are shared."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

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

    id: str = ""
    lines: tuple[Line, ...] = ()
    place: Place = field(default_factory=Place)
    next: dict[tuple[Line, ...], "Card"] = field(default_factory=dict)
    passing: list[str] = field(default_factory=list)  # the names of the stories that have it
    endings: list[str] = field(default_factory=list)  # of those that end here

    def names(self, kind: str) -> list[str]:
        return [line.name for line in self.lines if line.kind == kind]

    @property
    def checkpoint(self) -> str | None:
        return next(iter(self.names("checkpoint")), None)


class Position(NamedTuple):
    """Where a step is drawn."""

    card: Card
    line: int
    place: Place


@dataclass
class DrawnStory:
    """A story or rule, as it is drawn."""

    kind: str
    name: str
    place: Place
    positions: list[Position] = field(default_factory=list)

    @property
    def cards(self) -> list[Card]:
        return [*dict.fromkeys(position.card for position in self.positions)]


class StoryMap:
    def __init__(self, project: Project) -> None:
        self.stories, self.rules = Card(), Card()
        self.checkpoints: dict[str, Card] = {}  # what follows each
        self.drawn: list[DrawnStory] = []
        self._ids = (f"card-{number}" for number in count())
        for story in project.stories:
            self._add(story, DrawnStory("story", story.name, story.place), self.stories)
        for rule in project.rules:
            self._add(rule, DrawnStory("rule", rule.name, rule.place), self.rules)

    def _add(self, story: st.Story | st.Rule, drawn: DrawnStory, root: Card) -> None:
        steps, entries = story.steps, list[st.Checkpoint]()
        while len(entries) < len(steps) and isinstance(first := steps[len(entries)], st.Checkpoint):
            entries.append(first)
        starts = [(self.checkpoints.setdefault(e.name, Card()), e.conditions) for e in entries]
        for card, conditions in starts or [(root, getattr(story, "conditions", ()))]:
            notes = [Line("note", f"if {line.name}") for c in conditions for line in _lines(c)]
            for turn in _turns(steps[len(entries) :], notes):
                lines = tuple(line for line, _ in turn)
                if lines not in card.next:
                    card.next[lines] = Card(next(self._ids), lines, turn[0][1])
                card = card.next[lines]
                card.passing.append(story.name)
                drawn.positions += [Position(card, at, place) for at, (_, place) in enumerate(turn)]
            card.endings.append(story.name)
        self.drawn.append(drawn)


def _turns(steps: Iterable[st.Step], notes: list[Line]) -> Iterator[list[tuple[Line, Place]]]:
    """The lines of each card, with their places. The first card begins with `notes`."""
    turn: list[tuple[Line, Place]] = []
    for step in steps:
        if not (added := [*_lines(step)]):
            continue
        if turn and (turn[-1][0].kind == "checkpoint" or added[0].kind in ("user", "checkpoint")):
            yield turn
            turn = []
        turn, notes = [*turn, *((line, step.place) for line in [*notes, *added])], []
    if turn:
        yield turn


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
