import json
import os
import re
import subprocess
import sys
from pathlib import Path

import joblib
import pytest

import assistant
from assistant import sources
from assistant._cli.main import main
from assistant.sources._formats import read_chats, read_episodes
from tests.bots import bot_files
from tests.processes import cli

FILES = {
    "a.txt": "text:one\tlabels:The red fox\ntext:two\tlabels:two|blue\tepisode_done:True\n",
    "b.txt": "text:three red\tlabels:red\n",
}
RULES = "rules:\n- {rule: hi, steps: [{intent: greet}, {action: utter_hi}]}\n"


def test_weights_are_sampled_in_their_ratio(project, command):
    flags = ["-t", "fromfile:path=b.txt,fromfile:fromfile-datapath=./b.txt", "-n", 5500]
    shown = command(project(FILES), "sources", "dd", *flags, "--multitask_weights", "1,10")
    assert shown.count("NEW EPISODE") == 5500
    assert shown.count("EPISODE: fromfile:path") == pytest.approx(500, abs=65)


def test_metrics_by_task_and_overall(project, command):
    folder = project(FILES)
    flags = ["-t", "a.txt,b.txt", "-m", "repeat_query", "-rf", "r.json", "--world-logs", "log"]
    command(folder, "sources", "eval_model", *flags)
    report = json.loads((folder / "r.json").read_text())["report"]
    assert (report["exs"], report["a.txt/accuracy"], report["accuracy"]) == (3, 0.5, 0.25)
    assert (report["b.txt/precision"], report["b.txt/f1"]) == (0.5, pytest.approx(2 / 3))
    assert [len(chat.dialog) for chat in read_chats(folder / "log.jsonl")] == [2, 1]
    assert "model: The red fox" in command(
        folder, "sources", "dm", "-t", "a.txt", "-m", "repeat_label"
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-t", "persona"], "Did you mean 'personas'?"),
        (["-t", "fromfile:pth=a.txt"], "no option 'pth'. Did you mean 'path'?"),
        (["-t", "fromfile"], "needs a file"),
        (["-t", "c.txt"], "c.txt: cannot read"),
        (["-t", "C.TXT"], "C.TXT: cannot read"),
        (["-t", "game:seed=x"], "'seed' is 'x'"),
        (["-t", "a.txt", "-dt", "dev"], "--datatype is 'dev'"),
        (["-t", "a.txt", "-mtw", "1,x"], "--multitask-weights is '1,x'"),
    ],
)
def test_mistakes_are_told(project, command, flags, cause):
    assert cause in command(project(FILES), "sources", "display-data", *flags, code=1)


@pytest.mark.parametrize("flags", [["em", "--world-logs"], ["sc", "--outfile"]])
def test_a_log_does_not_replace_its_task(project, command, flags):
    folder, rest = project(FILES), ["-t", "a.txt", "-m", "repeat_query", "--save-format", "parlai"]
    assert "reads that file" in command(folder, "sources", *flags, "a", *rest, code=1)
    assert (folder / "a.txt").read_text() == FILES["a.txt"]


def test_the_manuals_own_agent_and_task(project, command):
    manual = (Path(__file__).parents[2] / "docs/sources.md").read_text()
    code = re.search(r"```python\n(# private_sources.*?)```", manual, re.DOTALL)[1]
    folder = project({"private_sources/tea.py": code})
    shown = command(folder, "sources", "em", "-t", "tea_orders:max-cups=3", "-m", "waiter")
    assert re.search(r"exs +3\naccuracy +1\.0", shown)
    assert sources.load_agent("waiter").batch_respond(["2 cups", "1 cups"]) == [
        "2, then.",
        "1, then.",
    ]


def test_an_edit_to_a_private_file_is_seen_and_its_error_has_a_line(project, command):
    code = "from assistant.sources import Agent\nclass MineAgent(Agent): pass\n"
    folder, flags = project({"private_sources/mine.py": code}), ["sources", "dm", "-t", "personas"]
    assert "Did you mean 'mine'?" in command(folder, *flags, "-m", "mime", code=1)
    (folder / "private_sources/mine.py").write_text(f"{code}import json\njson.loads('')\n")
    assert "mine.py:4: JSONDecodeError" in command(folder, *flags, "-m", "mine", code=1)


