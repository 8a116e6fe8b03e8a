"""A model archive: a gzipped tar of data files, with a manifest that vouches for them."""

import gzip
import hashlib
import io
import tarfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgspec

from assistant._atomic import replacing
from assistant._errors import AssistantError
from assistant._version import __version__

FORMAT = "assistant-model"
FORMAT_VERSION = 1
SUFFIX = ".tar.gz"

_MANIFEST = "manifest.json"
_MAX_UNPACKED_BYTES = 8 * 2**30

Files = dict[str, bytes]


class _Format(msgspec.Struct):
    format: str
    format_version: int


class _Manifest(_Format):
    written_by: str
    fingerprints: dict[str, str]
    sha256: dict[str, str]


@dataclass(frozen=True)
class Archive:
    files: Files
    fingerprints: dict[str, str]  # for each costly part, a digest of all that it was made from

    def part(self, name: str) -> Files:
        prefix = f"{name}/"
        return {p.removeprefix(prefix): d for p, d in self.files.items() if p.startswith(prefix)}


def write_archive(archive: Archive, path: Path) -> None:
    """Either the whole archive appears at `path`, or what was there stays."""
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in archive.files.items()}
    manifest = _Manifest(FORMAT, FORMAT_VERSION, __version__, archive.fingerprints, digests)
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


def read_archive(path: Path) -> Archive:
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
    manifest = _read_manifest(path, files.pop(_MANIFEST))
    for name in sorted(files.keys() | manifest.sha256.keys()):
        if name not in files or hashlib.sha256(files[name]).hexdigest() != manifest.sha256.get(
            name
        ):
            raise damaged(path, f"{name} is not as it was written")
    return Archive(files, manifest.fingerprints)


def peek_at_manifest(path: Path) -> dict[str, str]:
    """The fingerprints, by part, without reading the rest. Nothing for a file of another kind."""
    with suppress(tarfile.TarError, EOFError, OSError, zlib.error), tarfile.open(path) as tar:
        first = tar.next()
        if first and first.name == _MANIFEST and (content := tar.extractfile(first)):
            return _read_manifest(path, content.read()).fingerprints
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


def _read_manifest(path: Path, data: bytes) -> _Manifest:
    try:
        declared = msgspec.json.decode(data, type=_Format)
        if declared.format_version > FORMAT_VERSION:
            raise AssistantError(
                f"{path}: the model has format {declared.format_version}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade assistant, or train again."
            )
        return msgspec.json.decode(data, type=_Manifest)
    except msgspec.DecodeError as error:
        raise damaged(path, f"{_MANIFEST}: {error}") from None


def damaged(path: Path, cause: str) -> AssistantError:
    return AssistantError(f"{path}: the model is damaged ({cause}). Run 'assistant train' again.")


def newest_archive(folder: Path) -> Path | None:
    archives = (path for path in folder.glob(f"*{SUFFIX}") if path.is_file())
    return max(archives, key=lambda path: (path.stat().st_mtime_ns, path.name), default=None)


def find_archive(path: Path) -> Path:
    """`path` is an archive, a folder of them, or a project with a `models` folder."""
    if path.is_file():
        return path
    found = newest_archive(path / "models") or newest_archive(path)
    if found is None:
        raise AssistantError(f"{path}: no trained model is there. Run 'assistant train' first.")
    return found
