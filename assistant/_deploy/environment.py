"""Creates a virtual environment that serves models and cannot train them.

It imports only the standard library, so that it runs where nothing is installed yet.
"""

import logging
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from assistant._deploy.framework import WHEEL_NAME, Framework, distribution_name
from assistant._errors import AssistantError

logger = logging.getLogger(__name__)

SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"

# Its one dependency is the hub's client, and an archive has its own tokenizer.
_WITHOUT_DEPENDENCIES = "tokenizers"
_LOAD_SERVER = "import assistant._cli.main, assistant._server.app, onnxruntime, tokenizers"


def create_environment(folder: Path, extras: Sequence[str], requirements: Sequence[Path]) -> None:
    """Installs the running framework, its `extras` and pip's `requirements` files in `folder`."""
    framework = Framework.running()
    wanted = [*framework.serving, *_of_extras(framework, extras)]
    for path in requirements:
        if not path.is_file():
            raise AssistantError(f"{path}: there is no such file of requirements.")
    folder = folder.absolute()
    try:
        if folder.exists() and any(folder.iterdir()):
            raise AssistantError(f"{folder} is not empty. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WHEEL_NAME).write_bytes(framework.wheel())
    except OSError as error:
        raise AssistantError(
            f"{folder}: cannot write there: {error.strerror}. Name another folder."
        ) from None
    try:
        _install(folder, wanted, requirements)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # so that the same command can be run again
        raise


def _of_extras(framework: Framework, extras: Sequence[str]) -> list[str]:
    known = framework.extras
    for extra in extras:
        if extra not in known:
            raise AssistantError(f"--extra is '{extra}'. Use one of: {', '.join(sorted(known))}.")
    return [requirement for extra in extras for requirement in known[extra]]


def _install(folder: Path, wanted: list[str], requirements: Sequence[Path]) -> None:
    # Isolated, or a framework on PYTHONPATH or in the current folder would count as installed.
    python = [str(folder / SCRIPTS / "python"), "-I"]
    pip = [*python, "-m", "pip", "install", "--quiet", "--no-compile"]
    alone = [line for line in wanted if distribution_name(line) == _WITHOUT_DEPENDENCIES]
    files = [f"--requirement={path}" for path in requirements]
    logger.info("Installing what serving needs into %s", folder)
    _run("create the environment", [sys.executable, "-I", "-m", "venv", str(folder)])
    _run("install the libraries", [*pip, *(line for line in wanted if line not in alone), *files])
    _run("install the framework", [*pip, "--no-deps", *alone, str(folder / WHEEL_NAME)])
    _remove_c_library(folder, python)
    # Keep the bytecode of just what a server imports, since it may not be allowed to write here.
    for compiled in [*folder.rglob("__pycache__")]:
        shutil.rmtree(compiled)
    _run("load the server", [*python, "-c", _LOAD_SERVER])


def _run(purpose: str, command: list[str]) -> None:
    if subprocess.run(command, check=False).returncode:
        raise AssistantError(f"Could not {purpose}, so nothing was kept. The cause is above.")


def _remove_c_library(folder: Path, python: list[str]) -> None:
    """Removes ONNX Runtime's copy for C programs, a tenth of the whole, unless Python uses it."""
    for library in [*folder.glob("lib/*/site-packages/onnxruntime/capi/libonnxruntime.*")]:
        aside = library.rename(folder / library.name)
        check = subprocess.run([*python, "-Bc", "import onnxruntime"], capture_output=True)
        if check.returncode:
            aside.rename(library)
        else:
            aside.unlink()
