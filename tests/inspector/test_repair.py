"""Explanations, review, the graph and stories, for a bot with conversation repair."""

import io
from contextlib import closing

import pytest

from assistant._analysis.explanations import explain
from assistant._analysis.similarity import SimilarityIndex
from assistant._analysis.transcripts import as_stories
from assistant._inspector.review.form_runs import form_runs
from assistant._inspector.review.turn_tags import review_turns
from assistant._inspector.stories.path import path_of
from assistant._inspector.stories.story_map import StoryMap
from assistant._project.model.stories import ActionStep, UserStep
from assistant.sources._agents.bot import Bot
from assistant.sources._simulation.scripts import read_project

BOTH = "tomorrow, and is there parking?"


@pytest.fixture(scope="module")
def agent(salon):
    with closing(Bot(str(salon / "models"))) as bot:
        yield bot


def events_of(agent, *messages):
    agent.reset(0)
    for message in messages:
        agent.respond(message)
    return agent.events


def test_the_shell_explains_the_commands_and_each_part(salon, command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"book a haircut\n{BOTH}\nhang on\n"))
    turns = command(salon, "shell", "--explain").split("You: ")
    first, second = turns[2].split('then     "tomorrow"')
    assert 'command  answer_intent parking from "is there parking" (parking at ' in first
    assert "command  set_slot day = '20" in first
    assert "booking (gave way) by conversation repair\n" in first
    assert "utter_parking by RulePolicy" in first
    assert "booking by the active form" in second
    assert 'command  wait from "hang on"' in turns[3]
    assert " over " not in turns[3]


def test_review_tags_only_what_repair_did_not_understand(agent):
    understood = ["book a haircut", BOTH, "say that again", "say that again", "3pm", "Zofia Nowak"]
    events = events_of(agent, *understood, "blorp fnarg")
    *fine, missed = review_turns(events)
    assert "nlu_fallback" in [turn.message.intent for turn in fine]
    assert [(turn.troubles, turn.was_not_understood) for turn in fine] == [([], False)] * 6
    assert (missed.troubles, missed.was_not_understood) == (["fallback"], True)


def test_the_graph_marks_each_request_of_a_message(agent, salon):
    events = events_of(agent, "is there parking? and I need a haircut")
    turns = [*explain(agent.model, SimilarityIndex(agent.model), events)]
    path = path_of(StoryMap(read_project(salon)), turns, agent.model.dialogue)
    marked = [(leg["turn"], leg["source"]) for leg in path if leg["lines"]]
    assert marked == [(1, "rule 'parking'"), (1, "rule 'book'")]


BOOK = ["book a haircut", "booking"]
SIGN_UP = ["sign me up for the newsletter", "signup"]


@pytest.mark.parametrize(
    ("messages", "stories"),
    [
        (
            ["is there parking? and I need a haircut"],
            [["is there parking", "utter_parking", "I need a haircut", "booking"]],
        ),
        ([BOOK[0], "hang on", "blorp fnarg", "never mind", SIGN_UP[0]], [BOOK, SIGN_UP]),
        ([BOOK[0], f"{SIGN_UP[0]} instead"], [BOOK, [f"{SIGN_UP[0]} instead", "signup"]]),
        (
            [BOOK[0], "tomorrow", SIGN_UP[0], "ada@example.com", "3pm", "Ada Lovelace", "yes"],
            [[*SIGN_UP, "utter_subscribed"], [*BOOK, "utter_booked"]],
        ),
    ],
)
def test_stories_leave_out_what_repair_did(agent, messages, stories):
    told = as_stories("chat", [events_of(agent, *messages)], with_words=True)
    steps = ([s for s in story.steps if isinstance(s, UserStep | ActionStep)] for story in told)
    assert [[s.text if type(s) is UserStep else s.name for s in own] for own in steps] == stories


@pytest.mark.parametrize(
    ("messages", "runs"),
    [
        ([BOOK[0], "tomorrow", "never mind"], [("booking", "gave up", "hour")]),
        ([BOOK[0], "tomorrow", "12pm", "hang on"], [("booking", "open", "hour")]),
        ([BOOK[0], "/restart"], [("booking", "gave up", "day")]),
        (
            [BOOK[0], f"{SIGN_UP[0]} instead"],
            [("booking", "gave up", "day"), ("signup", "open", "email")],
        ),
        (
            [BOOK[0], "tomorrow", SIGN_UP[0], "ada@example.com", "3pm", "Ada Lovelace", "yes"],
            [("booking", "finished", "confirmed"), ("signup", "finished", "email")],
        ),
    ],
)
def test_a_form_is_followed_through_what_repair_does(agent, messages, runs):
    found = form_runs(events_of(agent, *messages))
    assert [(run.form, run.outcome, run.asked) for run in found] == runs
