"""Exports an encoder that has no ONNX file, once, and keeps the result in the cache."""

import hashlib
import importlib.util
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from assistant._atomic import replacing
from assistant._training.encoders.cache import cache_folder
from assistant._version import __version__

_MAX_KEPT = 4
_DIGEST_SIZE = hashlib.sha256().digest_size


def require_export_libraries() -> None:
    if not all(map(importlib.util.find_spec, ("onnx", "safetensors", "transformers"))):
        raise LookupError("it must be exported to ONNX, which needs assistant's 'export' extra")


def cached_export(config: Path, weights: Path) -> bytes | None:
    if path := _cache_path(config, weights):
        with suppress(OSError):
            content = path.read_bytes()
            if hashlib.sha256(model := content[_DIGEST_SIZE:]).digest() == content[:_DIGEST_SIZE]:
                with suppress(OSError):
                    path.touch()
                return model
    return None


def export(config: Path, weights: Path, tokenizer: bytes) -> bytes:
    # In a process of its own, since transformers changes torch's global state and keeps gigabytes.
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "model.onnx")
        module = f"{__package__}.export_process"
        command = [sys.executable, "-P", "-m", module, str(config), str(weights), str(output)]
        done = subprocess.run(command, input=tokenizer, capture_output=True)
        if done.returncode:
            cause = done.stdout.decode(errors="replace").strip() or f"status {done.returncode}"
            raise ValueError(f"its export to ONNX failed: {cause}")
        model = output.read_bytes()
    if path := _cache_path(config, weights):
        with suppress(OSError):
            _store(path, model)
    return model


def _cache_path(config: Path, weights: Path) -> Path | None:
    folder, state = cache_folder(), weights.stat()
    identity = (__version__, config.read_bytes(), weights.resolve(), state.st_size, state.st_mtime)
    return folder and folder / "encoders" / hashlib.sha256(repr(identity).encode()).hexdigest()


def _store(path: Path, model: bytes) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(hashlib.sha256(model).digest() + model)
    ours = path.parent.glob("[0-9a-f]" * len(path.name))
    for old in sorted(ours, key=lambda each: each.stat().st_mtime)[:-_MAX_KEPT]:
        old.unlink()
