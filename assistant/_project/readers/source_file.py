"""Reads a file as normalised text, and reports problems by line."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.problems import Place, Problems
from assistant._project.readers.limits import MAX_FILE_BYTES
from assistant._text import UNKNOWN_ENCODING, WINDOWS_1252, decode

NO_BREAK_SPACES = "\u00a0\u2007\u202f"

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_ESCAPE = re.compile(
    r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}"
)


@dataclass
class SourceFile:
    path: Path
    problems: Problems
    text: str = ""
    failures: int = 0  # parts that could not be read, and so may have defined any name

    def at(self, line: int) -> Place:
        return Place(str(self.path), line)

    def error(self, line: int, message: str) -> None:
        self.problems.error(self.at(line), message)

    def warn(self, line: int, message: str) -> None:
        self.problems.warn(self.at(line), message)

    def fail(self, line: int, message: str) -> None:
        """Reports an error that leaves a part of the file unread."""
        self.failures += 1
        self.error(line, message)


def open_source(path: Path, problems: Problems) -> SourceFile:
    """Reads a text file. One that cannot be read is reported, and has no text."""
    source = SourceFile(path, problems)
    try:
        if path.exists() and not path.is_file():
            source.fail(0, "this is not a file. Give the path of a file.")
            return source
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        source.fail(0, f"cannot read this file: {error.strerror}. Check its path and permissions.")
        return source
    if len(data) > MAX_FILE_BYTES:
        source.fail(0, f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MB. Split it.")
        return source
    source.text = _clean(_checked_text(data, source), source)
    return source


def read_text(path: Path) -> str:
    """Reads a file that is not Rasa's, without normalising it. Raises errors; logs warnings."""
    source = SourceFile(path, Problems())
    try:
        text = _checked_text(path.read_bytes(), source)
    except OSError as error:
        raise AssistantError(f"{path}: cannot read this file: {error.strerror}.") from None
    source.problems.report(logging.getLogger(__name__).warning)
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def with_plain_spaces(text: str) -> str:
    for space in NO_BREAK_SPACES:
        text = text.replace(space, " ")
    return text


def _checked_text(data: bytes, source: SourceFile) -> str:
    """Decodes the file. Text that came out garbled is reported, and none of it is returned."""
    text, encoding, _ = decode(data)
    text = text.rstrip("\0")
    if "\0" in text or text in ("ÿþ", "þÿ"):  # the latter are a UTF-16 mark that nothing follows
        source.fail(
            0,
            "this is not a text file, or it is damaged. Save it as UTF-8 text. "
            "UTF-16 is read only with a byte order mark.",
        )
        return ""
    if encoding not in (WINDOWS_1252, UNKNOWN_ENCODING):
        return text
    pieces = re.split("[\udc80-\udcff]", data.decode("utf-8-sig", "surrogateescape"))
    line = pieces[0].count("\n") + 1  # of the first byte that is not UTF-8
    if encoding == UNKNOWN_ENCODING or not all(map(str.isascii, pieces)):
        source.fail(
            line,
            "this line is not UTF-8, and the file mixes encodings or has an unknown one. "
            "Save the file as UTF-8, and retype any letters that then look wrong.",
        )
        return ""
    source.warn(
        line,
        "the file is not UTF-8, so it was read as Western European (Windows-1252). "
        "Save it as UTF-8, or letters of other alphabets will come out wrong.",
    )
    return text


def _clean(text: str, source: SourceFile) -> str:
    text = re.sub("\r+\n|\r", "\n", text) if "\r" in text else text
    text = text.removesuffix("\x1a")  # the end-of-file mark of DOS
    # Files that were joined keep the byte order mark of each part.
    text = re.sub("(?m)^\ufeff+", "", text) if "\ufeff" in text else text
    if control := _CONTROL.search(text):
        source.warn(
            text.count("\n", 0, control.start()) + 1,
            f"the invisible character U+{ord(control[0]):04X} was read as a space. Delete it.",
        )
        text = _CONTROL.sub(" ", text)
    return _ESCAPE.sub(_unescape, text)


def _unescape(escape: re.Match[str]) -> str:
    """Decodes an escaped emoji or letter anywhere, not only within YAML's double quotes."""
    if escape[0] == "\\\\":
        return escape[0]
    halves = escape[0].encode().decode("unicode_escape")
    character = halves.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    visible = character > "\xa0" and not character.isspace() and character != "\ufeff"
    return character if visible and not _CONTROL.match(character) else escape[0]
