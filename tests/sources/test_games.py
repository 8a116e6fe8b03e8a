"""On a generated game. With GAMES naming a folder of Jericho's suite, on Zork I too."""

import io
import json
import os
import shutil
import sys
import warnings
from pathlib import Path

import jericho
import pytest

from assistant import AssistantError
from assistant.sources._formats import read_chats
from assistant.sources.games import Game
from assistant.sources.games._story_files import story_file

TINY = "textworld-tiny"
ROUTE = ["go south", "open bureau", "take laptop from bureau"]

CRASHING = f"""
import os, signal
from pathlib import Path
from assistant.sources import Agent

class CrashingAgent(Agent):
    commands = iter({ROUTE})
    def act(self):
        if Path("crashed").exists():
            return {{"text": "look"}}
        if command := next(self.commands, None):
            return {{"text": command}}
        Path("crashed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
"""


def replayed(result):
    with warnings.catch_warnings(action="ignore"):
        emulator = jericho.FrotzEnv(result["game"], seed=result["seed"])
    emulator.reset()
    for command in result["commands"]:
        emulator.step(command)
    return emulator.get_score()


def run(command, folder, *flags):
    command(folder, "games", "run", *flags, "--outfile", "r.json")
    return json.loads((folder / "r.json").read_text())


def suite(name):
    story = Path(os.environ.get("GAMES", ""), name)
    if not story.exists():
        pytest.skip("set GAMES to the folder of Jericho's story files, which may not be passed on")
    return story


def test_the_environment():
    with Game(TINY) as game:
        opening, start = game.reset(), game.save()
        assert "worm" in opening.inventory
        assert "Spare Room" in opening.description
        assert (opening.score, game.max_score, opening.done) == (0, 1, False)
        assert set(game.valid_actions()) == {"go south", "drop worm"}
        assert "open OBJ" in game.templates()
        assert "bureau" in game.vocabulary()
        before = game.objects()
        for command, changes in [("go north", False), ("inventory", False), ("go south", True)]:
            game.step(command)
            assert game.world_changed() == changes
        assert game.objects() != before
        assert "open bureau" in game.valid_actions()
        assert game.restore(start) == opening
        end = [game.step(command) for command in ROUTE][-1]
        assert (end.score, end.reward, end.done, end.won) == (1, 1, True, True)


def test_a_story_without_textworlds_notes_is_explored_by_examining(tmp_path):
    with Game(shutil.copy(story_file(TINY), tmp_path / "plain.z8")) as game:
        assert "examine OBJ" in game.templates()
        game.step("go south")
        assert "open bureau" in game.valid_actions()


def test_an_aid_that_is_off_cannot_be_used():
    game = Game(TINY, without=["save", "tree"])
    assert game.step("go south").description is None
    for method in (game.save, game.objects, game.valid_actions):
        with pytest.raises(AssistantError, match="switched off"):
            method()
    assert "save" not in game.aids_used


def test_an_unsupported_story_plays_and_its_score_is_unknown(tmp_path, command):
    story = shutil.copy(story_file(TINY), tmp_path / "mine.z8")
    seen = Game(story).step("go south")
    assert ("Studio" in seen.narration, seen.score, seen.done) == (True, None, None)
    result = run(command, tmp_path, story, "--seconds", 1)
    assert (result["score"], result["max_score"]) == (None, None)


@pytest.mark.parametrize(("size", "cause"), [(0, "no Z-machine"), (5000, "cut short")])
def test_a_file_that_is_no_game(tmp_path, command, size, cause):
    (tmp_path / "a.z8").write_bytes(story_file(TINY).read_bytes()[:size] + b"text " * 30)
    assert cause in command(tmp_path, "games", "info", "a.z8", code=1)


def test_without_the_extra_the_commands_say_how_to_get_it(tmp_path, command, monkeypatch):
    monkeypatch.setitem(sys.modules, "jericho", None)
    assert '".[games]"' in command(tmp_path, "games", "play", code=1)


@pytest.mark.parametrize(
    "flags", [[], ["--without", "tree", "changes"], ["--agent", "walkthrough"]]
)
def test_the_game_is_won_and_the_win_replays(tmp_path, command, flags):
    result = run(command, tmp_path, TINY, "--seconds", 60, "--seed", 0, *flags)
    assert result["score"] == result["max_score"] == replayed(result) == 1
    assert ("tree" in result["aids"]) == (not flags)


def test_a_crash_does_not_take_the_result(project, command):
    folder = project({"private_sources/crashing.py": CRASHING})
    result = run(command, folder, TINY, "--agent", "crashing", "--seconds", 3)
    assert result["incidents"] == ["the emulator crashed (exit code -9)"]
    assert result["seconds"] >= 3  # a second process used the time that was left
    assert result["score"] == replayed(result) == 1


def trained(command, folder, agent, steps, more):
    """Trains, resumes, and plays with the checkpoint. Returns its metadata and its learner."""
    from assistant.sources.games._training import read_checkpoint

    flags = ["games", "train", TINY, "--agent", agent, "--model-file", "m.tar.gz"]
    command(folder, *flags, "--steps", steps)
    assert "--resume" in command(folder, *flags, code=1)
    assert f"after {steps + more:,} steps" in command(folder, *flags, "--steps", more, "--resume")
    assert (folder / "m-curve.png").stat().st_size
    command(folder, "sources", "sc", "-t", f"game:{TINY}", "-mf", "m.tar.gz", "--outfile", "a")
    assert read_chats(folder / "a.jsonl")[0].dialog[0][1]["id"] == f"{agent}_2"
    return read_checkpoint(folder / "m.tar.gz")[:2]


