"""The subprocess that plays a game. It receives a job, and keeps sending its result so far."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from multiprocessing.connection import Connection

import msgspec

from assistant._errors import AssistantError
from assistant.sources._registry import load_agent
from assistant.sources._worlds import SelfChatWorld, episode_seed
from assistant.sources.games._explorer.search import Search
from assistant.sources.games._game import AIDS, EPISODE_STEPS, Game
from assistant.sources.games._players import GameHost
from assistant.sources.games._processes import parent_connection
from assistant.sources.games._runs import FINISHED, Job, Result

_NEED_NO_ACTIONS = ("random", "walkthrough")  # valid actions are costly to find
# These agents play once, with no time limit, for so many steps. The opening counts as one.
_ONE_EPISODE = {"walkthrough": None, "nail": 1000}
_REPORT_EVERY = 0.5  # seconds


class _Worker:
    def __init__(self, job: Job, parent: Connection) -> None:
        self._job, self._parent = job, parent
        seed = None if job.agent == "walkthrough" else job.seed
        without = {*job.without, *({*AIDS} - {"seed"} if job.agent == "nail" else ())}
        self._host = GameHost(job.game, seed, "+".join(sorted(without)))
        self._game = game = self._host.game
        self._verifier = Game(job.game, without=["save"])
        self._scores = deque[int](maxlen=100)
        score = game.reset().score
        self._result = Result(
            game=job.game, agent=job.agent, score=score, max_score=game.max_score, seed=game.seed
        )
        self._began = self._reported = time.monotonic()

    def run(self) -> None:
        job, self._began = self._job, time.monotonic()
        self._report()
        is_untrained = job.agent in ("drrn", "tdqn") and job.model_file is None
        work = (
            self._search if job.agent == "explorer" else self._train if is_untrained else self._play
        )
        for _ in work():
            now = time.monotonic()
            if now - self._began > job.seconds and job.agent not in _ONE_EPISODE:
                break
            if now - self._reported > _REPORT_EVERY:
                self._report()
        self._report()

    def _search(self) -> Iterator[None]:
        job = self._job
        search = Search(self._game, episode_seed(job.search_seed or job.seed, job.attempt))
        self._report()  # the aids, in case it crashes at once
        search.follow(job.route)
        for route in search.improvements(job.seconds):
            self._result.steps = search.steps
            if route:
                self._verify(route)
            yield

    def _train(self) -> Iterator[None]:
        from assistant.sources.games._training import Trainer

        job = self._job
        trainer = Trainer(self._game, job.agent, job.encoder, job.seed + job.attempt)
        self._began = time.monotonic()
        for ended in trainer.iterations():
            self._result.steps = trainer.metadata.steps
            for score, commands in ended:
                self._record_episode(score, commands)
            yield

    def _play(self) -> Iterator[None]:
        job = self._job
        agent = load_agent(job.agent, job.model_file)
        if job.agent in ("drrn", "tdqn") and agent.id != job.agent:
            raise AssistantError(f"{job.model_file}: it is {agent.id}'s. Give --agent {agent.id}.")
        self._began = time.monotonic()  # loading torch is not playing
        steps = _ONE_EPISODE.get(job.agent, EPISODE_STEPS + 1)
        needs_actions = getattr(agent, "needs_valid_actions", job.agent not in _NEED_NO_ACTIONS)
        self._host.lists_actions &= needs_actions
        for number in range(1) if job.agent in _ONE_EPISODE else count(job.attempt * 10**6):
            world = SelfChatWorld(self._host, agent, seed=episode_seed(job.seed, number))
            commands: list[str] = []
            for seen, *reply in islice(world, steps):
                score, played = seen["score"], commands[: len(commands) - seen["halted"]]
                commands += [message["text"] for message in reply]
                self._result.steps += 1
                yield
            if seen["halted"] and "the emulator halted" not in self._result.incidents:
                self._result.incidents.append("the emulator halted")
            self._record_episode(score, played)

    def _record_episode(self, score: int | None, commands: list[str]) -> None:
        result = self._result
        result.episodes += 1
        if score is None:
            result.commands, result.seed = commands, self._game.seed
            return
        self._scores.append(score)
        result.mean_score = sum(self._scores) / len(self._scores)
        if score > (result.score or 0):
            self._verify(commands)

    def _verify(self, commands: list[str]) -> None:
        """Replays a route from the start, since a restored state can differ from a played one."""
        self._verifier.seed, result = self._game.seed, self._result
        self._verifier.reset()
        emulator = self._verifier._emulator
        for length, command in enumerate(commands, 1):
            outcome = emulator.step(command)
            is_real = not emulator.has_halted and outcome.score is not None
            if is_real and (outcome.score or 0) > (result.score or 0):
                result.score, result.commands = outcome.score, commands[:length]
                result.seed = self._game.seed
            if outcome.is_over:
                break
        self._report()

    def _report(self) -> None:
        self._reported = time.monotonic()
        self._result.seconds = round(self._reported - self._began, 1)
        # A seed is no help to an agent that plays once.
        self._result.aids = [] if self._job.agent == "nail" else self._game.aids_used
        self._parent.send_bytes(msgspec.json.encode(self._result))


def main() -> None:
    with parent_connection() as parent, suppress(ConnectionError):  # the parent may have gone
        job = msgspec.json.decode(parent.recv_bytes(), type=Job)
        try:
            _Worker(job, parent).run()
        except AssistantError as error:
            failure = Result(game=job.game, agent=job.agent, error=str(error))
            parent.send_bytes(msgspec.json.encode(failure))
    sys.exit(FINISHED)


if __name__ == "__main__":
    main()
