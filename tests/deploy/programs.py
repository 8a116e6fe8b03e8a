"""Runs the programs that the deployment tests need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BASE_PYTHON = Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}")


def linter(name):
    """The path of a program that .ci/run installs."""
    folders = [ROOT / ".venv/linters/bin", os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return found or pytest.skip(f"needs the program '{name}'")


def outside_the_checkout(*programs):
    """The environment's variables, with no way to import the checkout or to run its programs."""
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    return env | {"PATH": os.pathsep.join([*map(str, programs), os.defpath])}


def run(command, folder, env=None, *, typed="", code=0):
    """Runs a list of arguments, or a line for the shell, and checks how it ended."""
    arguments = ["/bin/sh", "-ec", command] if isinstance(command, str) else [*map(str, command)]
    done = subprocess.run(
        arguments, cwd=folder, env=env, input=typed, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
    return done


def megabytes(folder):
    return int(run(["du", "-sk", folder], folder).stdout.split()[0]) * 1024 / 1e6