def test_drrn_learns_resumes_and_plays(tmp_path, command):
    learner, game = trained(command, tmp_path, "drrn", 200, 200)[1], Game(TINY)
    # A win is worth only 1, so the choice stays loose: look at the best command instead.
    learner._add_gumbel_noise, seen = lambda values: values, game.reset()
    for _ in ROUTE:
        fields = seen.narration, seen.inventory, seen.description
        seen = game.step(learner.choose([learner.state(fields, game._valid_actions())])[0][0])
    assert seen.won


@pytest.mark.slow
def test_tdqn_learns_resumes_and_plays(tmp_path, command):
    metadata = trained(command, tmp_path, "tdqn", 1600, 8)[0]
    assert sum(score for _, score in metadata.curve) > 10  # with no updates, it wins up to 4


@pytest.mark.slow
def test_a_run_trains_a_learner_or_plays_its_checkpoint(tmp_path, command):
    assert run(command, tmp_path, TINY, "--agent", "drrn", "--seconds", 0.5)["steps"]
    flags = [TINY, "--agent", "tdqn", "--model-file", "m.tar.gz"]
    command(tmp_path, "games", "train", *flags, "--steps", 8)
    assert run(command, tmp_path, *flags, "--seconds", 2)["episodes"]


def test_a_person_plays_with_hints_undo_and_a_saved_game(tmp_path, command, monkeypatch):
    typed = ["go south", "/save", "/hint", "open bureau", "undo", "/hint", "/restart", "/restore"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed + ROUTE[1:])))
    turns = command(tmp_path, "games", "play", TINY).split("You: ")
    assert "open bureau" in turns[3]
    assert turns[6] == turns[3]
    assert "Score: 1 of 1." in turns[-1]


def test_a_folder_is_benchmarked_past_a_bad_file(tmp_path, command):
    for suffix in (".z8", ".json"):
        shutil.copy(story_file(TINY).with_suffix(suffix), tmp_path / f"good{suffix}")
    (tmp_path / "bad.z5").write_text("no game")
    shown = command(tmp_path, "games", "benchmark", ".")
    assert "no Z-machine story file" in shown
    assert "100.0% of the maximum, on average over 1 games" in shown


def test_a_game_is_a_partner_and_a_task(tmp_path, command):
    task = ["-t", f"game:{TINY}"]
    command(tmp_path, "sources", "self-chat", *task, "-m", "walkthrough", "--outfile", "a")
    [chat] = read_chats(tmp_path / "a.jsonl")
    assert [example["labels"] for example in chat.episode()] == [[step] for step in ROUTE]
    command(tmp_path, "sources", "render", "-i", "a.jsonl")
    command(tmp_path, "sources", "train-model", "-t", "a.jsonl")
    shown = command(tmp_path, "sources", "eval-model", *task, "-mf", "retrieval.tar.gz")
    assert "accuracy         1.0000" in shown


def test_zork(tmp_path, command):
    story = suite("zork1.z5")
    assert {"open mailbox", "north", "west"} <= set(Game(story).valid_actions())
    result = run(command, tmp_path, story, "--agent", "walkthrough")
    assert result["score"] == replayed(result) == 350


def test_a_damaged_story_is_refused_and_a_patched_one_plays(tmp_path):
    story = story_file(TINY).read_bytes()
    (tmp_path / "damaged.z8").write_bytes(story[:64] + b"\xff" * len(story))
    (tmp_path / "patched.z8").write_bytes(story[:28] + b"\0\0" + story[30:])
    with pytest.raises(AssistantError, match="damaged"):
        Game(tmp_path / "damaged.z8")
    assert "Studio" in Game(tmp_path / "patched.z8").step("go south").narration


def test_the_emulator_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Game(TINY) as game:
        for command in ("look. SAVE", "script", "restore"):
            game.step(command)
        assert "Studio" in game.step("go south").narration
    assert not [*tmp_path.iterdir()]


def test_flags_are_not_passed_over(tmp_path, command):
    for suffix in (".z8", ".json"):
        shutil.copy(story_file(TINY).with_suffix(suffix), tmp_path / f"mine{suffix}")
    for flag, cause in [("--outfile", "part of the game"), ("--model-file", "takes no")]:
        assert cause in command(tmp_path, "games", "run", "mine.z8", flag, "mine.json", code=1)
    assert "switched off" in command(tmp_path, "games", "info", TINY, "--without", "tree")


def test_nail_plays_one_episode_with_no_aids(tmp_path, command):
    result = run(command, tmp_path, TINY, "--agent", "nail")
    assert (result["episodes"], result["aids"]) == (1, [])
    assert result["score"] == result["mean_score"] == replayed(result) == 1


def test_nail_stops_after_a_thousand_steps(cellar, tmp_path, command):
    assert run(command, tmp_path, cellar(), "--agent", "nail", "--seconds", 0.01)["steps"] == 1000


def test_a_negative_score_is_not_read_as_a_large_one():
    rude = """look, inventory, examine mural, examine door, 3, unlock door with key, pull mural,
        knock on door, open door, examine key, 3, west, north, north, northwest, talk to woman, 2"""
    with Game(suite("enter.z5"), without=["save"]) as game:
        assert [game.step(command.strip()).score for command in rude.split(",")][-1] == -1
