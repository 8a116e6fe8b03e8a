"""Packs the running framework as a wheel, since no package index has it.

It may be running from a checkout, an installed copy or a wheel, with no network and no build
tool. So this imports only the standard library.
"""

import base64
import csv
import hashlib
import io
import re
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from pathlib import Path

from assistant._errors import AssistantError
from assistant._libraries import NOT_FOR_SERVING
from assistant._version import __version__

NAME = "assistant-framework"
WHEEL_NAME = f"assistant_framework-{__version__}-py3-none-any.whl"

_INFO = f"assistant_framework-{__version__}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: assistant\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_EXTRA = re.compile(r"(.*?)\s*;\s*extra == ['\"](.+)['\"]")


def distribution_name(requirement: str) -> str:
    """The normalised name at the start of a requirement, such as `pyjwt` of `PyJWT[crypto]>=2`."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


@dataclass(frozen=True)
class Framework:
    """This package's metadata."""

    python: str  # the versions that it runs on
    dependencies: list[str]
    extras: dict[str, list[str]]
    entry_points: dict[str, dict[str, str]]

    @classmethod
    def running(cls) -> "Framework":
        """Reads the checkout's pyproject.toml, or else what was installed with the package."""
        path = Path(__file__).parents[2] / "pyproject.toml"
        project = (
            tomllib.loads(path.read_text("utf-8")).get("project", {}) if path.is_file() else {}
        )
        if project.get("name") == NAME:
            points = {"console_scripts": project["scripts"], **project["entry-points"]}
            extras = project["optional-dependencies"]
            del extras["dev"]  # which is of use only in a checkout
            return cls(project["requires-python"], project["dependencies"], extras, points)
        try:
            installed = metadata.distribution(NAME)
        except metadata.PackageNotFoundError:
            raise AssistantError(
                f"{path.parent}: this copy of the framework has no list of its dependencies. "
                "Run it from a clone, or install it with pip."
            ) from None
        found = cls(installed.metadata["Requires-Python"], [], {}, {})
        for requirement in installed.requires or ():
            if optional := _EXTRA.fullmatch(requirement):
                found.extras.setdefault(optional[2], []).append(optional[1])
            else:
                found.dependencies.append(requirement)
        found.extras.pop("dev", None)
        for point in installed.entry_points:
            found.entry_points.setdefault(point.group, {})[point.name] = point.value
        return found

    @property
    def serving(self) -> list[str]:
        left_out = NOT_FOR_SERVING.values()
        return [line for line in self.dependencies if distribution_name(line) not in left_out]

    def wheel(self) -> bytes:
        """Builds a wheel. The same files always give the same bytes."""
        files = dict(_files(resources.files("assistant"), "assistant"))
        points = "".join(
            f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in entries.items())
            for group, entries in sorted(self.entry_points.items())
        )
        described = {"METADATA": self._metadata(), "WHEEL": _WHEEL, "entry_points.txt": points}
        files |= {f"{_INFO}/{name}": text.encode() for name, text in described.items()}
        files[f"{_INFO}/RECORD"] = _record(files)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in files.items():
                entry = zipfile.ZipInfo(name)  # which has a fixed date
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    def _metadata(self) -> str:
        lines = ["Metadata-Version: 2.1", f"Name: {NAME}", f"Version: {__version__}"]
        lines += [f"Requires-Python: {self.python}"]
        lines += [f"Requires-Dist: {requirement}" for requirement in sorted(self.dependencies)]
        for extra, requirements in sorted(self.extras.items()):
            lines += [f"Provides-Extra: {extra}"]
            lines += [f"Requires-Dist: {each}; extra == '{extra}'" for each in sorted(requirements)]
        return "\n".join(lines) + "\n"


def _files(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_file():
            yield f"{prefix}/{entry.name}", entry.read_bytes()
        elif entry.name != "__pycache__" and not entry.name.startswith("."):
            yield from _files(entry, f"{prefix}/{entry.name}")


def _record(files: dict[str, bytes]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.writerow([name, f"sha256={digest.decode()}", len(content)])
    rows.writerow([f"{_INFO}/RECORD", "", ""])
    return text.getvalue().encode()
