"""Interactive fiction, on Jericho and TextWorld. `Game` needs assistant's `games` extra."""

from assistant.sources.games._game import Game, Observation, WorldObject

__all__ = ["Game", "Observation", "WorldObject"]
