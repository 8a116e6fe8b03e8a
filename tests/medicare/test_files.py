import asyncio
import json
from pathlib import Path

import pytest
import yaml

from assistant.sdk._executor import ActionExecutor

ROOT = Path(__file__).resolve().parents[2]
RESPONSES = yaml.safe_load((ROOT / "domain.yml").read_text())["responses"]
REMINDER = "In an emergency, call 911."

# Invented facilities, under CMS's headers.
HOSPITALS = """\
Facility ID,Facility Name,Address,City/Town,State,ZIP,Emergency Services,Hospital overall rating
1,QUIET CLINIC,1 ELM ST,SAINT LOUIS,MO,63101,No,5
2,ST. MARY'S HOSPITAL OF THE OZARKS,"2 NW 3RD AVE, STE 4B",ST. LOUIS,MO,63110,Yes,Not Available
3,MCKAY VA MEDICAL CTR,3 OAK RD,SPRINGFIELD,IL,62701,Yes,3
4,RIVER HOSPITAL,4 PINE RD,SPRINGFIELD,MA,01104,Yes,3
5,Café Hill Hospital,5 Bay St,Port Washington,NY,11050,Yes,2
"""
NURSING_HOMES = """\
CMS Certification Number (CCN),Provider Name,Provider Address,City/Town,State,ZIP Code
6,MAPLE MANOR,6 MAPLE LN,SMALLVILLE,KS,66002
"""


@pytest.fixture(scope="module")
def executor():
    return ActionExecutor.load("actions", ROOT)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDICARE_DATA", str(tmp_path))
    (tmp_path / "a.csv").write_text(HOSPITALS, encoding="utf-8")
    (tmp_path / "b.CSV").write_text(NURSING_HOMES)
    return tmp_path


class Answer:
    def __init__(self, reply):
        messages = reply["responses"]
        texts = [RESPONSES[m["response"]][0]["text"].format(**m) for m in messages]
        self.mentions_911 = REMINDER in texts
        self.text = "\n".join(text for text in texts if text != REMINDER)
        self.buttons = [button for message in messages for button in message["buttons"]]
        self.slots = {event["name"]: event["value"] for event in reply["events"]}


@pytest.fixture
def search(executor):
    def run(*places, kind="hospital", **slots):
        tracker = {
            "slots": {**slots, "facility_type": kind, "location": places[-1]},
            "latest_message": {"entities": [{"entity": "location", "value": p} for p in places]},
        }
        request = {"next_action": "action_facility_search", "tracker": tracker}
        return Answer(asyncio.run(executor.run(request)))

    return run


@pytest.mark.parametrize("place", ["St. Louis", "saint louis, MO", "st louis missouri"])
def test_a_town_however_it_is_typed_with_emergency_rooms_first(data, search, place):
    assert search(place).text.splitlines() == [
        "I found 2 hospitals in St. Louis, MO:",
        "- St. Mary's Hospital of the Ozarks: 2 NW 3rd Ave, Ste 4B",
        "- Quiet Clinic: 1 Elm St",
    ]


def test_a_town_whose_name_ends_like_a_state(data, search):
    assert "Café Hill Hospital" in search("port washington").text


def test_springfields_are_never_mixed(data, search):
    question = search("springfield")
    assert "more than one Springfield" in question.text
    assert [button["title"] for button in question.buttons] == [
        "Springfield, IL",
        "Springfield, MA",
    ]
    pressed = json.loads(question.buttons[0]["payload"].removeprefix("/inform"))["location"]
    for answer in (
        search(pressed),
        search("Illinois", shared_name=question.slots["shared_name"]),
        search("Springfield", "IL"),
    ):
        assert (
            answer.text
            == "I found 1 hospital in Springfield, IL:\n- McKay VA Medical Ctr: 3 Oak Rd"
        )


def test_a_state_that_lacks_the_last_town_is_a_new_search(data, search):
    assert "Where in Kansas?" in search("Kansas", shared_name="Springfield").text


def test_a_search_for_hospitals_mentions_911(data, search):
    assert search("63101").mentions_911
    assert not search("66002", kind="nursing home").mentions_911


def test_zip_codes(data, search):
    assert "River Hospital: 4 Pine Rd, Springfield, MA 01104" in search("01104-1234").text
    nearby = search("63199").text
    assert "no hospitals in ZIP code 63199" in nearby
    assert "2 hospitals in the ZIP codes that begin with 631" in nearby


