"""The explorer's main loop: return to a state, tour the map from it, and probe a few rooms."""

import random
import time
from collections.abc import Iterator

from assistant.sources.games._explorer.archive import Archive
from assistant.sources.games._explorer.prober import Prober
from assistant.sources.games._explorer.simulator import Simulator
from assistant.sources.games._explorer.tour import Tour
from assistant.sources.games._explorer.world_model import WorldModel
from assistant.sources.games._game import Game

# A high score may be a dead end, so some rollouts begin the game anew with all that is known.
_STARTS = {"anew": 0.12, "high score": 0.33, "novel": 0.55}
_TOUR_LENGTHS = (0, 5, 20, 300, 300)  # in goals
_STOPS = 3


class Search:
    """The explorer's search. Unless that aid is off, it reads the tree, hidden objects too."""

    def __init__(self, game: Game, seed: int) -> None:
        game._use("save", "seed")
        self._max_score, self._rng = game.max_score, random.Random(seed)
        self._simulator = simulator = Simulator(game)
        self._model = WorldModel(simulator.facts)
        self._archive = Archive(simulator.facts, self._model, self._rng)
        self._archive.add(simulator.start)
        self._prober = Prober(game, simulator, self._archive, self._rng)

    @property
    def steps(self) -> int:
        return self._simulator.steps

    def follow(self, commands: list[str]) -> None:
        """Replays the route of an earlier search, so that this one can go on from it."""
        for step in self._simulator.follow(commands):
            self._archive.record(*step)

    def improvements(self, seconds: float) -> Iterator[list[str] | None]:
        """Yields every few commands: the route of a new best score, or else None."""
        deadline, best = time.monotonic() + seconds, self._simulator.best
        while True:
            for _ in self._rollout():
                previous, best = best, self._simulator.best
                yield None if best is previous else best.commands()
                if time.monotonic() >= deadline or best.score == self._max_score:
                    return

    def _rollout(self) -> Iterator[None]:
        rng, prober, simulator = self._rng, self._prober, self._simulator
        [start] = rng.choices(list(_STARTS), list(_STARTS.values()))
        if start == "novel":
            state = prober.probe(self._archive.select_by_novelty())
            yield
            if rng.random() < 0.5:
                return
        else:
            state = simulator.start if start == "anew" else self._archive.select_by_score()
        tour = Tour(state, simulator, self._model, self._archive, rng)
        if start == "novel" and rng.random() < 0.4:
            tour.walk(())
            tour.state = prober.probe(tour.state)
        for _ in range(rng.choice(_TOUR_LENGTHS)):
            if not tour.advance():
                break
            yield
        for _ in range(_STOPS):
            paths = tour.paths()
            weights = [prober.priority(room, tour.state) / (4 + len(paths[room])) for room in paths]
            tour.walk(rng.choices(list(paths.values()), weights)[0])
            # Full hands hide what could be taken, and bar narrow ways.
            if (draw := rng.random()) < 0.07:
                prober.probe(simulator.step(tour.state, "drop all") or tour.state)
            else:
                tour.drop(2 if draw < 0.2 and len(tour.state.carried) > 3 else 0)
                tour.state = prober.probe(tour.state)
            yield