def test_a_worker_loads_its_agents_once(project, monkeypatch):
    code = """
from pathlib import Path
from assistant.sources import Agent
class CountedAgent(Agent):
    def __init__(self):
        with Path("loads").open("a") as file: file.write("x")
    def act(self): return {"text": "hi"}
"""
    monkeypatch.chdir(project({"private_sources/counted.py": code}))
    with joblib.parallel_config(backend="threading", n_jobs=2):
        assert len([*sources.self_chat(200, model="counted")]) == 200
    assert len(Path("loads").read_text()) <= 4  # two agents on each of two workers


def test_an_entry_point_adds_an_agent(project):
    folder = project(
        {
            "plug.py": "from assistant.sources import Agent\nclass A(Agent):\n"
            "    def act(self): return {'text': 'plugged in'}\n",
            "plug-1.dist-info/METADATA": "Name: plug\nVersion: 1\n",
            "plug-1.dist-info/entry_points.txt": "[assistant.agents]\nplug = plug:A\n",
        }
    )
    assert "Bot: plugged in" in cli(folder, "sources", "i", "-m", "plug", typed="hi").stdout


@pytest.fixture(scope="module")
def retrieval(tmp_path_factory):
    path = tmp_path_factory.mktemp("retrieval") / "retrieval.tar.gz"
    assert main(["sources", "train-model", "-t", "personas", "-mf", str(path)]) == 0
    return path


def test_a_retrieval_model_learns_to_keep_its_persona(retrieval, tmp_path, command):
    command(tmp_path, "sources", "em", "-t", "personas", "-mf", retrieval, "-rf", "r.json")
    assert (
        json.loads((tmp_path / "r.json").read_text())["report"]["hits@1"] > 0.46
    )  # twice what topics give


def test_self_chat_with_personas_openers_and_a_partner(retrieval, project, command):
    folder = project({"openers.txt": "Any pets?\n", "partner.json": '{"model": "repeat_query"}'})
    flags = ["sources", "self_chat", "-mf", retrieval, "-t", "personas", "--num-self-chats", 2]
    command(folder, *flags, "--outfile", "a.json", "--seed-messages-from-file", "openers.txt")
    chat = read_chats(folder / "a.jsonl")[0]
    assert [len(messages) for messages in chat.dialog] == [2] * 5
    assert chat.dialog[0][0] == {"id": "Retrieval_1", "text": "Any pets?", "episode_done": False}
    assert all("your persona:" in message["text"] for message in chat.context)
    about = json.loads((folder / "a.metadata").read_text())
    assert about.keys() == {"date", "opt", "self_chat", "speakers", "version"}
    assert about["speakers"] == ["Retrieval_1", "Retrieval_2"]

    flags += ["--partner-opt-file", "partner.json", "--include-personas", "false"]
    flags += ["--include-initial-utterances", "--selfchat-max-turns", 3]
    command(folder, *flags, "--outfile", "b", "--save-format", "parlai")
    first, second = read_episodes(folder / "b.txt")[0]
    assert first["text"].endswith("?")
    assert second["labels"] == [second["text"]]


def test_a_bot_behind_a_webhook_and_what_it_stored(project, serve, command):
    folder = project(bot_files(RULES))
    assistant.train(folder)
    with sources.load_agent(model_file=serve(folder).url) as remote:
        assert remote.respond("/greet") == "hi"
    for task in ("conversations", "stories"):
        assert "/greet\n  labels: hi\n" in command(folder, "sources", "dd", "-t", task)


def test_the_shell_completes_commands_and_flags(tmp_path):
    script = cli(tmp_path, "completion", "bash").stdout
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for line, completed in [("sou", "sources"), ("sources self-chat --fail-", "--fail-on-faults")]:
        typing = f'COMP_LINE="assistant {line}"; COMP_POINT=${{#COMP_LINE}}; COMP_TYPE=9'
        program = f'{script}\n{typing}; _python_argcomplete assistant; echo "${{COMPREPLY[@]}}"'
        done = subprocess.run(["bash", "-c", program], env=env, capture_output=True, text=True)
        assert done.stdout.split() == [completed]
