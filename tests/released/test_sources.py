"""Retrieval models, and the files of games, that a release wrote still open and go on."""

import io
import shutil

import pytest

from assistant.sources.games import Game
from tests.released.probing import RELEASES, ROUTE, STORY, choices, rankings, read, write_story


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def old(request):
    return request.param / "sources"


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return write_story(tmp_path_factory.mktemp("story"))


def test_a_retrieval_model_ranks_as_before(old):
    assert rankings(old / "retrieval.tar.gz") == read(old / "recorded.json")["rankings"]


@pytest.mark.parametrize("name", ["drrn-bag", "tdqn-gru"])
def test_a_checkpoint_plays_as_before_and_its_training_resumes(old, story, name, command, tmp_path):
    recorded, agent = read(old / "recorded.json")[name], name.partition("-")[0]
    checkpoint = shutil.copy(old / f"{name}.tar.gz", tmp_path / "m.tar.gz")
    assert choices(checkpoint, story) == recorded["choices"]
    flags = ["--agent", agent, "--model-file", checkpoint, "--resume", "--steps", 8]
    shown = command(tmp_path, "games", "train", story, *flags)
    assert f"after {recorded['steps'] + 8:,} steps" in shown
    assert (tmp_path / "m-curve.csv").read_text().startswith(recorded["curve"])


def test_a_saved_game_is_restored_and_won(old, story, command, tmp_path, monkeypatch):
    shutil.copy(old / "game.save", tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"/restore game.save\n{ROUTE[-1]}\n"))
    assert "Score: 1 of 1." in command(tmp_path, "games", "play", story)


def test_a_result_replays_and_a_new_one_has_its_fields(old, story, command):
    result = read(old / "result.json")
    with Game(story, seed=result["seed"]) as game:
        end = [game.step(step) for step in result["commands"]][-1]
    assert end.score == result["score"] == 1
    command(story.parent, "games", "run", STORY, "--agent", result["agent"], "--outfile", "r.json")
    new = read(story.with_name("r.json"))
    assert {key: new[key] for key in result} == result | {"seconds": new["seconds"]}