def test_only_a_known_place_is_remembered_when_nothing_is_found(data, search):
    known, unknown = search("Smallville"), search("Atlantis")
    assert "no hospitals in Smallville" in known.text
    assert 'nothing in "Atlantis"' in unknown.text
    assert (known.slots["location"], unknown.slots["location"]) == ("Smallville", None)
    assert "Maple Manor" in search("Smallville", kind="Nursing Homes").text


def test_what_is_missing_is_asked_for(data, search):
    assert "What kind" in search("Smallville", kind="spa").text
    assert "What location" in search(None).text
    assert "Where in Missouri?" in search("MO").text
    assert "no list of home health agencies" in search("Smallville", kind="home care").text


@pytest.mark.parametrize(
    "saved",
    [
        HOSPITALS.encode("utf-8-sig"),
        HOSPITALS.encode("utf-16"),
        HOSPITALS.replace("\n", "\r\n").encode("cp1252"),
        ("My export\n\n" + HOSPITALS.replace(",", ";").replace("01104", "1104")).encode(),
        HOSPITALS.replace("Facility Name", "Hospital Name").replace("City/Town", "City").encode(),
        HOSPITALS.replace("Facility ID,Facility Name", "facility_id,facility_name").encode(),
    ],
    ids=["bom", "utf-16", "windows", "spreadsheet", "older headers", "api names"],
)
def test_files_as_people_save_them(data, search, saved):
    (data / "a.csv").write_bytes(saved)
    assert "River Hospital" in search("01104").text
    assert "Café Hill" in search("11050").text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html>Not found</html>", "a.csv: its header is not"),
        (HOSPITALS.replace("ZIP", "Other"), "a.csv: it has no column for the zip"),
        (HOSPITALS + "7,CUT SHORT,7 EL", "a.csv:7: it is cut short"),
        (HOSPITALS.partition("\n")[0], "a.csv: it has no usable rows"),
    ],
)
def test_an_unreadable_file_is_named_and_the_others_still_serve(data, search, content, cause):
    assert "Quiet Clinic" in search("63101").text
    (data / "a.csv").write_text(content, encoding="utf-8")
    assert cause in search("63101").text
    assert "Maple Manor" in search("66002", kind="nursing home").text


def test_a_row_that_is_no_facility_is_logged_and_left_out(data, search, caplog):
    (data / "a.csv").write_text(HOSPITALS + "Total,5,,,,,,\n", encoding="utf-8")
    assert "Quiet Clinic" in search("63101").text
    assert "a.csv:7: left out" in caplog.text


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch, search):
    monkeypatch.setenv("MEDICARE_DATA", str(tmp_path / "absent"))
    text = search("Chicago").text
    assert "absent': No such file or directory" in text
    assert "built-in sample" in text


def test_files_are_read_once(data, search, monkeypatch):
    search("63101")
    monkeypatch.delattr(Path, "read_bytes")
    assert "Quiet Clinic" in search("63101").text


def test_without_data_the_sample_answers_and_says_so(monkeypatch, search):
    monkeypatch.delenv("MEDICARE_DATA", raising=False)
    assert "1001 Potrero Avenue" in search("San Francisco").text
    for place in ("San Francisco", "Boston"):
        assert "built-in sample" in search(place).text


def test_the_national_files(shared, monkeypatch, search):
    monkeypatch.setenv("MEDICARE_DATA", str(shared / "medicare"))
    hospitals = search("San Francisco").text
    assert hospitals.startswith("I found 13 hospitals in San Francisco, CA. Here are the first 10")
    assert "UCSF Medical Center: 505 Parnassus Ave" in hospitals
    assert "1001 Potrero Avenue" in hospitals
    assert "18 nursing homes" in search("San Francisco", kind="nursing home").text
    assert "7 home health agencies" in search("San Francisco", kind="home health agency").text
    houston = search("Houston").text
    assert "in Houston, TX" in houston
    assert "another Houston?" in houston


def test_the_sample_agrees_with_the_national_files(shared, monkeypatch, search):
    for kind in ("hospital", "nursing home", "home health agency"):
        for area in ("94100", "60600"):
            monkeypatch.delenv("MEDICARE_DATA", raising=False)
            listed = [s for s in search(area, kind=kind).text.splitlines() if s.startswith("- ")]
            assert listed or area == "60600"
            monkeypatch.setenv("MEDICARE_DATA", str(shared / "medicare"))
            for line in listed:
                name, address = line.split(": ")
                real = search(address[-5:], kind=kind).text
                assert f"{name[:30]}" in real
                assert address.split(",")[0] in real
