"""Reads CMS's CSV files. A file is recognised by its header, whatever it is called."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from .facility import Facility, Kind
from .places import state_code

logger = logging.getLogger(__name__)
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns about every empty file

# The headers of each field, current ones first, in lower case and with only letters kept.
_HEADERS = {
    "name": ("facilityname", "providername", "hospitalname"),
    "street": ("address", "provideraddress"),
    "city": ("citytown", "city", "providercity"),
    "state": ("state", "providerstate"),
    "zip": ("zipcode", "zip", "providerzipcode"),
    "stars": ("hospitaloverallrating", "overallrating", "qualityofpatientcarestarrating"),
    "phone": ("telephonenumber", "phonenumber", "providerphonenumber", "phone"),
    "emergency": ("emergencyservices",),
    "category": ("hospitaltype",),
    "latitude": ("latitude",),
    "longitude": ("longitude",),
    "ownership": ("hospitalownership", "ownershiptype", "typeofownership"),
    "beds": ("numberofcertifiedbeds",),
    "programs": ("providertype",),
}
_SERVICES = {  # columns of yes and no
    "birthing-friendly maternity care": ("meetscriteriaforbirthingfriendlydesignation",),
    "nursing care": ("offersnursingcareservices",),
    "physical therapy": ("offersphysicaltherapyservices",),
    "occupational therapy": ("offersoccupationaltherapyservices",),
    "speech therapy": ("offersspeechpathologyservices",),
    "medical social services": ("offersmedicalsocialservices",),
    "home health aides": ("offershomehealthaideservices",),
}
_REQUIRED = ("name", "street", "city", "state", "zip")
_TEXTS = ("category", "ownership", "programs")
_NO_VALUE = ("", "-", "Not Available")
_BOOLEANS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_LINES_ABOVE_HEADER = 10  # spreadsheets add titles
_CONTROL_CODES = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f]")


class UnreadableFileError(Exception):
    """The message names the file, the cause and the fix."""


def read_facilities(path: Path) -> list[Facility]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"{path.name}: {error.strerror}.") from error
    # Excel saves Windows-1252. Latin-1 takes any bytes, so no installed detector is ever asked.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    used, marked = decoded.original_encoding, decoded.detector.sniffed_encoding
    if used == "latin-1" or marked not in (None, "utf-8", used):  # the latter is damaged UTF-16
        raise UnreadableFileError(f"{path.name}: not text. Save it as CSV in UTF-8.")
    text = _CONTROL_CODES.sub("", unicodedata.normalize("NFKC", decoded.unicode_markup or ""))
    for delimiter in ",;\t|":
        rows = _rows(text, delimiter, path)
        for _, cells in islice(rows, _LINES_ABOVE_HEADER):
            header = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
            if kind := _kind_of(header):
                if facilities := list(_facilities(kind, header, rows, path)):
                    return facilities
                raise UnreadableFileError(f"{path.name}: it has no usable rows. Download it again.")
    raise UnreadableFileError(
        f"{path.name}: its header is not that of CMS's list of hospitals, nursing homes or home "
        "health agencies. Download it again, or move it out of the folder."
    )


def _rows(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        message = f"{path.name}:{reader.line_num}: {error}. Download it again."
        raise UnreadableFileError(message) from error


def _kind_of(header: list[str]) -> Kind | None:
    names = set(header)
    only_of_hospitals = {"facilityid", "hospitaltype", "hospitaloverallrating", "emergencyservices"}
    if "hospitalname" in names or ("facilityname" in names and names & only_of_hospitals):
        return Kind.HOSPITAL
    if "providername" not in names:
        return None
    only_of_nursing_homes = {"provideraddress", "overallrating", "federalprovidernumber"}
    return Kind.NURSING_HOME if names & only_of_nursing_homes else Kind.HOME_HEALTH


def _facilities(
    kind: Kind, header: list[str], rows: Iterator[tuple[int, list[str]]], path: Path
) -> Iterator[Facility]:
    columns = {
        field: header.index(name)
        for field, names in (_HEADERS | _SERVICES).items()
        for name in reversed(names)
        if name in header
    }
    if missing := [field for field in _REQUIRED if field not in columns]:
        raise UnreadableFileError(
            f"{path.name}: it has no column for the {', '.join(missing)}. Download it again."
        )
    for line, cells in rows:
        row = {field: cells[column] for field, column in columns.items() if column < len(cells)}
        if len(cells) > 1 and not row.keys() >= set(_REQUIRED):
            raise UnreadableFileError(f"{path.name}:{line}: it is cut short. Download it again.")
        zip_code = re.fullmatch(r"(\d{3,5})(?:[.,]0+|-?\d{4})?", row.get("zip", ""))
        if not zip_code or not all(row.get(field) for field in _REQUIRED):
            logger.warning(
                "%s:%d: left out, since it lacks a name, a full address or a valid ZIP code.",
                path.name,
                line,
            )
            continue
        offered = (name for name in _SERVICES if _BOOLEANS.get(row.get(name, "").lower()))
        yield Facility(
            kind,
            row["name"],
            row["street"],
            row["city"].partition(",")[0].rstrip("0123456789 "),  # as in "RESTON, VA 20190"
            state_code(row["state"]) or row["state"],
            zip_code[1].zfill(5),  # spreadsheets drop leading zeros
            stars=_number(row.get("stars", ""), 1, 5),
            phone=_phone(row.get("phone", "")),
            has_emergency_services=_BOOLEANS.get(row.get("emergency", "").lower()),
            latitude=_number(row.get("latitude", ""), -90, 90) or None,
            longitude=_number(row.get("longitude", ""), -180, 180) or None,
            beds=int(_number(row.get("beds", ""), 1, 9999) or 0) or None,
            services=", ".join(offered) or None,
            **{fact: row[fact] for fact in _TEXTS if row.get(fact, "") not in _NO_VALUE},
        )


def _number(cell: str, low: float, high: float) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:  # "Not Available", "-" or nothing
        return None
    return number if low <= number <= high else None


def _phone(cell: str) -> str | None:
    """Formats a phone number. Returns None if a spreadsheet rounded it, as to 4.15E+09."""
    digits = re.fullmatch(r"1?(\d{3})(\d{3})(\d{4})(?:,0+)?", re.sub(r"\.0$|[-+(). ]", "", cell))
    return "({}) {}-{}".format(*digits.groups()) if digits else None
