"""The NAIL agent, on generated games and on plain text."""

import os
import subprocess
import sys

import pytest

from assistant.sources._registry import load_agent
from assistant.sources._worlds import SelfChatWorld
from assistant.sources.games._nail import lexicon
from assistant.sources.games._nail.knowledge import LOOK, NONSENSE, Action, Knowledge
from assistant.sources.games._players import GameHost

NO_AIDS = "save+tree+templates+changes+valid-actions"
HALL = "Hall\nThis is a draughty hall, with nothing to recommend it. A passage leads north."
STUDY = "Study\nThis is a quiet study, full of dust. You can see an oak chest here."
DARK = "It is pitch black. You are likely to be eaten."
ABSENT = "You can't see any such thing."


def play(replies, steps=60, opening="Welcome.", seed=1):
    """Plays a game that is a table of replies. `look` repeats the last room that was shown."""
    agent, text, room, commands = load_agent("nail"), opening, replies.get("look", HALL), []
    agent.reset(seed)
    for _ in range(steps):
        commands.append(command := agent.respond(text))
        refusal = ABSENT if " " in command else "You can't go that way."
        text = room if command == "look" else replies.get(command, refusal)
        room = text if text in (HALL, STUDY, DARK) else room
    return commands


def after(commands, command, count=1):
    return commands[commands.index(command) + 1 :][:count]


def examine(noun):
    return Action("examine {}", (noun,))


@pytest.fixture
def known():
    known = Knowledge()
    known.record(LOOK, HALL)
    return known


@pytest.mark.parametrize("game", ["textworld-tiny", "textworld"])
def test_it_wins_a_generated_game_with_no_aids(game):
    with GameHost(game, without=NO_AIDS) as host:
        rounds = zip(range(500), SelfChatWorld(host, load_agent("nail")), strict=False)
        assert [*rounds][-1][1][0]["won"]
        assert host.game.aids_used == ["seed"]


def test_the_map(known):
    hall = known.here
    assert hall.leads == {Action("north")}
    assert not known.record(Action("east"), "You can't go that way.")
    assert known.record(Action("north"), STUDY)
    assert (known.here.title, hall.walls) == ("Study", {Action("east")})
    assert [*known.routes()] == [(hall, Action("south"), 1)]
    known.record(Action("south"), HALL.replace("draughty", "warm"))
    known.record(LOOK, HALL.replace("draughty", "warm"))
    assert known.here is hall


def test_rooms_of_one_name_differ_by_their_descriptions(known):
    hall, other = known.here, "Hall\nThe hall ends here."
    known.record(Action("north"), other)
    known.record(LOOK, other)
    assert known.here is not hall
    assert hall.exits == {Action("north"): known.here}


@pytest.mark.parametrize(
    ("reply", "worked"),
    [
        ("Opened.", True),
        ("(first taking the box)\nYou open the box, revealing a coin. It is not shiny.", True),
        ("The lid creaks upwards.", True),
        ("That's not something you can open.", False),
        ("It seems to be locked.", False),
        ("What do you want to open the box with?", False),
    ],
)
def test_whether_a_command_worked(known, reply, worked):
    assert known.record(Action("open {}", ("box",)), reply) is worked


def test_it_learns_a_game_s_own_refusals(known):
    assert known.record(Action("push {}", ("box",)), "The oak box ignores you.")
    assert not known.record(Action("push {}", ("vase",)), "The vase ignores you.")
    known.record(NONSENSE, "Look again, friend.")
    known.record(examine("passage"), "Look again, friend.")
    known.record(examine("box"), "A plain box.")
    known.record(examine("carton"), "A plain box.")
    assert known.here.things == {"box": "A plain box."}


def test_it_stops_using_an_unknown_word():
    replies = {"examine chest": "A chest.", "examine dust": "Dust.", "look": STUDY}
    replies |= dict.fromkeys(["search chest", "search dust"], 'I don\'t know the word "search".')
    assert sum(command.startswith("search") for command in play(replies, 200)) == 1


def test_reading_things():
    found = lexicon.nouns("A rusty iron key lies near the north wall, where a wolf waits.")
    assert {noun for noun, likelihood in found.items() if likelihood == 1} == {"key", "wolf"}
    listed = "You are carrying:\na brass lamp (providing light)\na map\nA bell rings in the tower."
    assert lexicon.inventory(listed) == ["lamp", "map"]
    assert lexicon.inventory("You have a comb and an old hat.") == ["comb", "hat"]
    assert (
        lexicon.split_room(f"You walk in.\n{STUDY}\nIt holds:\nBig Book\nIt is red.")[0] == "Study"
    )


def test_it_unlocks_and_opens_a_door_in_its_way():
    replies = {"inventory": "You have a key.", "north": "The gate is closed."}
    commands = play(replies | {"open gate": "It is locked.", "unlock gate with key": "Done."})
    assert after(commands, "north", 2) == ["open gate", "north"]
    assert after(commands, "unlock gate with key") == ["open gate"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("You'll have to get out of the bed first.", ["get out of the bed", "north"]),
        ("You can't leave while you're holding the cable.", ["drop cable", "north"]),
        ("Do you want to cross?", ["yes"]),
        ("Would you like a hint?", ["no"]),
        ("Are you sure?", ["no"]),
        ("", ["qzxv"]),
    ],
)
def test_special_replies(reply, expected):
    assert after(play({"north": reply}), "north", len(expected)) == expected


def test_it_names_each_of_two_things():
    question = "Which do you mean, the oak chest or the tea chest?"
    commands = play({"look": STUDY, "examine chest": question})
    assert after(commands, "examine chest", 2) == ["examine oak chest", "examine tea chest"]


def test_in_the_dark_it_makes_light_or_goes_back():
    assert after(play({"north": DARK, "south": HALL}), "north", 2) == ["look", "south"]
    commands = play({"north": DARK, "inventory": "You have a lamp."})
    assert after(commands, "north", 2) == ["look", "turn on lamp"]
    assert not {"north", "south", "up", "down"} & {*play({"look": DARK})}


def test_it_fights_back():
    replies = {"inventory": "You have a sword.", "take all": "The ogre swings at you."}
    assert after(play(replies), "take all") == ["attack ogre with sword"]


def test_it_never_leaves_the_episode():
    room = "Stage\nYou can see a script and a restart button here. You must save the game first."
    commands = play({"look": room, "take all": "You'll have to quit first."}, 300)
    assert "examine button" in commands
    assert not {"script", "restart", "save", "quit"} & {*lexicon.words(" ".join(commands))}


@pytest.mark.parametrize(
    "text",
    ["", "\n>", "a " * 100_000, "x" * 100_000, "日本語 {0} {", "Do you mean ?", "1) a\n2) b"],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_text_gets_a_command(text):
    agent = load_agent("nail")
    assert all(agent.respond(text).isascii() and agent.respond(text) for _ in range(15))


def test_the_seed_alone_decides_the_commands():
    agent, runs = load_agent("nail"), []
    for seed in (1, 2, 1):
        agent.reset(seed)
        runs.append([agent.respond(STUDY) for _ in range(60)])
    assert runs[0] == runs[2] != runs[1]
    script = f"""
from assistant.sources.games._nail.agent import Nail
agent = Nail()
agent.reset(1)
print([agent.respond({STUDY!r}) for _ in range(60)])"""
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == str(runs[0])
