"""`init`, and then `train` and `shell` on the bot that it writes."""

import json
import os
import shutil

import pytest

from tests.processes import cli


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    parent = tmp_path_factory.mktemp("home")
    cli(parent, "init", "--init-dir", "my bot", "--no-prompt")
    return parent / "my bot"


@pytest.fixture
def copy(starter, tmp_path):
    return shutil.copytree(starter, tmp_path / "bot")


def answers(folder, *lines):
    transcript = cli(folder, "shell", typed="\n".join(lines)).stdout
    return [turn.partition("\n")[2] for turn in transcript.split("You: ")[1:]]


def test_the_starter_chats_and_a_number_presses_a_button(starter):
    greeting, question, advice = answers(starter, "good morning!", "when do I water my plant", "2")
    assert "houseplant" in greeting
    assert "Which plant is it?" in question
    assert "2. Fern" in question
    assert "Water your fern twice a week" in advice


def test_the_shell_knows_intents_restart_and_stop(starter):
    direct, _, restarted, number = answers(
        starter, '/ask_watering{"plant": "aloe"}', "/ask_watering", "/restart", "2", "/stop", "hi"
    )
    assert "Water your aloe" in direct
    assert restarted == ""
    assert "fern twice" not in number


def test_shell_nlu_prints_the_parse(starter):
    parsed = json.loads(cli(starter, "shell", "nlu", typed="is my cactus thirsty?\n").stdout)
    assert parsed["intent"]["name"] == "ask_watering"
    assert [(e["value"], e["start"], e["end"]) for e in parsed["entities"]] == [("cactus", 6, 12)]


def test_serving_imports_no_training_library(starter):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cli(starter, "shell", typed="how often should I water a fern?", env=env)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "twice a week" in done.stdout
    assert "onnxruntime" in imported
    assert not imported & {"torch", "sklearn", "scipy"}


def test_init_never_overwrites(tmp_path):
    (tmp_path / "domain.yml").write_text("mine")
    assert "domain.yml" in cli(tmp_path, "init", "--no-prompt", code=1).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("domain.yml", "mine")
    ]


def test_a_new_wording_is_served_without_learning_again(copy):
    domain = copy / "domain.yml"
    domain.write_text(domain.read_text().replace("You're welcome!", "Any time."))
    assert cli(copy, "train").stderr.count("is unchanged") == 2
    assert answers(copy, "thanks") == ["Bot: Any time.\n"]


def test_each_half_trains_alone_from_named_paths(copy):
    (copy / "data").rename(copy / "material")
    shutil.copytree(copy / "models", copy / "out")
    cli(copy, "train", "nlu", "-u", "material/nlu.md", "--out", "out", "--fixed-model-name", "n")
    flags = ["-s", "material", "-d", "domain.yml", "-c", "config.yml", "--augmentation", "0"]
    cli(copy, "train", "core", *flags, "--out", "out")
    assert '"greet"' in cli(copy, "shell", "-m", "out/n.tar.gz", typed="hello").stdout
    [core] = (copy / "out").glob("core-*.tar.gz")
    assert "happy growing" in cli(copy, "shell", "-m", core, typed="/goodbye").stdout


def test_every_error_is_told_before_any_training(copy):
    for name, old, new in [
        ("data/stories.md", "utter_help", "utter_hlep"),
        ("domain.yml", "type: text", "type: boolean"),
        ("config.yml", "policies:", "policies: [{name: TedPolicy}]"),
    ]:
        (copy / name).write_text((copy / name).read_text().replace(old, new, 1))
    told = cli(copy, "train", "--out", "new", code=1).stderr
    assert [line.partition(":")[0] for line in told.splitlines()] == [
        "config.yml",
        "data/stories.md",
        "domain.yml",
    ]
    assert "Did you mean 'utter_help'?" in told
    assert not (copy / "new").exists()


@pytest.mark.parametrize("command", ["train", "shell", "run"])
def test_an_empty_folder_gets_advice(tmp_path, command):
    told = cli(tmp_path, command, code=1).stderr
    assert "Traceback" not in told
    assert ("--data" if command == "train" else "assistant train") in told


def test_the_starter_passes_its_own_tests(copy):
    told = cli(copy, "test", "--no-plot", "--fail-on-prediction-errors").stdout
    assert "Stories: 2 of 2 passed" in told
    assert "Conversations: 2 of 2 passed" in told
