"""Tries many commands from one state, to find those that have an effect."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from assistant.sources.games._explorer.archive import Archive
from assistant.sources.games._explorer.sampler import ActionSampler, Thing
from assistant.sources.games._explorer.simulator import DARKNESS, Simulator, State, answers
from assistant.sources.games._game import Game
from assistant.sources.games._valid_actions import Action

_NEW_ACTIONS, _RETRIES = 60, 20  # from each state
_MAX_MENTIONS = 30  # words kept from the responses in a room
_MAX_CHAIN = 8


@dataclass(slots=True)
class _RetryStats:
    """Counts for a command that got a refusal of its own, and so may work in another state."""

    responses: int = 0
    tries: int = 0


class Prober:
    def __init__(
        self, game: Game, simulator: Simulator, archive: Archive, rng: random.Random
    ) -> None:
        self._scope, self._simulator, self._archive = game._scope, simulator, archive
        self._facts, self._rng = simulator.facts, rng
        with_templates = game._may_use("templates")
        self._sampler = ActionSampler(game._emulator, rng, with_templates=with_templates)
        self._mentions: dict[Hashable, dict[str, None]] = defaultdict(dict)  # by room
        self._retries: dict[Hashable, dict[Action, _RetryStats]] = defaultdict(
            dict
        )  # by room or thing
        self._scoring: dict[Hashable, list[Action]] = defaultdict(list)  # with two objects
        self._changed = Counter[Hashable]()  # the facts that were brought about, by room or thing
        self._probed = Counter[Hashable]()  # the facts that held at some time, by room
        self._visits = Counter[Hashable]()
        self._add_mentions(simulator.start.room)

    def priority(self, room: Hashable, state: State) -> float:
        """Estimates how much is left to find in a room, with what the state has."""
        facts = self._facts
        new = state.facts & ~(self._probed[room] | facts.noise | facts.losses | facts.flags)
        novelty = 1 + 3 * (new & facts.holdings).bit_count() + min(2, new.bit_count())
        return novelty / (3 + self._sampler.depth[room]) ** 2

    def probe(self, state: State) -> State:
        """Returns the best state in this room that has a new fact, or else the given one."""
        simulator, archive = self._simulator, self._archive
        self._visits[state.room] += 1
        inventory, look, names = simulator.texts(state)
        if not (is_dark := DARKNESS.search(look[:80]) is not None):
            self._probed[state.room] |= state.facts
        elif self._visits[state.room] > 3 and self._rng.random() < 0.7:
            return state
        archive.count_visit(state)
        things = self._things(state, inventory, look, names, is_dark=is_dark)
        carried = [thing.word for thing in things if thing.is_carried]
        if idle := simulator.step(state, "wait"):
            archive.record(state, "wait", idle)
        best = state
        for action in self._actions(state, things, carried):
            known, repeats = self._facts.known, 1
            if action.template == "wait":
                repeats = self._rng.choice((3, 6, 20))
            child = simulator.step(state, str(action), repeats)
            if simulator.is_new_response:
                self._note_response(state, action, child, carried)
            if child and not self._happens_anyway(state, child, idle):
                self._learn(state, action, child, known)
                if child.room == state.room and child.facts & ~known:
                    best = max(best, child, key=archive.fitness)
                    self._repeat(child, str(action))
        return best

    def _things(
        self, state: State, inventory: str, look: str, names: str, *, is_dark: bool
    ) -> list[Thing]:
        room, scope, rng = state.room, self._scope, self._rng
        facts, mentions = state.facts & ~self._facts.noise, list(self._mentions[room])
        # What was out of reach may not be any more, so each word is examined again now and then.
        age = self._simulator.steps.bit_length()
        scene = age, room, look[:40], facts & self._changed[room]
        carried = scope.objects(state.snapshot, inventory, (age, is_dark))
        nearby = scope.objects(state.snapshot, " ".join([*mentions, names, look, *carried]), scene)
        own = scope.words_in(inventory)
        nearby = [word for word in nearby if word not in own]
        # A topic, a password or a spell cannot be examined.
        mentions += self._mentions[rng.choice(list(self._mentions))]
        others = {*rng.sample(mentions, min(len(mentions), 2)), "me"} - {*carried, *nearby}
        return [
            self._sampler.thing(word, place, facts & self._changed[word,], weight)
            for words, place, weight in (
                (carried, None, 1),
                (nearby, room, 1),
                (sorted(others), room, 0.1),
            )
            for word in words
        ]

    def _actions(self, state: State, things: list[Thing], carried: list[str]) -> list[Action]:
        rng, room, sampler = self._rng, state.room, self._sampler
        plain = sampler.directions + answers(state.snapshot) + ["wait"] * (rng.random() < 0.4)
        actions = [*map(Action, plain)]
        places = room, *((word,) for word in carried)
        if retries := [item for place in places for item in self._retries[place].items()]:
            weights = [stats.responses**2 / (1 + stats.tries) for _, stats in retries]
            for at, (action, stats) in enumerate(rng.choices(retries, weights, k=_RETRIES)):
                stats.tries += action not in actions
                actions += [action, sampler.with_tool(action, carried)] if at % 2 else [action]
        for scored in self._scoring[room]:  # what scored with one thing may do so with another
            actions += [Action(scored.template, (word, scored.objects[1])) for word in carried]
        return [*dict.fromkeys(actions + sampler.actions(room, things, _NEW_ACTIONS))]

    def _note_response(
        self, state: State, action: Action, child: State | None, carried: list[str]
    ) -> None:
        self._sampler.reward(state.room, action)
        if child or len(action.objects) < 2:
            self._add_mentions((child or state).room)
        if child is None and action.template not in (*self._sampler.directions, "wait"):
            is_portable = len(action.objects) == 1 and action.objects[0] in carried
            place = action.objects if is_portable else state.room
            stats = self._retries[place].setdefault(action, _RetryStats())
            stats.responses += 1
            if stats.responses > 1:  # this state meets a condition that the earlier ones did not
                self._archive.put((place, action), state, 0.5 / (stats.responses - 1))

    def _happens_anyway(self, state: State, child: State, idle: State | None) -> bool:
        if idle is None or (child.room, child.score) != (idle.room, idle.score):
            return False
        return not child.facts & ~(idle.facts | state.facts | self._facts.noise)

    def _learn(self, state: State, action: Action, child: State, known: int) -> None:
        if operator := self._archive.record(state, str(action), child):
            if operator.scores and len(action.objects) == 2:
                self._scoring[state.room].append(action)
            if operator.gain == 0 and not operator.is_exit:
                for key in (state.room, *((word,) for word in action.objects)):
                    self._changed[key] |= operator.effects & ~known

    def _repeat(self, state: State, command: str) -> None:
        """Gives a command again while that brings new facts, as in digging a hole."""
        for _ in range(_MAX_CHAIN):
            known = self._facts.known
            if child := self._simulator.step(state, command):
                self._archive.record(state, command, child)
            if not (child and child.room == state.room and child.facts & ~known):
                return
            state = child

    def _add_mentions(self, room: Hashable) -> None:
        mentions = self._mentions[room]
        mentions |= dict.fromkeys(self._scope.words_in(self._simulator.text))
        for word in list(mentions)[:-_MAX_MENTIONS]:
            del mentions[word]
