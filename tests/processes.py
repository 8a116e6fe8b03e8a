"""Real processes and sockets, as the tests use them."""

import json
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request

ASSISTANT = [sys.executable, "-m", "assistant"]


def cli(folder, *arguments, typed="", env=None, code=0):
    """Runs the `assistant` command to its end, and checks how it ended."""
    command = [*ASSISTANT, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=env, input=typed, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def children_of(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [*map(int, listed.stdout.split())]


def metrics_of(server):
    """Each sample's value, by its name and its labels' values."""
    from prometheus_client.parser import text_string_to_metric_families

    families = text_string_to_metric_families(http(f"{server.url}/metrics")[1])
    return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


def http(url, body=None, *, method=None, headers=None):
    """The status, the body (decoded if it is JSON) and the headers of the answer."""
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} | (headers or {})
    request = urllib.request.Request(url, data, headers, method=method)
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, None, 120
        )
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        content = reply.read().decode()
    is_json = reply.headers.get_content_type() == "application/json"
    return reply.status, json.loads(content) if is_json else content, reply.headers


def eventually(find, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


class Process:
    """A child process whose output goes to a file."""

    def __init__(self, command, folder, log, env=None):
        self.url = None
        self._log = log
        with log.open("w") as out:
            self.popen = subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out)

    @property
    def log(self):
        return self._log.read_text()

    def wait_for(self, find, seconds=120):
        def find_while_alive():
            found = find()
            assert found or self.popen.poll() is None, self.log
            return found

        return eventually(find_while_alive, seconds)

    def say(self, message, sender="ann"):
        """The texts with which the REST webhook answers."""
        body = {"sender": sender, "message": message}
        status, replies, _ = http(f"{self.url}/webhooks/rest/webhook", body)
        assert status == 200, replies
        return [reply["text"] for reply in replies if "text" in reply]

    def stop(self):
        self.popen.terminate()
        try:
            self.popen.wait(30)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()
