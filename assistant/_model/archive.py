"""The container of every trained model: a gzipped tar of data files, with their checksums."""

import gzip
import hashlib
import io
import math
import tarfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import field

from assistant._atomic import replacing
from assistant._errors import AssistantError
from assistant._version import __version__

FORMAT = "assistant-model"
SUFFIX = ".tar.gz"

_MANIFEST = "manifest.json"
_MAX_UNPACKED_BYTES = 8 * 2**30

Files = dict[str, bytes]


class _Format(msgspec.Struct):
    format: str = field(name="format")
    version: int = field(name="format_version")


class _Manifest(_Format):
    written_by: str = field(name="written_by")
    fingerprints: dict[str, str] = field(name="fingerprints")
    sha256: dict[str, str] = field(name="sha256")


@dataclass(frozen=True)
class Archive:
    files: Files
    fingerprints: dict[str, str]  # for each trained part, a digest of its inputs
    version: int = 1  # of the format of `files`


def into(folder: str, files: Mapping[str, bytes]) -> Files:
    """Puts `folder` before each file's name."""
    return {f"{folder}/{name}": content for name, content in files.items()}


def under(folder: str, files: Mapping[str, bytes]) -> Files:
    """The files in `folder`, by their names within it."""
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


def write_archive(archive: Archive, path: Path) -> None:
    """Writes the archive atomically."""
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in archive.files.items()}
    manifest = _Manifest(FORMAT, archive.version, __version__, archive.fingerprints, digests)
    try:
        with replacing(path) as file:
            _write_tar({_MANIFEST: msgspec.json.encode(manifest), **archive.files}, file)
    except OSError as error:
        raise AssistantError(
            f"{path}: cannot write the model: {error.strerror}. Choose another folder with --out."
        ) from None


def _write_tar(files: Files, raw: BinaryIO) -> None:
    # Weights hardly compress, so the quickest level costs little.
    with (
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=raw, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as tar,
    ):
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))


def read_archive(path: Path, newest_version: int = 1) -> Archive:
    """Reads and verifies an archive. One of a later format than `newest_version` is refused."""
    try:
        files = _read_tar(path)
    except (PermissionError, FileNotFoundError) as error:
        raise AssistantError(f"{path}: cannot read the model: {error.strerror}.") from None
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise damaged(path, str(error).splitlines()[0].rstrip(":")) from None
    if _MANIFEST not in files:
        raise AssistantError(
            f"{path}: not a model of ours. If Rasa made it, run 'assistant train' in its project."
        )
    manifest = _read_manifest(path, files.pop(_MANIFEST), newest_version)
    for name in sorted(files.keys() | manifest.sha256.keys()):
        digest = hashlib.sha256(files[name]).hexdigest() if name in files else ""
        if digest != manifest.sha256.get(name):
            raise damaged(path, f"{name} is not as it was written")
    return Archive(files, manifest.fingerprints, manifest.version)


def peek_at_manifest(path: Path) -> dict[str, str]:
    """Reads only the fingerprints, by part. Returns none for a file of another kind."""
    with suppress(tarfile.TarError, EOFError, OSError, zlib.error), tarfile.open(path) as tar:
        first = tar.next()
        if first and first.name == _MANIFEST and (content := tar.extractfile(first)):
            return _read_manifest(path, content.read(), math.inf).fingerprints
    return {}


def _read_tar(path: Path) -> Files:
    files: Files = {}
    size = 0
    with tarfile.open(path, "r:gz") as tar:
        for member in tar:
            size += member.size
            if size > _MAX_UNPACKED_BYTES:
                raise tarfile.TarError("it unpacks to more than 8 GB")
            if member.isfile() and (content := tar.extractfile(member)):
                files[member.name.removeprefix("./")] = content.read()
    return files


def _read_manifest(path: Path, data: bytes, newest_version: float) -> _Manifest:
    try:
        declared = msgspec.json.decode(data, type=_Format)
        if declared.version > newest_version:
            raise AssistantError(
                f"{path}: the model has format {declared.version}, and this release reads "
                f"up to {newest_version}. Upgrade assistant, or train again."
            )
        return msgspec.json.decode(data, type=_Manifest)
    except msgspec.DecodeError as error:
        raise damaged(path, f"{_MANIFEST}: {error}") from None


def damaged(path: Path, cause: str) -> AssistantError:
    return AssistantError(f"{path}: the model is damaged ({cause}). Run 'assistant train' again.")


def newest_archive(folder: Path, *, other_than: Path | None = None) -> Path | None:
    files = (path for path in folder.glob(f"*{SUFFIX}") if path.is_file())
    archives = (path for path in files if not (other_than and path.samefile(other_than)))
    return max(archives, key=lambda path: (path.stat().st_mtime_ns, path.name), default=None)


def find_archive(path: Path) -> Path:
    """The archive at `path`, or the newest one in that folder or in its `models` folder."""
    if path.is_file():
        return path
    found = newest_archive(path / "models") or newest_archive(path)
    if found is None:
        raise AssistantError(f"{path}: no trained model is there. Run 'assistant train' first.")
    return found
