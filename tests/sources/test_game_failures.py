"""Games that crash the emulator, hang it, or use files."""

import io
import json
import subprocess
import sys

import pytest

from assistant.sources._formats import read_chats
from assistant.sources.games import Game, _isolated
from assistant.sources.games._isolated import IsolatedGame


def play(command, folder, story, typed, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    return command(folder, "games", "play", story).split("You: ")[1:]


def test_the_fragile_game_does_crash_a_process(cellar):
    program = "import sys; from assistant.sources.games import Game; game = Game(sys.argv[1]);"
    program += "game.step('up'); game.step('eat rope')"
    assert subprocess.run([sys.executable, "-c", program, cellar("FRAGILE")]).returncode < 0


def test_play_goes_on_after_a_crash_and_a_hang(cellar, tmp_path, command, monkeypatch):
    monkeypatch.setattr(_isolated, "_HANG_SECONDS", 0.3)
    typed = ["up", "take rope", "eat rope", "hang", "/hint", "/save", "down", "down", "east"]
    turns = play(command, tmp_path, cellar("FRAGILE"), [*typed, "/score"], monkeypatch)
    assert all("taken back" in turn for turn in turns[2:4])
    assert "You could try: down." in turns[4]
    assert "Score: 15" in turns[-1]
    assert json.loads((tmp_path / "cellar.save").read_text())["commands"] == ["up", "take rope"]


def test_a_saved_game_that_crashes_is_undone(cellar, tmp_path, command, monkeypatch):
    story = cellar("FRAGILE")
    play(command, tmp_path, story, ["up", "/save"], monkeypatch)
    saved = json.loads((tmp_path / "cellar.save").read_text())
    (tmp_path / "cellar.save").write_text(json.dumps(saved | {"commands": ["up", "eat rope"]}))
    turns = play(command, tmp_path, story, ["/restore", "/undo", "take rope"], monkeypatch)
    assert "/undo takes back" in turns[0]
    assert "Taken." in turns[2]


def test_a_saved_state_outlives_a_crash(cellar):
    with IsolatedGame(cellar("FRAGILE")) as game:
        game.step("up")
        state = game.save()
        seen = game.step("eat rope")
        assert (seen.halted, seen.done, seen.score) == (True, True, 0)
        game.restore(state)
        assert "rope" in game.step("take rope").inventory


def test_a_child_that_is_killed_while_idle_costs_no_command(cellar, monkeypatch):
    children, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        children.append(start(*arguments, **options))
        return children[-1]

    story = cellar()
    monkeypatch.setattr(subprocess, "Popen", recorded)
    with IsolatedGame(story) as game:
        game.step("up")
        children[-1].kill(), children[-1].wait()
        assert "rope" in game.step("take rope").inventory


def test_a_module_in_the_working_folder_shadows_nothing(cellar, project, command):
    folder = project({"random.py": "raise SystemExit"})
    assert "down, up" in command(folder, "games", "info", cellar())


@pytest.mark.slow
def test_the_explorer_keeps_its_route_its_aids_and_its_time(cellar, tmp_path, command):
    story = cellar("FRAGILE")
    command(tmp_path, "games", "run", story, "--seconds", 4, "--outfile", "r.json")
    result = json.loads((tmp_path / "r.json").read_text())
    assert 0 < len(result["incidents"]) < 20
    assert (result["score"] >= 10, "changes" in result["aids"]) == (True, True)
    task = f"game:{story}:agent=explorer:seconds=2"
    assert "down" in command(tmp_path, "sources", "display-data", "-t", task)


def test_a_crash_at_the_start_is_an_error(cellar, tmp_path, command):
    assert "at the start" in command(tmp_path, "games", "play", cellar("BROKEN"), code=1)


@pytest.mark.slow
def test_training_goes_on_after_crashes(cellar, tmp_path, command, caplog):
    from assistant.sources.games._training import read_checkpoint

    command(tmp_path, "games", "train", cellar("FRAGILE"), "--steps", 1600)
    assert "crashed or hung on 'eat rope'" in caplog.text
    metadata = read_checkpoint(tmp_path / "cellar-drrn.tar.gz")[0]
    assert metadata.steps == 1600
    assert metadata.mean_score >= 10


def test_a_crash_ends_only_the_episode_of_a_self_chat(cellar, project, command):
    agent = "from assistant.sources import Agent\nclass Glutton(Agent):\n    def act(self):\n"
    agent += "        return {'text': 'eat rope' if 'dusty' in self.observation['text'] else 'up'}"
    folder = project({"private_sources/glutton.py": agent})
    task = f"game:{cellar('FRAGILE')}:without=valid-actions"
    flags = ["-t", task, "-m", "glutton", "--num-self-chats", 2, "--outfile", "a"]
    command(folder, "sources", "self-chat", *flags)
    said = [[turn[1]["text"] for turn in chat.dialog] for chat in read_chats(folder / "a.jsonl")]
    assert said == [["up", "eat rope"]] * 2


@pytest.mark.parametrize("constants", [[], ["HASTY"]], ids=["on a command", "as it starts"])
def test_a_game_writes_no_file(cellar, tmp_path, monkeypatch, constants):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note").write_text("mine")  # the emulator would name a transcript by the command
    with Game(cellar(*constants)) as game:
        for _ in range(2):
            assert "Save failed." in game.step("keep").narration
            assert "Restore failed." in game.step("fetch").narration
            game.step("note"), game.step("tape"), game.step(f"tape {tmp_path}")
            assert "Attic" in game.step("up").narration
            game.reset()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("note", "mine")]
