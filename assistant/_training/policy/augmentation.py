"""Makes the learned policy's training data: the stories, and augmented variations of them.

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
class Transition:
    state: State
    action: str
    is_target: bool = True  # False where the action only keeps the conversation going


Conversation = list[Transition]
_Turn = list[Transition]  # from the first action after a message to the listen
_Slots = dict[str, Features]
_Bitsets = tuple[int, int]  # a state's slots and its entities, as sets of bits that compare quickly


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
                [Transition(graph.states[n.state], n.action, n.target) for n in nodes]
            )
    return conversations


class StoryAugmenter:
    def __init__(self, stories: list[Conversation], rng: random.Random) -> None:
        self._rng = rng
        self._stories = [(s[0], turns) for s in stories if (turns := _turns(s))]
        self._bits: dict[object, int] = {}
        self._precedents: dict[tuple[str | None, ...], dict[_Bitsets, set[str]]] = defaultdict(dict)
        for story in stories:
            for question, transition in zip(_questions(story), story, strict=True):
                bitsets = self._bitsets(transition.state)
                for key in _situations(question, transition.state):
                    self._precedents[key].setdefault(bitsets, set()).add(transition.action)
        self._digressions = self._find_digressions()
        self._nearest_actions = cache(self._find_nearest_actions)

    def sample(self, count: int) -> list[Conversation]:
        return [self._conversation() for _ in range(count)] if self._stories else []

    def _bitsets(self, state: State) -> _Bitsets:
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
                answers[turn[0].state.intent].add(tuple(transition.action for transition in turn))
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
        conversation = [Transition(replace(opening.state, previous_action=None), LISTEN)]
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
        return self._without_contradictions(conversation)

    def _digress(self, state: State) -> _Turn:
        turn = self._rng.choice(self._digressions)
        return [
            Transition(replace(d.state, slots=state.slots, loop=state.loop), d.action) for d in turn
        ]

    def _transplant(
        self, turn: _Turn, carried: _Slots, baseline: _Slots, touched: set[str]
    ) -> _Turn:
        filled = dict(turn[0].state.slots)
        entities = turn[0].state.entities
        touched.update(name for name in entities if name in filled)
        kept = tuple(name for name in entities if name not in filled or self._rng.random() > 0.3)
        moved = []
        for transition in turn:
            own = dict(transition.state.slots)
            touched.update(name for name in own | baseline if own.get(name) != baseline.get(name))
            slots = {name: value for name, value in carried.items() if name not in touched}
            slots |= {name: value for name, value in own.items() if name in touched}
            state = replace(transition.state, slots=tuple(slots.items()), entities=kept)
            moved.append(Transition(state, transition.action))
        return moved

    def _without_contradictions(self, conversation: Conversation) -> Conversation:
        """Stops targeting a turn's actions once the most similar story states disagree."""
        checked: Conversation = []
        is_target = True
        for question, transition in zip(_questions(conversation), conversation, strict=True):
            is_target = is_target or transition.state.previous_action == LISTEN
            is_target = is_target and transition.action in self._nearest_actions(
                question, transition.state
            )
            checked.append(Transition(transition.state, transition.action, is_target))
        return checked

    def _find_nearest_actions(self, question: str | None, state: State) -> set[str]:
        after_question, anywhere = (self._precedents[key] for key in _situations(question, state))
        distance, actions = _nearest(self._bitsets(state), anywhere)
        if question is None or not after_question:
            return actions
        answer_distance, answers = _nearest(self._bitsets(state), after_question)
        # The question counts for more, unless a story has just these slots and it does not.
        return answers & actions if distance == 0 < answer_distance else answers


def _nearest(bitsets: _Bitsets, precedents: dict[_Bitsets, set[str]]) -> tuple[int, set[str]]:
    """The distance to the most similar precedents, in slots, and their actions."""
    slots, entities = bitsets
    distances = [((slots ^ s).bit_count(), (entities ^ e).bit_count()) for s, e in precedents]
    least = min(distances, default=(0, 0))
    nearest = compress(precedents.values(), map(least.__eq__, distances))
    return least[0], set().union(*nearest)


def _situations(question: str | None, state: State) -> list[tuple[str | None, ...]]:
    """Keys under which to look for precedents, the most specific first."""
    situation = (state.intent, state.previous_action)
    return [(*situation, question), situation]


def _questions(conversation: Conversation) -> list[str | None]:
    """For each transition, the bot's last action before the message that it answers."""
    questions: list[str | None] = []
    question = None
    for transition in conversation:
        questions.append(question)
        if transition.action == LISTEN:
            question = transition.state.previous_action
    return questions


def _turns(conversation: Conversation) -> list[_Turn]:
    turns: list[_Turn] = []
    for transition in conversation:
        if transition.state.previous_action == LISTEN:
            turns.append([])
        if turns:
            turns[-1].append(transition)
    return [turn for turn in turns if turn[-1].action == LISTEN]
