"""Times `make chat` from a fresh clone to its prompt, beside an earlier commit's Makefile.

It needs nothing installed: `python3 -m benchmarks.first_chat`.
"""

import argparse
import os
import pty
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
FULL_INSTALL = "3fd5f21"  # its `make chat` installs the whole development kit
PROMPT = b"You: "
CACHES = ("PIP_CACHE_DIR", "HF_HOME", "XDG_CACHE_HOME", "ASSISTANT_CACHE_DIR")


def seconds_to_prompt(clone: Path, caches: Path) -> float:
    env = os.environ | {name: str(caches / name) for name in CACHES} | {"MEDICARE_API_URL": "off"}
    env.pop("PYTHONPATH", None)
    ours, theirs = pty.openpty()  # the shell prompts only on a terminal
    started, shown = time.perf_counter(), b""
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["make", "chat"], cwd=clone, env=env, **streams) as make:
        os.close(theirs)
        with os.fdopen(ours, "r+b", buffering=0) as terminal:
            with suppress(OSError):  # how Linux says that the other end has closed
                while PROMPT not in shown and (more := terminal.read(4096)):
                    shown += more
            seconds = time.perf_counter() - started
            if PROMPT not in shown:
                raise SystemExit(f"{shown.decode(errors='replace')}\nNo prompt was reached.")
            terminal.write(b"/stop\n")
            make.wait()
    return seconds


def measure(revision: str) -> float:
    """Runs that revision's Makefile on the code of HEAD, with empty caches."""
    with tempfile.TemporaryDirectory(prefix="first-chat-") as work:
        clone = Path(work, "clone")
        subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
        subprocess.run(["git", "restore", "--source", revision, "Makefile"], cwd=clone, check=True)
        seconds = seconds_to_prompt(clone, Path(work))
        size = subprocess.check_output(["du", "-sk", clone / ".venv"], text=True).split()[0]
    gigabytes = int(size) * 1024 / 1e9
    print(f"Makefile of {revision}: {seconds:.0f} s to the prompt, {gigabytes:.1f} GB", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        "python3 -m benchmarks.first_chat", description="Use an idle machine."
    )
    parser.add_argument(
        "--against", default=FULL_INSTALL, metavar="COMMIT", help="default: %(default)s"
    )
    against = parser.parse_args().against
    now = measure("HEAD")  # first, so that a mirror which warms up favours the other
    print(f"Ratio: {now / measure(against):.2f}")


if __name__ == "__main__":
    main()
