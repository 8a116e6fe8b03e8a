"""Test conversations under a frozen clock."""

import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

import assistant
from assistant._evaluation.cases import read_cases
from assistant._project.problems import Problems
from tests.bots import bot_files

CASES = """
now: 2031-01-06 09:00
test_cases:
- test_case: the time of the file
  steps:
  - user: /clock
  - bot: It is 2031-01-06 09:00:00.
  - user: book a haircut
  - user: tomorrow
  - bot: What time on Tuesday, January 7?
  - user: 3pm
  - slot_was_set: {day: 2031-01-07, hour: 15:00}
- test_case: a day of its own
  now: 2001-02-28
  steps:
  - user: /clock
  - bot: It is 2001-02-28 00:00:00.
  - user: book a haircut
  - user: tomorrow
  - slot_was_set:
    - day: 2001-03-01
"""


def test_the_whole_bot_sees_the_frozen_clock(salon, tmp_path, command):
    (tmp_path / "test_frozen.yml").write_text(CASES)
    running = "test_cases: [{steps: [user: /clock, bot_not: [It is 2001, 2031-01-06 09:00]]}]"
    (tmp_path / "test_running.yml").write_text(running)
    said = command(salon, "test", "-s", tmp_path, "--out", tmp_path / "out", "--no-plot")
    assert "Conversations: 3 of 3 passed" in said
    assert "'now'" not in said


def test_under_pytest_and_in_another_time_zone(salon, tmp_path):
    offset = "- {now: 2031-01-06 09:00+01:00, steps: [user: /clock, bot: 2031-01-06 03:00]}"
    (tmp_path / "test_frozen.yml").write_text(CASES + offset)
    (tmp_path / "models").symlink_to(salon / "models")
    (tmp_path / "actions.py").symlink_to(salon / "actions.py")
    command, env = [sys.executable, "-m", "pytest"], os.environ | {"TZ": "EST5"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout


def test_duckling_sees_it_in_its_own_time_zone(project, command):
    data = """
    nlu: [{intent: ask, examples: "- tomorrow"}]
    rules: [{rule: ask, steps: [{intent: ask}, {action: utter_noted}]}]
    """
    domain = """
    entities: [time]
    slots: {time: {type: any, mappings: [{type: from_entity, entity: time}]}}
    """
    config = """
    pipeline:
    - {name: KeywordIntentClassifier}
    - {name: DucklingEntityExtractor, dimensions: [time], timezone: Asia/Tokyo}
    policies: [{name: RulePolicy}]
    """
    cases = """
    now: 2031-01-06 20:00Z
    test_cases:
    - steps: [user: tomorrow, slot_was_set: {time: "2031-01-08T00:00:00.000+09:00"}]
    """
    folder = project(bot_files(data, domain, config) | {"test_it.yml": cases})
    assistant.train(folder)
    assert "1 of 1 passed" in command(folder, "test", "conversations")


def read(tmp_path, now):
    path, problems = tmp_path / "test_it.yml", Problems()
    path.write_text(f"test_cases:\n- steps: [user: hi]\n  now: {now}\n")
    return read_cases([path], problems)[0].now, "\n".join(map(str, problems.errors))


@pytest.mark.parametrize(
    ("written", "now"),
    [
        ("2027-01-04 9:05", datetime(2027, 1, 4, 9, 5)),
        ("2027-01-04T09:05:30Z", datetime(2027, 1, 4, 9, 5, 30, tzinfo=UTC)),
        ("'2027-01-04 09:00 -0530'", datetime(2027, 1, 4, 14, 30, tzinfo=UTC)),
    ],
)
def test_ways_to_write_it(tmp_path, written, now):
    assert read(tmp_path, written) == (now, "")


@pytest.mark.parametrize(
    ("written", "told"),
    [
        *((bad, "must be a date, or a date and a time. Write") for bad in ("monday", "", "[1]")),
        ("2027-02-30", "is a date or time that does not exist"),
        ("2027-01-04 09:00+25:00", "is a date or time that does not exist"),
        ("0001-01-01", "is out of range. Give a year from 1971"),
    ],
)
def test_a_bad_time_is_reported_with_its_place(tmp_path, written, told):
    assert f"test_it.yml:3: 'now' {told}" in read(tmp_path, written)[1]
