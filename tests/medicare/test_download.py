"""Against a stand-in for CMS's Provider Data Catalog, written from its OpenAPI document."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
import uuid
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from actions import catalog as client
from actions.data_source import current_data_source
from actions.refresh import downloaded_index, refresh
from tests.bots import Chat
from tests.medicare.lists import HOME_HEALTH, HOSPITALS, NURSING_HOMES
from tests.processes import eventually


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        catalog, name = self.server, self.path.rpartition("/")[2]
        catalog.requests.append(self.path)
        catalog.open.wait()
        status, body = 200, catalog.files.get(name.removesuffix(".csv"), "")
        if self.path.startswith("/api/1/metastore/schemas/dataset/items/"):
            file = {"downloadURL": f"{catalog.url}/files/{name}.csv"}
            nested = {"data": file} if name == "4pq5-n9py" else file
            body = json.dumps(
                {"modified": "2026-04-01", "released": "2026-04-29"} | {"distribution": [nested]}
            )
        fault = catalog.faults.pop(0) if catalog.faults and name == "6jpm-sxkc.csv" else None
        if fault == "silence":
            return threading.Event().wait(0.5)
        if isinstance(fault, int):
            status, body = fault, '{"message": "No."}'
        content = (fault if fault not in (None, "cut", status) else body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content) + 100 * (fault == "cut")))
        self.end_headers()
        return self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def catalog(tmp_path, monkeypatch, few_towns):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/api/1"
        server.files = {
            "xubh-q36u": HOSPITALS,
            "4pq5-n9py": NURSING_HOMES,
            "6jpm-sxkc": HOME_HEALTH,
        }
        server.requests, server.faults, server.open = [], [], threading.Event()
        server.open.set()
        monkeypatch.delenv("MEDICARE_DATA")
        monkeypatch.setenv("MEDICARE_API_URL", server.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setattr(client, "_RETRY_DELAYS", (0, 0))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


@pytest.fixture
def chat(bot_of_the_root):
    talk = Chat(bot_of_the_root, uuid.uuid4().hex)
    return lambda message: "\n".join(talk(message))


def run_refresh(folder):
    command = [sys.executable, "-m", "actions.refresh"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_first_use_downloads_while_the_sample_answers(catalog, chat):
    catalog.open.clear()
    assert "I am downloading" in chat("hospitals in San Francisco")
    catalog.open.set()
    eventually(downloaded_index().exists)
    assert "Bay Hospital" in chat("hospitals in San Francisco")
    assert "hospitals: released on April 29, 2026" in chat("how old is this data?")
    assert len(catalog.requests) == 6


def test_the_refresh_command_reaches_a_running_bot(catalog, locator, chat):
    done = run_refresh(locator)
    assert done.returncode == 0
    assert "8 hospitals, released on April 29, 2026" in done.stdout
    assert "100%" in done.stderr
    assert "Bay Hospital" in chat("hospitals in San Francisco")
    catalog.files["xubh-q36u"] = HOSPITALS.replace("BAY HOSPITAL", "RENAMED HOSPITAL")
    refresh(client.Catalog(catalog.url))
    assert "Renamed Hospital" in chat("hospitals in San Francisco")


def test_off_forbids_downloads(catalog, locator, chat, monkeypatch):
    monkeypatch.setenv("MEDICARE_API_URL", "off")
    assert "forbids downloads" in run_refresh(locator).stderr
    assert "built-in sample" in chat("hospitals in Boise")
    assert not catalog.requests


def test_a_failed_download_keeps_the_old_data(catalog, monkeypatch):
    catalog.faults = [503, "cut"]
    refresh(client.Catalog(catalog.url))
    before = downloaded_index().read_bytes()
    monkeypatch.setattr(client, "_TIMEOUTS", (5, 0.2))
    for faults, tries, cause in [
        ([500] * 9, 3, "status 500"),
        ([404] * 9, 1, "status 404"),
        (["cut"] * 9, 3, "connection failed"),
        (["silence"] * 9, 3, "did not answer in time"),
        (["<html>"] * 9, 3, "its header is not"),
        ([HOSPITALS] * 9, 1, "sent hospitals instead"),
    ]:
        catalog.faults = faults
        with pytest.raises(client.DownloadError, match=f"home health agencies: .*{cause}"):
            refresh(client.Catalog(catalog.url))
        assert len(faults) == 9 - tries
    catalog.faults, catalog.files["xubh-q36u"] = [], HOSPITALS[: HOSPITALS.index("3,MCKAY")]
    with pytest.raises(client.DownloadError, match="shrunk from 8 to 2"):
        refresh(client.Catalog(catalog.url))
    assert downloaded_index().read_bytes() == before


def test_a_failed_first_download_is_told_and_not_repeated_at_once(catalog, chat):
    catalog.faults = [404]
    eventually(lambda: "status 404" in chat("hospitals in San Francisco"))
    assert "built-in sample" in chat("hospitals in Boise")
    assert len(catalog.requests) == 6


def test_a_damaged_index_is_downloaded_again(catalog, chat):
    downloaded_index().parent.mkdir()
    downloaded_index().write_text("no database")
    eventually(lambda: "Lakeside Hospital" in chat("hospitals in Coeur d'Alene"))


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs Linux's list of open files")
def test_the_index_is_not_held_open_which_would_stop_a_refresh_on_windows(catalog):
    refresh(client.Catalog(catalog.url))
    assert not current_data_source().directory.is_sample
    opened = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    assert str(downloaded_index().resolve()) not in opened


def test_an_index_of_the_first_format_needs_no_new_download(catalog, chat):
    columns = "kind, name, street, city, state, zip_code, stars, phone, has_emergency_services"
    downloaded_index().parent.mkdir()
    with closing(sqlite3.connect(downloaded_index())) as old:
        old.executescript(f"""
            PRAGMA user_version = 1;
            CREATE TABLE facilities (id, town, {columns}, category, latitude, longitude);
            INSERT INTO facilities VALUES ('1', 'oakland', 'hospital', 'KEPT HOSPITAL', '8 PORT ST',
                'OAKLAND', 'CA', '94609', 4.0, NULL, 1, NULL, 37.8, -122.3);
            CREATE TABLE origins (kind, description);
            INSERT INTO origins VALUES ('hospital', 'released on May 1, 2026');
        """)
    assert "1. Kept Hospital" in chat("hospitals in Alameda County")
    assert not catalog.requests
