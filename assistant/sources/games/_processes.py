"""Starts the processes that run the emulator, since it can crash or hang."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from assistant._threads import use_one_blas_thread


@contextmanager
def child_process(module: str, *fds: int) -> Iterator[tuple[Connection, subprocess.Popen[bytes]]]:
    """Runs a module with a connection to it, and kills it on leaving. `fds` are its arguments."""
    use_one_blas_thread(env := dict(os.environ))
    # The working folder comes last, so that a file in it shadows no module.
    env["PYTHONPATH"] = os.pathsep.join([*sys.path, os.curdir])
    ours, theirs = Pipe()
    fds, null = (*fds, theirs.fileno()), subprocess.DEVNULL  # the emulator reads and prints itself
    command = [sys.executable, "-P", "-m", module, *map(str, fds)]
    with ours, tempfile.TemporaryDirectory() as env["TMPDIR"]:  # a killed process cleans nothing up
        with theirs:
            process = subprocess.Popen(command, stdin=null, stdout=null, env=env, pass_fds=fds)
        try:
            yield ours, process
        finally:
            process.kill()
            process.wait()


def parent_connection() -> Connection:
    """Returns the child's end of the connection."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    return Connection(int(sys.argv[-1]))
