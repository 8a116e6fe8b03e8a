"""Trains in a subprocess, so that the chat stays quick, and follows its progress."""

import asyncio
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._model.archive import SUFFIX
from assistant._training.preparation import ProjectPaths

ARCHIVE = Path("models", f"inspector{SUFFIX}")  # one name, or every edit would leave another

_STAGE = re.compile(r"^  ([^:(\n]+).* \([\d.]+ s\)\r?$", re.MULTILINE)  # as `Progress` writes it
_STOP = signal.SIGTERM if sys.platform == "win32" else signal.SIGINT  # it then tidies up


def training_command(files: ProjectPaths) -> list[str]:
    command = [sys.executable, "-m", "assistant", "train", "--skip-validation"]
    command += ["--fixed-model-name", ARCHIVE.name]
    for flag, path in (("--config", files.config), ("--domain", files.domain)):
        command += [f"{flag}={path}"] if path else []
    return [*command, "--data", *map(str, files.nlu)]


class Training:
    def __init__(self, files: ProjectPaths) -> None:
        self.is_interrupted = False
        self._command = training_command(files)
        self._began = time.monotonic()
        self._output = b""
        self._process: asyncio.subprocess.Process | None = None

    async def run(self) -> str:
        """Returns the output, or raises it if training fails."""
        self._process = process = await asyncio.create_subprocess_exec(
            *self._command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
        )
        assert process.stdout
        try:
            while chunk := await process.stdout.read(2**16):
                self._output += chunk
            await process.wait()
        finally:
            self.interrupt()
        if process.returncode:
            raise AssistantError(self._text.strip() or "Training was killed.")
        return self._text.strip()

    def interrupt(self) -> None:
        if self._process and self._process.returncode is None and not self.is_interrupted:
            self.is_interrupted = True
            with suppress(ProcessLookupError):
                self._process.send_signal(_STOP)

    def progress(self) -> Json:
        done = [stage.strip() for stage in _STAGE.findall(self._text)]
        return {"seconds": int(time.monotonic() - self._began), "done": done}

    @property
    def _text(self) -> str:
        return self._output.decode(errors="replace")
