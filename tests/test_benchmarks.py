"""The benchmarks use private names, so a rename can break them unnoticed."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("module", ["benchmarks", "benchmarks.duckling_corpus", "benchmarks.refit"])
def test_each_command_starts(module):
    command = [sys.executable, "-m", module, "--help"]
    assert "usage:" in subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
