"""The explorer, within a number of steps, so that the machine's speed does not count."""

import pytest

from assistant.sources.games import Game
from assistant.sources.games._explorer.search import Search
from assistant.sources.games._explorer.simulator import Simulator


def best_route(path, seed, steps, *, goal=None, first=(), without=()):
    """Returns a route, and the score of playing it from the start."""
    with Game(path, seed=seed, without=without) as game:
        search, route = Search(game, seed), [*first]
        search.follow(route)
        for better in search.improvements(600):
            route = better or route
            if search.steps > steps or search._simulator.best.score == goal:
                break
    with Game(path, seed=seed) as game:
        return route, [game.reset(), *map(game.step, route)][-1].score


@pytest.mark.parametrize("seed", range(1, 6))
def test_it_gets_past_a_dead_end_a_count_and_a_dialogue_with_any_seed(cellar, seed):
    assert best_route(cellar(), seed, 50_000, goal=35)[1] == 35


def test_it_goes_back_from_a_best_score_that_is_a_dead_end(cellar):
    route, score = best_route(cellar(), 1, 50_000, goal=35, first=["down"])
    assert score == 35
    assert route.index("take rope") < route.index("east")


def test_the_same_seed_gives_the_same_route(cellar):
    story = cellar()
    assert best_route(story, 3, 3000) == best_route(story, 3, 3000)


@pytest.mark.parametrize("without", [[], ["tree"], ["changes"], ["tree", "changes"]])
def test_it_wins_a_generated_game_without_an_aid(without):
    assert best_route("textworld-tiny", 1, 20_000, without=without)[1] == 1


def test_a_change_that_is_undone_is_no_longer_a_fact():
    with Game("textworld-tiny") as game:
        simulator = Simulator(game)
        there = simulator.step(simulator.start, "go south")
        opened = simulator.step(there, "open bureau")
        assert opened.facts & ~there.facts
        assert not simulator.step(opened, "close bureau").facts & opened.facts & ~there.facts


def test_the_parsers_memory_is_soon_taken_for_noise():
    with Game("textworld-tiny") as game:
        simulator = Simulator(game)
        blocked = ["north", "east", "west", "go north", "go east", "go west"]
        first, second = ([simulator.step(simulator.start, c) for c in blocked] for _ in range(2))
        assert any(first)
        assert not any(second)
