"""Estimates the overview from a sample, for as long as the index is being built."""

import random
import sqlite3
from contextlib import closing
from itertools import pairwise

from assistant._conversation.serialisation import Json
from assistant._inspector.review import index, queries
from assistant._inspector.review.entries import Listing, read_entries
from assistant._project.model.config import StoreSettings

SAMPLE = 1000  # conversations, which puts a share within about three points


def estimate_overview(settings: StoreSettings, listing: Listing, period: queries.Period) -> Json:
    """Draws one conversation from each of `SAMPLE` equal runs of `listing`, so from all times."""
    rng, bounds = random.Random(0), (len(listing) * n // SAMPLE for n in range(SAMPLE + 1))
    sample = [listing[rng.randrange(start, stop)] for start, stop in pairwise(bounds)]
    with closing(sqlite3.connect(":memory:")) as small:
        small.executescript(index.SCHEMA)
        index.write(small, read_entries(settings, sample))
        return queries.overview(small, period, scale=len(listing) / SAMPLE) | {"sample": SAMPLE}
