"""Takes the steps of docs/deployment.md as they are written, and then those of the workflow."""

import os
import re
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yaml

from tests.deploy.compose import Compose
from tests.deploy.images import torch_index
from tests.deploy.programs import BASE_PYTHON, ROOT, megabytes, outside_the_checkout, run
from tests.processes import http

pytestmark = pytest.mark.slow

PAGE = ROOT / "docs/deployment.md"
QUESTION = "how frequently must I water my orchid?"
ADVICE = "Water your orchid once a week, and let it drain well."
CARD = "4111 1111 1111 1111"


class Reader:
    """Does what the page's blocks say, a section at a time."""

    def __init__(self, folder, work, start, opened):
        self.folder, self._work, self._start, self._opened = folder, work, start, opened
        self.sections = re.split(r"^## ", PAGE.read_text(), flags=re.MULTILINE)[1:]
        self.compose = self.server = None
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self._env = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}

    def follow(self, title):
        """Returns what the next section's commands print."""
        section, printed = self.sections.pop(0), []
        assert title in section.splitlines()[0]
        for kind, text in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
            if kind == "sh":
                printed += map(self._type, text.splitlines())
            else:
                printed.append({"yaml": self._add, "html": self._embed}[kind](text))
        return "".join(printed)

    def _add(self, text):
        path = self.folder / text.splitlines()[0].removeprefix("# ")
        if path.exists():
            content = yaml.safe_load(path.read_text())
            for key, value in yaml.safe_load(text).items():
                content[key] = content[key] + value if isinstance(value, list) else value
            text = yaml.safe_dump(content)
        path.write_text(text)
        return ""

    def _embed(self, text):
        status, script, _ = http(self.server.url + re.search(r'"https://[^/]+(.*?)"', text)[1])
        assert status == 200
        return script

    def _type(self, line):
        if line.startswith("cd "):
            self.folder /= line.removeprefix("cd ")
            return ""
        if line.startswith("docker compose "):
            return self._docker(*line.removeprefix("docker compose ").split(" > "))
        if self.compose:
            line = line.replace("5005", str(self.compose.port))
        if "assistant run" in line:
            self.server = self._start(line.split(), self.folder, outside_the_checkout())
            self.server.url = f"http://127.0.0.1:{self.compose.port}"
            self.server.wait_for(lambda: " running on " in self.server.log)
            return ""
        on_server = " python3 " in line
        env = outside_the_checkout(BASE_PYTHON.parent) if on_server else self._env
        return run(line, self.folder, env).stdout

    def _docker(self, words, output=None):
        if self.compose is None:
            compose = Compose(self.folder, self._work, self._start)
            self.compose = self._opened.enter_context(closing(compose))
        printed = self.compose.call(
            *run(f"printf '%s\\n' {words}", self.folder).stdout.splitlines()
        )
        self.server = self.compose.server
        if output:
            (self.folder / output).write_text(printed)
        return printed


@pytest.fixture
def reader(tmp_path, start):
    work = tmp_path / "docker"
    work.mkdir()
    with ExitStack() as opened:
        opened.callback(run, ["rm", "-rf", work, tmp_path / "serving"], tmp_path)  # gigabytes
        yield Reader(tmp_path, work, start, opened)


def files_holding(secret, folder):
    return [p for p in folder.rglob("*") if p.is_file() and secret.encode() in p.read_bytes()]


def run_workflow(folder, checkout, python):
    """Runs the workflow's commands on what git would commit."""
    run("git init -q && git add .", folder)
    run(["git", "checkout-index", "--all", f"--prefix={checkout}/"], folder)
    workflow = yaml.safe_load((checkout / ".github/workflows/assistant.yml").read_text())
    env = outside_the_checkout(python) | workflow["env"] | torch_index(checkout.parent)
    steps = [step for step in workflow["jobs"]["test"]["steps"] if "run" in step]
    return {step["name"]: run(step["run"], checkout, env).stdout for step in steps}


def test_from_init_to_live(reader, tmp_path):
    for title in ("Start a bot", "web chat", "ask for a person", "deployment files"):
        reader.follow(title)

    printed = reader.follow("Start it")
    assert "I'm passing you to a person" in printed
    token = re.search(r"ASSISTANT_AUTH_TOKEN=(\w+)", printed)[1]

    def waiting():
        url = f"{reader.server.url}/conversations?status=waiting"
        assert http(url)[0] == 401
        answer = http(url, headers={"Authorization": f"Bearer {token}"})[1]
        return [conversation["sender_id"] for conversation in answer["conversations"]]

    assert waiting() == ["ann"]
    for page in ("/chat", f"/inbox?token={token}"):
        assert http(reader.server.url + page)[0] == 200
    assert reader.server.say(QUESTION, "bob") == [ADVICE]
    reader.server.say(f"{QUESTION} my card is {CARD}", "bob")
    reader.server.say("what is rust fungus?", "cy")
    image = reader.compose.image
    assert image.settings["USER"] == "10001"
    assert megabytes(image.path("/opt/serving")) <= 300
    assert not files_holding(token, image.path("/app"))
    assert not image.path("credentials.yml").exists()

    assert "Plant care" in reader.follow("on your site")

    with (reader.folder / "data/nlu.md").open("a") as examples:
        examples.write("\n## intent:thanks\n- what is rust fungus?\n")
    printed = reader.follow("Release a change")
    assert re.search(r"Stored conversations.*rust fungus", printed, re.DOTALL), printed
    exported = (reader.folder / "conversations.yml").read_text()
    assert "my card is" in exported
    assert CARD not in exported
    reader.compose.call("up", "--wait")
    assert waiting() == ["ann"]
    reader.compose.call("down")

    reader.follow("Without Docker")
    assert reader.server.say(QUESTION) == [ADVICE]
    reader.follow("How this page is tested")
    assert not reader.sections

    # The first stage's Python stands in for GitHub's, which saves a second install.
    python = reader.compose.builder.stages["train"].path("/usr/local/bin")
    printed = run_workflow(reader.folder, tmp_path / "checkout", python)
    assert re.search(r"Conversations: (\d+) of \1 passed", printed["Test"])
    assert not files_holding(token, tmp_path / "checkout")
    assert not [*(tmp_path / "checkout").glob(".assistant/*")]
