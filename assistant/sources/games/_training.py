"""Trains a learner on several copies of a game at once, and keeps checkpoints."""

import hashlib
import random
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import torch

from assistant._errors import AssistantError
from assistant._model.archive import Archive, damaged, into, read_archive, write_archive
from assistant._nlu.files import pack_arrays, unpack_arrays
from assistant._training.fitting import AdamW, one_thread, repeatable
from assistant.sources.games._game import EPISODE_STEPS, Game, Observation
from assistant.sources.games._learners import Drrn, Learner, State, Tdqn, Transition

FORMAT_VERSION = 1
LEARNERS = ("drrn", "tdqn")

_COPIES = 8
_BATCH = 64
_LEARNING_RATE = 1e-3
_REMEMBERED = 100_000
_TREASURED = 5_000  # transitions of the best episodes, which fill half of each batch


class About(msgspec.Struct):
    agent: str
    encoder: str
    game: str  # the story file's SHA-256
    templates: list[str]
    words: list[str]
    steps: int = 0
    updates: int = 0
    seconds: float = 0.0
    curve: list[tuple[int, int]] = []  # for each episode: the steps so far, and its score
    format_version: int = FORMAT_VERSION

    @property
    def mean(self) -> float | None:
        """The paper's measure."""
        last = self.curve[-100:]
        return sum(score for _, score in last) / len(last) if last else None


class _Memory(msgspec.Struct):
    texts: list[str]
    recent: list[Transition]
    treasured: list[Transition]


@dataclass
class _Episode:
    saved: Any
    state: State
    score: int
    commands: list[str] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)


def new_learner(about: About) -> Learner:
    is_drrn = about.agent == "drrn"
    return Drrn(about.encoder) if is_drrn else Tdqn(about.encoder, about.templates, about.words)


def read_checkpoint(path: Path) -> tuple[About, Learner, dict[str, bytes]]:
    archive = read_archive(path)
    if not (files := next(filter(None, map(archive.part, LEARNERS)), None)):
        raise AssistantError(f"{path}: not a checkpoint. Make one with 'assistant games train'.")
    try:
        if (version := msgspec.json.decode(files["about.json"])["format_version"]) > FORMAT_VERSION:
            raise AssistantError(f"{path}: its format, {version}, is newer. Upgrade assistant.")
        about = msgspec.json.decode(files["about.json"], type=About)
        learner, weights = new_learner(about), unpack_arrays(files["weights.npz"])
        learner.network.load_state_dict({k: torch.from_numpy(v) for k, v in weights.items()})
    except (KeyError, ValueError, RuntimeError, msgspec.DecodeError) as error:
        raise damaged(path, str(error)) from None
    return about, learner, files


class Training:
    def __init__(self, game: Game, agent: str, encoder: str, seed: int) -> None:
        game._use("valid-actions", "save", "templates", "changes")
        self._game, self._rng = game, random.Random(seed)
        self._opening = game.reset()
        if self._opening.score is None:
            raise AssistantError(f"{game.path}: its score is unknown, so nothing can be learned.")
        self._start = game.save()
        machine = game._machine
        nouns = [word for word, can_name in machine.dictionary.items() if can_name]
        digest = hashlib.sha256(game.path.read_bytes()).hexdigest()
        words = machine.notes.names if machine.notes else nouns
        self.about = About(agent, encoder, digest, game.templates(), words)
        with repeatable(seed):
            self._adopt(new_learner(self.about))
        self._recent: list[Transition] = []
        self._treasured: list[Transition] = []

    def _adopt(self, learner: Learner) -> None:
        self._learner = learner
        learner.generator.manual_seed(self._rng.getrandbits(32))
        self._optimizer = AdamW(learner.network, max_norm=5.0, weight_decay=0)

    def resume(self, path: Path) -> None:
        about, learner, files = read_checkpoint(path)
        if (about.agent, about.game) != (self.about.agent, self.about.game):
            raise AssistantError(f"{path}: it is of another game or agent. Name another file.")
        self.about = about
        self._rng.seed(f"{self._rng.random()} {about.steps}")
        self._adopt(learner)
        moments = unpack_arrays(files["optimizer.npz"]).values()
        for own, stored in zip(self._optimizer.state, moments, strict=True):
            own.copy_(torch.from_numpy(stored))
        memory = msgspec.json.decode(files["memory.json"], type=_Memory)
        for text in memory.texts:
            learner.texts.number(text)
        self._recent, self._treasured = memory.recent, memory.treasured

    def save(self, path: Path) -> None:
        weights, name = self._learner.network.state_dict(), self.about.agent
        moments = {str(at): value.numpy() for at, value in enumerate(self._optimizer.state)}
        memory = _Memory(list(self._learner.texts.numbers), self._recent, self._treasured)
        files = {
            "about.json": msgspec.json.encode(self.about),
            "weights.npz": pack_arrays({key: value.numpy() for key, value in weights.items()}),
            "optimizer.npz": pack_arrays(moments),
            "memory.json": msgspec.json.encode(memory),
        }
        write_archive(Archive(into(name, files), {name: ""}), path)

    def rounds(self) -> Generator[list[tuple[int, list[str]]], None, None]:
        """Endless. Each is a step in every copy and an update, and gives the episodes it ended."""
        with one_thread():
            episodes = [self._begin() for _ in range(_COPIES)]
            while True:
                began, ended = time.monotonic(), []
                choices = self._learner.choose([episode.state for episode in episodes])
                for at, (episode, choice) in enumerate(zip(episodes, choices, strict=True)):
                    if self._step(episode, *choice):
                        self._end(episode)
                        ended.append((episode.score, episode.commands))
                        episodes[at] = self._begin()
                self._update()
                self.about.seconds += time.monotonic() - began
                yield ended

    def _begin(self) -> _Episode:
        opening = self._game.restore(self._start)
        return _Episode(self._start, self._state(opening), opening.score or 0)

    def _state(self, seen: Observation) -> State:
        fields = seen.narration, seen.inventory, seen.description
        state = self._learner.state(fields, self._game._valid_actions())
        return state._replace(valid=()) if seen.done else state

    def _step(self, episode: _Episode, command: str, chosen: tuple[int, ...]) -> bool:
        """Whether that ends the episode."""
        self._game.restore(episode.saved)
        seen = self._game.step(command)
        transition = Transition(episode.state, chosen, float(seen.reward or 0), self._state(seen))
        self._recent.append(transition)
        episode.transitions.append(transition)
        episode.commands += [] if seen.halted else [command]
        episode.state, episode.score = transition.following, seen.score or 0
        episode.saved = self._game.save()
        self.about.steps += 1
        return bool(seen.done) or len(episode.transitions) == EPISODE_STEPS

    def _end(self, episode: _Episode) -> None:
        best = max((score for _, score in self.about.curve[-500:]), default=episode.score)
        rewarded = [at for at, step in enumerate(episode.transitions, 1) if step.reward > 0]
        if rewarded and episode.score >= best:
            earned = episode.transitions[: rewarded[-1]]
            # A new record must not be lost among the many episodes of the old one.
            self._treasured += earned * (10 if episode.score > best else 1)
        del self._treasured[:-_TREASURED], self._recent[:-_REMEMBERED]
        self.about.curve.append((self.about.steps, episode.score))

    def _update(self) -> None:
        batch = self._rng.choices(self._treasured or self._recent, k=_BATCH // 2)
        batch += self._rng.choices(self._recent, k=_BATCH // 2)
        self._optimizer.descend(self._learner.loss(batch, self.about.updates), _LEARNING_RATE)
        self.about.updates += 1
