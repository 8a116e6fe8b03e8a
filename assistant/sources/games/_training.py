"""Trains a learner on several copies of a game at once, and reads and writes checkpoints."""

import random
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import torch

from assistant._arrays import pack_arrays, unpack_arrays
from assistant._errors import AssistantError
from assistant._model.archive import Archive, damaged, into, read_archive, under, write_archive
from assistant._training.fitting import AdamW, one_thread, seeded
from assistant.sources.games._game import EPISODE_STEPS, VALID_ACTION_AIDS, Game, Observation
from assistant.sources.games._learners import Drrn, Learner, State, Tdqn, Transition
from assistant.sources.games._networks import stored_weights

FORMAT_VERSION = 1

_ENVIRONMENTS = 8
_BATCH_SIZE = 64
_LEARNING_RATE = 1e-3
_MAX_RECENT = 100_000
_MAX_ELITE = 5_000  # transitions of the best episodes, which fill half of each batch


class Metadata(msgspec.Struct):
    agent: str = msgspec.field(name="agent")
    encoder: str = msgspec.field(name="encoder")
    story_sha256: str = msgspec.field(name="game")
    templates: list[str] = msgspec.field(name="templates")
    words: list[str] = msgspec.field(name="words")
    steps: int = msgspec.field(name="steps", default=0)
    updates: int = msgspec.field(name="updates", default=0)
    seconds: float = msgspec.field(name="seconds", default=0.0)
    # For each episode: the steps so far, and its score.
    curve: list[tuple[int, int]] = msgspec.field(name="curve", default_factory=list)
    format_version: int = msgspec.field(name="format_version", default=FORMAT_VERSION)

    @property
    def mean_score(self) -> float | None:
        """The mean of the last 100 episodes, which is the paper's measure."""
        last = self.curve[-100:]
        return sum(score for _, score in last) / len(last) if last else None


class _ReplayBuffer(msgspec.Struct):
    texts: list[str] = msgspec.field(name="texts", default_factory=list)
    recent: list[Transition] = msgspec.field(name="recent", default_factory=list)
    elite: list[Transition] = msgspec.field(name="treasured", default_factory=list)


@dataclass
class _Episode:
    saved: Any
    state: State
    score: int
    commands: list[str] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)


def _new_learner(metadata: Metadata) -> Learner:
    if metadata.agent == "drrn":
        return Drrn(metadata.encoder)
    return Tdqn(metadata.encoder, metadata.templates, metadata.words)


def read_checkpoint(path: Path) -> tuple[Metadata, Learner, dict[str, bytes]]:
    archive = read_archive(path)
    if not (files := under("drrn", archive.files) or under("tdqn", archive.files)):
        raise AssistantError(f"{path}: not a checkpoint. Make one with 'assistant games train'.")
    try:
        if (version := msgspec.json.decode(files["about.json"])["format_version"]) > FORMAT_VERSION:
            raise AssistantError(f"{path}: its format, {version}, is newer. Upgrade assistant.")
        metadata = msgspec.json.decode(files["about.json"], type=Metadata)
        learner, weights = _new_learner(metadata), unpack_arrays(files["weights.npz"])
        for key, tensor in stored_weights(learner.network).items():
            tensor.copy_(torch.from_numpy(weights[key]))
    except (KeyError, ValueError, RuntimeError, msgspec.DecodeError) as error:
        raise damaged(path, str(error)) from None
    return metadata, learner, files


