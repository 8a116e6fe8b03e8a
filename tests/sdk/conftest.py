import asyncio
import re
import subprocess
import sys
import textwrap
import time

import pytest

from assistant.sdk._executor import ActionExecutor

SERVE = """
import logging, pathlib, sys
from assistant.sdk._executor import ActionExecutor
from assistant.sdk._server import serve_actions

logging.basicConfig(level="INFO")
executor = ActionExecutor.load("actions", pathlib.Path.cwd())
serve_actions(executor, host="127.0.0.1", port=0, cors=sys.argv[1:])
"""


@pytest.fixture
def project(tmp_path_factory):
    """Writes files, or just the text of actions.py, to a new folder."""

    def write(files):
        folder = tmp_path_factory.mktemp("project")
        for name, text in ({"actions.py": files} if isinstance(files, str) else files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return folder

    return write


@pytest.fixture
def load(project):
    return lambda files, module="actions": ActionExecutor.load(module, project(files))


@pytest.fixture
def run():
    def run_action(executor, name, domain=None, **tracker):
        request = {"next_action": name, "tracker": tracker, "domain": domain}
        return asyncio.run(asyncio.wait_for(executor.run(request), 60))

    return run_action


class Process:
    """A child process whose output goes to a file."""

    def __init__(self, command, folder, log, env=None):
        self._log = log
        with log.open("w") as out:
            self.popen = subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out)

    @property
    def log(self):
        return self._log.read_text()

    def wait_for(self, find, seconds=120):
        deadline = time.monotonic() + seconds
        while not (found := find()):
            assert self.popen.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return found


@pytest.fixture
def start(tmp_path):
    started = []

    def start_process(command, folder, env=None):
        started.append(Process(command, folder, tmp_path / f"{len(started)}.log", env))
        return started[-1]

    yield start_process
    for process in started:
        process.popen.terminate()
        try:
            process.popen.wait(30)
        except subprocess.TimeoutExpired:
            process.popen.kill()


@pytest.fixture
def action_server(start):
    def start_server(folder, *origins):
        server = start([sys.executable, "-c", SERVE, *origins], folder)
        server.url = server.wait_for(lambda: re.search(r" on (http://\S+)\n", server.log))[1]
        return server

    return start_server
