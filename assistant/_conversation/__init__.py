"""A conversation as data: its events, its tracker and their serialisation."""