class Trainer:
    def __init__(self, game: Game, agent: str, encoder: str, seed: int) -> None:
        game._use(*VALID_ACTION_AIDS)
        self._game, self._rng = game, random.Random(seed)
        if game.reset().score is None:
            raise AssistantError(f"{game.path}: its score is unknown, so nothing can be learned.")
        self._start = game.save()
        emulator = game._emulator
        nouns = [word for word, can_name in emulator.dictionary.items() if can_name]
        words = emulator.textworld.names if emulator.textworld else nouns
        self.metadata = Metadata(agent, encoder, game._sha256, game.templates(), words)
        with seeded(seed):
            self._set_learner(_new_learner(self.metadata))
        self._replay = _ReplayBuffer()

    def _set_learner(self, learner: Learner) -> None:
        self._learner = learner
        learner.generator.manual_seed(self._rng.getrandbits(32))
        self._optimizer = AdamW(learner.network, max_norm=5.0, weight_decay=0)

    def resume(self, path: Path) -> None:
        metadata, learner, files = read_checkpoint(path)
        if (metadata.agent, metadata.story_sha256) != (self.metadata.agent, self._game._sha256):
            raise AssistantError(f"{path}: it is of another game or agent. Name another file.")
        self.metadata = metadata
        self._rng.seed(f"{self._rng.random()} {metadata.steps}")
        self._set_learner(learner)
        moments = unpack_arrays(files["optimizer.npz"]).values()
        for own, stored in zip(self._optimizer.state, moments, strict=True):
            own.copy_(torch.from_numpy(stored))
        self._replay = msgspec.json.decode(files["memory.json"], type=_ReplayBuffer)
        for text in self._replay.texts:
            learner.texts.id_of(text)

    def save(self, path: Path) -> None:
        weights, name = stored_weights(self._learner.network), self.metadata.agent
        # The moments are stored by position, so the order of parameters is part of the format.
        moments = {str(at): value.numpy() for at, value in enumerate(self._optimizer.state)}
        self._replay.texts = list(self._learner.texts.ids)
        files = {
            "about.json": msgspec.json.encode(self.metadata),
            "weights.npz": pack_arrays({key: value.numpy() for key, value in weights.items()}),
            "optimizer.npz": pack_arrays(moments),
            "memory.json": msgspec.json.encode(self._replay),
        }
        write_archive(Archive(into(name, files), {name: ""}), path)

    def iterations(self) -> Generator[list[tuple[int, list[str]]], None, None]:
        """Steps every copy of the game and updates the learner, without end.

        Each iteration yields the score and the commands of the episodes that it ended.
        """
        with one_thread():
            episodes = [self._start_episode() for _ in range(_ENVIRONMENTS)]
            while True:
                began, ended = time.monotonic(), []
                choices = self._learner.choose([episode.state for episode in episodes])
                for at, (episode, choice) in enumerate(zip(episodes, choices, strict=True)):
                    if self._step(episode, *choice):
                        self._end_episode(episode)
                        ended.append((episode.score, episode.commands))
                        episodes[at] = self._start_episode()
                self._update()
                self.metadata.seconds += time.monotonic() - began
                yield ended

    def _start_episode(self) -> _Episode:
        opening = self._game.restore(self._start)
        return _Episode(self._start, self._state(opening), opening.score or 0)

    def _state(self, observation: Observation) -> State:
        fields = observation.narration, observation.inventory, observation.description
        state = self._learner.state(fields, self._game._valid_actions())
        return state._replace(valid=()) if observation.done else state

    def _step(self, episode: _Episode, command: str, action: tuple[int, ...]) -> bool:
        """Plays one command and stores its transition. Returns True if the episode is over."""
        self._game.restore(episode.saved)
        observation = self._game.step(command)
        reward = float(observation.reward or 0)
        transition = Transition(episode.state, action, reward, self._state(observation))
        self._replay.recent.append(transition)
        episode.transitions.append(transition)
        episode.commands += [] if observation.halted else [command]
        episode.state, episode.score = transition.next_state, observation.score or 0
        episode.saved = self._game.save()
        self.metadata.steps += 1
        return bool(observation.done) or len(episode.transitions) == EPISODE_STEPS

    def _end_episode(self, episode: _Episode) -> None:
        best = max((score for _, score in self.metadata.curve[-500:]), default=episode.score)
        rewarded = [at for at, step in enumerate(episode.transitions, 1) if step.reward > 0]
        if rewarded and episode.score >= best:
            earned = episode.transitions[: rewarded[-1]]
            # A new record must not be lost among the many episodes of the old one.
            self._replay.elite += earned * (10 if episode.score > best else 1)
        del self._replay.elite[:-_MAX_ELITE], self._replay.recent[:-_MAX_RECENT]
        self.metadata.curve.append((self.metadata.steps, episode.score))

    def _update(self) -> None:
        batch = self._rng.choices(self._replay.elite or self._replay.recent, k=_BATCH_SIZE // 2)
        batch += self._rng.choices(self._replay.recent, k=_BATCH_SIZE // 2)
        self._optimizer.step(self._learner.loss(batch, self.metadata.updates), _LEARNING_RATE)
        self.metadata.updates += 1
