"""Conversations for the learned policy to practise on: the stories, and variations of them.

The variations are what make it generalise. They start a story in the middle, chain stories,
put a digression between two turns, and leave out entities whose slots are filled anyway.
"""

import random
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import compress

from msgspec.structs import replace

from assistant._conversation.slots import Features
from assistant._dialogue.states import State
from assistant._dialogue.story_graph import StoryGraph
from assistant._project.model.domain import LISTEN

_LONGEST_PATH = 400  # checkpoints can form cycles


@dataclass(frozen=True)
class Decision:
    state: State
    action: str
    taught: bool = True  # False where the action only keeps the conversation going


Conversation = list[Decision]
_Turn = list[Decision]  # from the first action after a message to the listen
_Slots = dict[str, Features]
_Marks = tuple[int, int]  # a state's slots and its entities, as sets of bits that compare quickly


def story_conversations(graph: StoryGraph, rng: random.Random) -> list[Conversation]:
    """Paths through the graph that together take every step of every story."""
    children = graph.children()
    covered: set[int] = set()

    def extend(node: int, neighbours: list[list[int]]) -> list[int]:
        path: list[int] = []
        while neighbours[node] and len(path) < _LONGEST_PATH:
            node = rng.choice([n for n in neighbours[node] if n not in covered] or neighbours[node])
            covered.add(node)
            path.append(node)
        return path

    parents = [node.parents for node in graph.nodes]
    conversations = []
    for index in range(len(graph.nodes)):
        if index not in covered:
            covered.add(index)
            path = [*reversed(extend(index, parents)), index, *extend(index, children)]
            nodes = [graph.nodes[step] for step in path]
            conversations.append(
                [Decision(graph.states[n.state], n.action, n.target) for n in nodes]
            )
    return conversations


class Variations:
    def __init__(self, stories: list[Conversation], rng: random.Random) -> None:
        self._rng = rng
        self._stories = [(s[0], turns) for s in stories if (turns := _turns(s))]
        self._bits: dict[object, int] = {}
        self._precedents: dict[tuple[str | None, ...], dict[_Marks, set[str]]] = defaultdict(dict)
        for story in stories:
            for question, decision in zip(_questions(story), story, strict=True):
                marks = self._marks(decision.state)
                for key in _situations(question, decision.state):
                    self._precedents[key].setdefault(marks, set()).add(decision.action)
        self._digressions = self._find_digressions()
        self._nearest_actions = cache(self._find_nearest_actions)

    def sample(self, count: int) -> list[Conversation]:
        return [self._conversation() for _ in range(count)] if self._stories else []

    def _marks(self, state: State) -> _Marks:
        slots, entities = (
            sum(self._bits.setdefault(item, 1 << len(self._bits)) for item in items)
            for items in (state.slots, state.entities)
        )
        return slots, entities

    def _find_digressions(self) -> list[_Turn]:
        """Turns that can come anywhere: they end a story, and their intent has no other answer."""
        answers: dict[str | None, set[tuple[str, ...]]] = defaultdict(set)
        for _, turns in self._stories:
            for turn in turns:
                answers[turn[0].state.intent].add(tuple(decision.action for decision in turn))
        endings = {turns[-1][0].state.intent: turns[-1] for _, turns in self._stories}
        return [
            turn
            for intent, turn in endings.items()
            if len(answers[intent]) == 1
            and not turn[0].state.entities
            and len({(d.state.slots, d.state.loop) for d in turn}) == 1
        ]

    def _conversation(self) -> Conversation:
        rng = self._rng
        opening = self._rng.choice(self._stories)[0]
        conversation = [Decision(replace(opening.state, previous_action=None), LISTEN)]
        for _ in range(rng.randint(1, 4)):
            start, turns = rng.choice(self._stories)
            first = rng.randrange(len(turns)) if rng.random() < 0.5 else 0
            last = rng.randint(first + 1, len(turns)) if rng.random() < 0.3 else len(turns)
            carried = dict(conversation[-1].state.slots)
            # Slots that the story has not touched keep what the conversation gave them.
            baseline = dict((turns[first - 1][-1] if first else start).state.slots)
            if rng.random() < 0.5:
                carried |= baseline
            touched: set[str] = set()
            for turn in turns[first:last]:
                if self._digressions and rng.random() < 0.15:
                    conversation += self._digress(conversation[-1].state)
                conversation += self._transplant(turn, carried, baseline, touched)
        return self._without_doubtful(conversation)

    def _digress(self, state: State) -> _Turn:
        turn = self._rng.choice(self._digressions)
        return [
            Decision(replace(d.state, slots=state.slots, loop=state.loop), d.action) for d in turn
        ]

    def _transplant(
        self, turn: _Turn, carried: _Slots, baseline: _Slots, touched: set[str]
    ) -> _Turn:
        filled = dict(turn[0].state.slots)
        entities = turn[0].state.entities
        touched.update(name for name in entities if name in filled)
        kept = tuple(name for name in entities if name not in filled or self._rng.random() > 0.3)
        moved = []
        for decision in turn:
            own = dict(decision.state.slots)
            touched.update(name for name in own | baseline if own.get(name) != baseline.get(name))
            slots = {name: value for name, value in carried.items() if name not in touched}
            slots |= {name: value for name, value in own.items() if name in touched}
            state = replace(decision.state, slots=tuple(slots.items()), entities=kept)
            moved.append(Decision(state, decision.action))
        return moved

    def _without_doubtful(self, conversation: Conversation) -> Conversation:
        """A variation may not teach what the most similar moments of the stories speak against."""
        checked: Conversation = []
        taught = True
        for question, decision in zip(_questions(conversation), conversation, strict=True):
            taught = taught or decision.state.previous_action == LISTEN
            taught = taught and decision.action in self._nearest_actions(question, decision.state)
            checked.append(Decision(decision.state, decision.action, taught))
        return checked

    def _find_nearest_actions(self, question: str | None, state: State) -> set[str]:
        after_question, anywhere = (self._precedents[key] for key in _situations(question, state))
        distance, actions = _nearest(self._marks(state), anywhere)
        if question is None or not after_question:
            return actions
        answer_distance, answers = _nearest(self._marks(state), after_question)
        # The question counts for more, unless a story has just these slots and it does not.
        return answers & actions if distance == 0 < answer_distance else answers


def _nearest(marks: _Marks, precedents: dict[_Marks, set[str]]) -> tuple[int, set[str]]:
    """In how many slots the most similar precedents differ, and their actions."""
    slots, entities = marks
    distances = [((slots ^ s).bit_count(), (entities ^ e).bit_count()) for s, e in precedents]
    least = min(distances, default=(0, 0))
    nearest = compress(precedents.values(), map(least.__eq__, distances))
    return least[0], set().union(*nearest)


def _situations(question: str | None, state: State) -> list[tuple[str | None, ...]]:
    """Keys under which to look for precedents, the most specific first."""
    situation = (state.intent, state.previous_action)
    return [(*situation, question), situation]


def _questions(conversation: Conversation) -> list[str | None]:
    """For each decision, the bot's last action before the message that it answers."""
    questions: list[str | None] = []
    question = None
    for decision in conversation:
        questions.append(question)
        if decision.action == LISTEN:
            question = decision.state.previous_action
    return questions


def _turns(conversation: Conversation) -> list[_Turn]:
    turns: list[_Turn] = []
    for decision in conversation:
        if decision.state.previous_action == LISTEN:
            turns.append([])
        if turns:
            turns[-1].append(decision)
    return [turn for turn in turns if turn[-1].action == LISTEN]
