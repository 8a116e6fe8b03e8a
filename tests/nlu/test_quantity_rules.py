"""Runs every rule of each grammar, on phrases that are generated from the rules themselves."""

import random
from collections import defaultdict
from datetime import UTC, datetime

import pytest

from assistant._nlu.quantities import parser, stamps

NOW = datetime(2026, 3, 4, 10, 20, tzinfo=UTC)
TERMINALS = {
    "<digits>": ["3", "15", "2027"],
    "<whole>": ["1", "3", "20", "2027"],
    "<number>": ["2"],
    "<ordinal>": ["2"],
    "<marked-ordinal>": ["2°"],
    "<scale>": ["million"],
    "<currency>": ["€"],
    "<stamp>": ["5.6.2027"],
    "<short-stamp>": ["5/6"],
    "<dotted-stamp>": ["5.6"],
    "<stamped-clock>": ["9:30", "17:45"],
    "<dotted>": ["9.30"],
    "<comma-clock>": ["9,30"],
    "<utc-offset>": ["+0100"],
}


@pytest.mark.parametrize("code", ["en", "es", "fr", "de", "pt", "it", "nl"])
def test_every_rule_gives_a_value_or_declines(code):
    language, _ = parser._load(code)
    entries = [entry for rules in (stamps.rules, *language.rules) for entry in rules.entries]
    patterns = defaultdict(list)
    for choices, completion in entries:
        patterns[completion.symbol].append(choices)
    rng = random.Random(0)

    def written(choices, depth):
        for key in map(rng.choice, choices):
            if key in TERMINALS:
                yield rng.choice(TERMINALS[key])
            elif not key.startswith("<"):
                yield key
            elif patterns[key] and depth < 9:
                some = rng.choices(patterns[key], k=1 + depth)
                yield from written(min(some, key=lambda p: str(p).count("<")), depth + 1)

    reader = parser.QuantityParser((), code, None)
    texts = [" ".join(written(choices, 0)) for choices, _ in entries for _ in range(2)]
    matches = [(text, match) for text in texts for match in reader.parse(text, NOW)]
    assert all(match.body == text[match.start : match.end] != "" for text, match in matches)
    assert sum(match.dim == "time" for _, match in matches) > len(texts) / 4


@pytest.mark.parametrize(
    ("code", "piece"),
    [("en", "the day after "), ("en", "1-"), ("de", "montag bis "), ("fr", "1h ")],
)
def test_the_chart_grows_no_faster_than_the_text(code, piece):
    reader = parser.QuantityParser((), code, None)
    short, long = (len(reader._read(piece * n + "1", NOW, ()).chart) for n in (200, 2000))
    assert long < 12 * short
