"""The folder of MEDICARE_DATA, the sample, and CMS's real files."""

import json
import uuid

import pytest

from actions.cms_files import UnreadableFileError, read_facilities
from actions.data_source import SAMPLE
from actions.facility import Kind
from tests.bots import write_files
from tests.medicare.lists import FILES, FULLER_FILES, HOSPITALS, NURSING_HOMES


@pytest.fixture
def search(bot_of_the_root):
    def ask(place, kind="hospital"):
        message = "/search_provider" + json.dumps({"facility_type": kind, "location": place})
        replies = bot_of_the_root.respond(message, uuid.uuid4().hex)
        return "\n".join(reply["text"] for reply in replies)

    return ask


def read(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_facilities(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "saved",
    [
        HOSPITALS.encode("utf-8-sig"),
        HOSPITALS.encode("utf-16"),
        HOSPITALS.encode("utf-16-le"),
        HOSPITALS.replace("\n", "\r\n").encode("cp1252"),
        "My export\n\n" + HOSPITALS.replace(",", ";").replace("01104", "1104"),
        HOSPITALS.replace("Facility ID,Facility Name", "Provider ID,Hospital Name")
        .replace("City/Town", "City")
        .replace("Telephone", "Phone")
        .replace("Yes", "true"),
        HOSPITALS.replace("Facility ID,Facility Name", "facility_id,facility_name"),
    ],
    ids=["bom", "utf-16", "no mark", "windows", "spreadsheet", "older headers", "api names"],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, HOSPITALS)


def test_a_count_of_beds_that_a_spreadsheet_made_a_decimal(tmp_path):
    homes = FULLER_FILES["fresno-homes.csv"]
    assert [home.beds for home in read(tmp_path, homes.replace(",120,", ",120.0,"))] == [120, 48]


def test_older_nursing_homes_with_a_rounded_phone_and_no_rating(tmp_path):
    header = "Federal Provider Number,Provider Name,Provider Address,Provider City,Provider State"
    text = f"{header},Provider Zip Code,Provider Phone Number\n1,A,1 B ST,C,MA,1104,4.14E+09\n"
    [home] = read(tmp_path, text)
    assert (home.kind, home.zip_code, home.phone) == (Kind.NURSING_HOME, "01104", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HOSPITALS.encode() + b"\x81", "a.csv: not text"),
        (HOSPITALS.encode("utf-16")[:-1], "a.csv: not text"),
        ("<html>Not found</html>", "a.csv: its header is not"),
        (HOSPITALS.replace("ZIP", "Other"), "a.csv: it has no column for the zip"),
        (HOSPITALS + "7,CUT SHORT,7 EL", "a.csv:10: it is cut short"),
        (HOSPITALS.partition("\n")[0], "a.csv: it has no usable rows"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, content, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read(tmp_path, content)


def test_a_row_that_is_no_facility_is_logged_and_left_out(tmp_path, caplog):
    assert len(read(tmp_path, HOSPITALS + "Total,5,,,,,,\n")) == 8
    assert "a.csv:10: left out" in caplog.text


@pytest.mark.usefixtures("few_towns")
def test_a_changed_file_is_read_again_and_the_folder_left_alone(tmp_path, monkeypatch, search):
    monkeypatch.setenv("MEDICARE_DATA", str(write_files(tmp_path, FILES)))
    assert "Quiet Clinic" in search("63101")
    (tmp_path / "hospitals.csv").write_text("<html>")
    assert "hospitals.csv: its header is not" in search("63101")
    assert "Prairie Manor" in search("67901", "nursing home")
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)


@pytest.mark.usefixtures("few_towns")
def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch, search):
    monkeypatch.setenv("MEDICARE_DATA", str(write_files(tmp_path, {"a.csv": NURSING_HOMES})))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a.csv"))
    assert "Prairie Manor" in search("Liberal, KS", "nursing home")


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch, search):
    monkeypatch.setenv("MEDICARE_DATA", str(tmp_path / "absent"))
    text = search("Chicago")
    assert "absent': No such file or directory" in text
    assert "built-in sample" in text


def test_without_data_the_sample_answers_and_says_so(tmp_path, monkeypatch, search):
    monkeypatch.delenv("MEDICARE_DATA")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert "1001 Potrero Avenue" in search("San Francisco")
    for place in ("San Francisco", "Boston"):
        assert "built-in sample" in search(place)


@pytest.mark.slow
def test_the_national_files(shared, monkeypatch, search):
    monkeypatch.setenv("MEDICARE_DATA", str(shared / "medicare"))
    hospitals = search("San Francisco")
    assert hospitals.startswith("I found 13 hospitals in San Francisco, CA")
    assert "1001 Potrero Avenue" in hospitals
    assert "another Houston" in search("Houston")


def test_the_sample_agrees_with_the_national_files(shared):
    real = [f for path in (shared / "medicare").glob("*.csv") for f in read_facilities(path)]
    for ours in (f for path in SAMPLE.iterdir() for f in read_facilities(path)):
        [theirs] = [
            f
            for f in real
            if f.kind is ours.kind
            and f.name.startswith(ours.name[:30].upper())
            and ours.street.upper() in f.street
        ]
        for fact in ("zip_code", "stars", "phone", "has_emergency_services"):
            assert getattr(ours, fact) == getattr(theirs, fact)


def test_hospitals_need_no_id(tmp_path):
    file = tmp_path / "list.csv"
    file.write_text("".join(line.partition(",")[2] for line in HOSPITALS.splitlines(True)))
    assert len(read_facilities(file)) == 8
