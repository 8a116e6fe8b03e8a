"""The benchmarks use private names, so a rename can break them unnoticed."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("module", ["", ".duckling_corpus", ".first_chat", ".refit"])
def test_each_command_starts(module):
    command = [sys.executable, "-m", f"benchmarks{module}", "--help"]
    assert "usage:" in subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
