"""A heuristic player that reads only the game's text, after NAIL (Hausknecht et al., 2019)."""
