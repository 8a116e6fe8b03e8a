"""`assistant data`, from the command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from assistant._cli.main import main

RASA_PYTHON = os.environ.get("RASA_PYTHON")
BOT = {
    "domain.yml": """
        intents: [hi, ask, bye]
        slots: {known: {type: bool, mappings: []}}
        responses: {utter_a: [text: A], utter_b: [text: B]}
    """,
    "data/nlu.md": "".join(
        f"## intent:{name}\n" + "".join(f"- {name} {number}\n" for number in range(10))
        for name in ("hi", "ask", "bye")
    ),
    "data/stories.md": "## one\n* hi\n- utter_a\n* ask\n- utter_a\n",
}


@pytest.fixture
def run(write, capsys, caplog):
    """Runs a command on BOT with these files added. Returns its status and all that it said."""

    def run_command(command, files=None):
        write(BOT | (files or {}))
        caplog.clear()
        status = main(command.split())
        return status, "\n".join([*caplog.messages, *capsys.readouterr()]).strip()

    return run_command


def test_validate_trains_nothing_and_imports_no_training_library(write):
    write(BOT)
    command = [sys.executable, "-X", "importtime", "-m", "assistant", "data", "validate"]
    done = subprocess.run([*command, "--fail-on-warnings"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "No errors, and no warnings.\n")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "yaml" in imported
    assert not imported & {"torch", "sklearn"}
    assert not Path("models").exists()


def test_validate_tells_every_error_in_one_pass(run):
    files = {
        "config.yml": "pipeline: [name: DIETClasifier]",
        "data/more.md": "## regex:zip\n- (0",
        "data/stories.md": "## one\n* hi\n- utter_c",
    }
    status, said = run("data validate", files)
    places = [line.partition(": ")[0] for line in said.splitlines()]
    assert status == 1
    assert places[-3:] == ["config.yml:1", "data/more.md:2", "data/stories.md:3"]


def test_validate_stories_leaves_out_the_nlu_data(run):
    assert run("data validate stories", {"data/more.md": "## regex:zip\n- (0"})[0] == 0


@pytest.mark.parametrize("command", ["data validate", "train"])
def test_8029_a_rule_and_a_story_answer_differently(run, command):
    rules = "rules:\n- rule: always\n  steps:\n  - intent: ask\n  - action: utter_b"
    status, said = run(command, {"data/rules.yml": rules})
    assert status == 1
    assert "data/stories.md:5: story 'one' runs 'utter_a'" in said
    assert "rule 'always' (data/rules.yml:5) runs 'utter_b'" in said
    assert "Training on" not in said
    assert not Path("models").exists()


def test_10231_validate_warns_that_one_answer_fills_two_slots(run):
    domain = """
        intents: [hi, ask, bye]
        slots:
          first: {type: text, mappings: [type: from_text]}
          last: {type: text, mappings: [type: from_text]}
        forms: {signup: {required_slots: [first, last]}}
        responses: {utter_a: [text: A], utter_ask_first: [text: F], utter_ask_last: [text: L]}
    """
    status, said = run("data validate", {"domain.yml": domain})
    assert status == 0
    assert "domain.yml:3: one answer fills both of 'first', 'last' in form 'signup'" in said
    assert said.endswith("No errors, and 1 warning.")
    assert run("data validate --fail-on-warnings", {"domain.yml": domain})[0] == 1


@pytest.mark.parametrize(
    ("story", "flags", "rival"),
    [
        ("* hi\n- utter_a\n* ask\n- utter_b", "", "(data/two.md:5) runs 'utter_b'"),
        ("* bye OR hi\n- utter_a\n* ask\n- utter_b", "", "(data/two.md:5) runs 'utter_b'"),
        ("* hi\n- utter_a\n* ask\n* bye", "", "(data/two.md:5) waits for the user"),
        ('* hi\n- utter_a\n- slot{"known": true}\n* ask\n- utter_b', "", None),
        ("* bye\n- utter_a\n* ask\n- utter_b", "", None),
        ("* bye\n- utter_a\n* ask\n- utter_b", "--max-history 2", None),
        ("* bye\n- utter_a\n* ask\n- utter_b", "--max-history 1", "(data/two.md:5) runs"),
        ("* hi\n- utter_a\n* ask\n- utter_b", "--max-history 99", "(data/two.md:5) runs"),
    ],
)
def test_stories_that_contradict_each_other(run, story, flags, rival):
    files = {"data/two.md": f"## two\n{story}"}
    status, said = run(f"data validate stories --fail-on-warnings {flags}", files)
    assert status == (1 if rival else 0)
    if rival:
        assert said.startswith("data/stories.md:5: story 'one' runs 'utter_a' here, but")
        assert f"story 'two' {rival}" in said
        assert said.endswith("1 warning.")


def test_checkpoints_that_loop_are_compared_in_finite_time(run):
    stories = "".join(
        f"## start\n* {first}\n- utter_a\n> {first}\n"
        f"## again\n> {first}\n* ask\n- utter_a\n> {first}\n"
        f"## end\n> {first}\n* restart\n- {last}\n"
        for first, last in (("hi", "utter_a"), ("bye", "utter_b"))
    )
    files = {"data/stories.md": stories}
    assert run("data validate --fail-on-warnings", files)[0] == 0
    assert run("data validate --fail-on-warnings --max-history 4", files)[0] == 1


def test_split_keeps_markdown_and_repeats_itself(run, load):
    assert run("data split nlu")[0] == 0
    paths = [Path("train_test_split", name) for name in ("training_data.md", "test_data.md")]
    training, test = ({e.text for e in load({}, nlu=[path]).nlu.examples} for path in paths)
    assert (len(training), len(test), len(training | test)) == (24, 6, 30)
    first = paths[1].read_text()
    run("data split nlu")
    assert paths[1].read_text() == first
    run("data split nlu --random-seed 1")
    assert paths[1].read_text() != first


def test_split_of_yaml_with_answers(run, load):
    faq = "nlu: [{intent: faq/a, examples: [w, x, y, z]}]\nresponses: {utter_faq/a: [text: A]}"
    run("data split nlu -u faq.yml --training-fraction 0.5 --out parts", {"faq.yml": faq})
    for name in ("training_data.yml", "test_data.yml"):
        assert len(load({}, nlu=[Path("parts", name)]).nlu.examples) == 2
    assert "utter_faq/a" in load({}, nlu=[Path("parts/nlg_training_data.yml")]).domain.responses


def test_convert_says_what_it_could_not_convert(run):
    files = {"data/more.md": "## two\n* bye\n- utter_b\n- restart", "actions.py": ""}
    status, said = run("data convert --out new", files)
    assert status == 0
    assert "Wrote new/data/nlu.yml" in said
    assert "data/more.md:4: " in said.partition("to finish by hand:")[2]
    assert Path("new/actions.py").exists()
    assert run("data validate --data new/data -d new/domain.yml --fail-on-warnings")[0] == 0


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("data validate --max-history 0", "Give 1 or more"),
        ("data validate --data dat", "dat: cannot find this training data. Did you mean 'data'?"),
        ("data split nlu --training-fraction 80", "Give one between 0 and 1"),
        ("data split nlu -u data/stories.md", "there are no NLU examples here"),
        ("data split nlu --out data", "would change the data in data"),
        ("data split nlu --out domain.yml", "Cannot write domain.yml"),
        ("data convert --out data", "data already exists"),
        ("data convert nlu -f yaml --data data --out new", "assistant data convert --out"),
        ("data convert core --data=data --out=new", "takes no 'core'"),
    ],
)
def test_a_refused_command_says_why_and_writes_nothing(run, command, expected):
    status, said = run(command)
    assert status == 1
    assert expected in said
    assert {str(path) for path in Path().rglob("*")} == {"data", *BOT}


@pytest.mark.rasa
def test_rasa_accepts_a_converted_1x_project(shared, tmp_path, monkeypatch):
    new = tmp_path / "new"
    monkeypatch.chdir(shared / "bots" / "masterclass-6")
    assert main(["data", "convert", "--out", str(new)]) == 0
    (new / "quick.yml").write_text(
        "recipe: default.v1\nassistant_id: quick\nlanguage: en\n"
        "pipeline: [name: KeywordIntentClassifier]\n"
        "policies: [name: MemoizationPolicy, name: RulePolicy]\n"
    )
    environment = os.environ | {"RASA_TELEMETRY_ENABLED": "false"}
    for command in (["data", "validate"], ["train", "-c", "quick.yml"]):
        rasa = [RASA_PYTHON, "-m", "rasa", *command]
        done = subprocess.run(rasa, cwd=new, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    [model] = (new / "models").iterdir()
    assert not model.name.startswith(("nlu-", "core-"))
