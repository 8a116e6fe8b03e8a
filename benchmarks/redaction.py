"""How much of the personal data in chat messages is masked, and how much else."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from assistant._analysis.redaction.folding import Folded
from assistant._analysis.redaction.identifiers import identifiers
from benchmarks.repair_cases import read_lines
from benchmarks.setting import Setting, show

MESSAGES = Path(__file__).with_name("personal_data")  # model-written and model-labelled


def is_right(message: dict[str, Any]) -> bool:
    """Whether every private letter and digit is masked, or with none, nothing is."""
    text = message["text"]
    masked = {at for span in identifiers(Folded(text)) for at in range(span.start, span.end)}
    places = (m.span() for value in message["private"] for m in re.finditer(re.escape(value), text))
    private = {at for place in places for at in range(*place) if text[at].isalnum()}
    return private <= masked if private else not masked


def held_out(_: Setting) -> None:
    by_kind = defaultdict(list)
    for message in read_lines(MESSAGES / "held_out.jsonl"):
        by_kind[message["kind"]].append(is_right(message))
    for kind, results in by_kind.items():
        label = "left as they were" if kind == "none" else f"{kind}, masked whole"
        show(f"messages, {label}", f"{sum(results)} of {len(results)}")
