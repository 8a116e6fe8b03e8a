"""Runs this framework and Rasa in the same way: as commands, and over HTTP."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

_ENVIRONMENT = {
    "ASSISTANT_CACHE_DIR": "off",
    "RASA_DUCKLING_HTTP_URL": "off",
    "RASA_TELEMETRY_ENABLED": "false",
}


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]", port: int) -> None:
        self._began = time.perf_counter()
        self._process = process
        self._port = port

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        """On a new connection. By hand, since the load generator shares the cores."""
        content = json.dumps(body).encode()
        head = (
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        try:
            writer.write(head.encode() + content)
            answer = await reader.read()
        finally:
            writer.close()
        if not answer.startswith(b"HTTP/1.1 200"):
            raise ConnectionError(answer.decode(errors="replace"))
        return json.loads(answer.partition(b"\r\n\r\n")[2])

    async def say(self, sender: str, message: str) -> Any:
        return await self.post("/webhooks/rest/webhook", {"sender": sender, "message": message})

    async def first_answer(self, path: str, body: dict[str, str]) -> float:
        """The seconds from the process's start until it answers with something."""
        while self._process.poll() is None:
            try:
                if await self.post(path, body) != []:
                    return time.perf_counter() - self._began
            except ConnectionError:
                pass
            await asyncio.sleep(0.02)
        raise SystemExit("The server ended; benchmark.log in the work folder says why.")

    async def timed(self, sender: str, message: str) -> float:
        """A turn's milliseconds."""
        began = time.perf_counter()
        await self.say(sender, message)
        return 1000 * (time.perf_counter() - began)

    def pids(self) -> list[int]:
        """The process's, and those of all its descendants. Linux only."""
        found = [self._process.pid]
        for pid in found:
            for file in Path(f"/proc/{pid}").glob("task/*/children"):
                with suppress(OSError):  # the thread has ended
                    found += map(int, file.read_text().split())
        return found

    def megabytes(self) -> float:
        """The proportional set size of all its processes."""
        files = (Path(f"/proc/{pid}/smaps_rollup") for pid in self.pids())
        lines = (line for file in files for line in file.read_text().splitlines())
        return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


@dataclass(frozen=True)
class Framework:
    name: str
    python: str = sys.executable

    def run(self, folder: Path, *arguments: object, **environment: str) -> Cost:
        began = time.perf_counter()
        process = self._start(folder, arguments, environment)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{self.name} failed; see {folder / 'benchmark.log'}.")
        return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)

    @contextmanager
    def serving(
        self, folder: Path, *flags: str, command: tuple[str, ...] = ("run", "-i", "127.0.0.1")
    ) -> Iterator[Server]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        process = self._start(folder, (*command, "-p", port, *flags), {})
        try:
            yield Server(process, port)
        finally:
            process.terminate()
            process.wait()

    def _start(
        self, folder: Path, arguments: tuple[object, ...], environment: dict[str, str]
    ) -> "subprocess.Popen[bytes]":
        command = [self.python, "-m", self.name, *map(str, arguments)]
        env = os.environ | _ENVIRONMENT | environment
        with (folder / "benchmark.log").open("a") as log:
            return subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)


OURS = Framework("assistant")
