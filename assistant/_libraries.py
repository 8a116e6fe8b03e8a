"""The dependencies that a serving-only environment leaves out, and the error for a missing one."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from assistant._errors import AssistantError

# Each one's distribution, by its module. Serving gets every other dependency of pyproject.toml.
NOT_FOR_SERVING = {
    "huggingface_hub": "huggingface-hub",
    "matplotlib": "matplotlib",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "torch": "torch",
}
WHEELS = "assistant_framework-*.whl"
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def require(work: str, *modules: str) -> None:
    """Raises unless the `modules` that `work` needs are installed. It imports none of them."""
    for module in modules:
        if find_spec(module) is None:
            raise missing_library(work, module)


def require_training() -> None:
    require("Training", "torch", "scipy", "huggingface_hub")


def missing_library(work: str, module: str) -> AssistantError:
    kept = next(Path(sys.prefix).glob(WHEELS), None)  # a serving-only environment has its wheel
    command = [sys.executable, "-m", "pip", "install", str(kept or "path/to/the/clone-or-wheel")]
    return AssistantError(
        f"{work} needs {NOT_FOR_SERVING[module]}, which a serving-only environment leaves out. "
        "Use a full install, or make this one full, which takes about 1 GB more:\n"
        f"  {shlex.join(command)} --extra-index-url {TORCH_CPU_INDEX}"
    )
