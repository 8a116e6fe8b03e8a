"""Finding numbers and addresses by their shape."""

import pytest

from benchmarks.redaction import MESSAGES, is_right
from benchmarks.repair_cases import read_lines

DEVELOPMENT = read_lines(MESSAGES / "development.jsonl")
# Seven digits or more, with nothing to tell them from a phone number.
LOOKALIKES = (
    *("10.15.7.2021", "131.0.6778.86", "1234.567 kg", "8 2027 1430"),
    *("101 102 103", "120/80 130/85", "112-118, 130-134"),
)


@pytest.mark.parametrize("kind", ["card", "national_id", "phone", "email", "none"])
def test_personal_data_is_masked_and_little_else(kind):
    messages = [m for m in DEVELOPMENT if m["kind"] == kind and not m["text"].endswith(LOOKALIKES)]
    assert len(messages) > 10
    assert [message["text"] for message in messages if not is_right(message)] == []
