"""Runs a server as several processes on one port, and replaces those that die."""

import logging
import os
import secrets
import select
import shutil
import signal
import socket
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from assistant._errors import AssistantError

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
_LONGEST_PAUSE = 30  # seconds before a worker that failed to start is tried again


@dataclass(frozen=True)
class Worker:
    """What a worker gets from its supervisor."""

    number: int  # from 0
    listener: socket.socket  # that all share
    private_listener: socket.socket  # on loopback, for the other workers
    peer_ports: dict[int, int]  # those of their private listeners, by their numbers
    secret: str  # by which the workers know each other
    folder: Path  # for the files that they share
    supervisor: socket.socket  # send a byte when ready, and stop when it closes


@dataclass
class _Child:
    pid: int = 0  # 0 while there is none
    link: socket.socket | None = None
    is_ready: bool = False
    start_at: float = 0
    pause: float = 0


def fork_workers(count: int, listener: socket.socket, announcement: str) -> Worker:
    """Returns in each worker. The calling process supervises them, and exits when they end."""
    if not hasattr(os, "fork"):
        raise AssistantError("--workers needs Linux or macOS. Run several servers instead.")
    return _Supervisor(count, listener, announcement).run()


class _Supervisor:
    def __init__(self, count: int, listener: socket.socket, announcement: str) -> None:
        self._children = [_Child() for _ in range(count)]
        self._listener, self._announcement = listener, announcement
        # Made here, so that what is sent to a worker that has died waits for its successor.
        self._private = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        self._secret = secrets.token_hex()
        self._folder = Path(tempfile.mkdtemp(prefix="assistant-"))
        self._signals: set[int] = set()
        self._has_started = False
        self._exit_code = 0

    def run(self) -> Worker:
        import fcntl

        fcntl.flock(os.open(self._folder, os.O_RDONLY), fcntl.LOCK_SH)  # keeps tmpfiles.d away
        self._handlers = {
            number: signal.signal(number, lambda number, _: self._signals.add(number))
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        }
        self._mask = signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
        while not (self._exit_code or self._signals - {signal.SIGHUP}):
            for number, child in enumerate(self._children):
                # The first goes ahead alone, so that a fault in the bot is reported once.
                may_start = number == 0 or self._has_started or self._children[0].is_ready
                is_due = may_start and not child.pid and child.start_at <= time.monotonic()
                if is_due and (worker := self._fork(number, child)):
                    return worker
            self._note_ready()
            self._note_ended()
            ready = [child for child in self._children if child.is_ready]
            if ready and signal.SIGHUP in self._signals:
                self._signals.remove(signal.SIGHUP)
                os.kill(ready[0].pid, signal.SIGHUP)  # it tells the others
        self._stop()
        sys.exit(self._exit_code)

    def _fork(self, number: int, child: _Child) -> Worker | None:
        child.link, theirs = socket.socketpair()
        signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)
        if pid := os.fork():
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
            theirs.close()
            child.pid = pid
            return None
        for signal_number, handler in self._handlers.items():
            signal.signal(signal_number, handler)
        self._close_links()
        ports = {n: s.getsockname()[1] for n, s in enumerate(self._private) if n != number}
        for other in ports:
            self._private[other].close()
        own = self._private[number]
        return Worker(number, self._listener, own, ports, self._secret, self._folder, theirs)

    def _note_ready(self) -> None:
        starting = {c.link: c for c in self._children if c.pid and c.link and not c.is_ready}
        for link in select.select(starting, [], [], _POLL_SECONDS)[0]:
            if link.recv(1):
                child = starting[link]
                child.is_ready, child.pause = True, 0
                logger.info("Worker %d is process %d.", self._children.index(child), child.pid)
        if not self._has_started and all(child.is_ready for child in self._children):
            self._has_started = True
            logger.info("%s", self._announcement)

    def _note_ended(self) -> None:
        for number, child in enumerate(self._children):
            pid, status = os.waitpid(child.pid, os.WNOHANG) if child.pid else (0, 0)
            if not pid:
                continue
            was_ready, child.pid, child.is_ready = child.is_ready, 0, False
            if child.link:
                child.link.close()
            if self._signals - {signal.SIGHUP}:
                continue
            others = any(other.pid for other in self._children)
            if not was_ready and not (self._has_started and others):
                self._exit_code = 1  # it has said why
                continue
            code = os.waitstatus_to_exitcode(status)
            cause = f"signal {-code}" if code < 0 else f"exit code {code}"
            logger.error("Worker %d ended with %s, and will be replaced.", number, cause)
            child.pause = 0 if was_ready else min(2 * child.pause or 1, _LONGEST_PAUSE)
            child.start_at = time.monotonic() + child.pause

    def _stop(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for listener in (self._listener, *self._private):
            listener.close()
        self._close_links()
        for child in self._children:
            if child.pid:
                os.waitpid(child.pid, 0)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _close_links(self) -> None:
        for child in self._children:
            if child.link:
                child.link.close()
