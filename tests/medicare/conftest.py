import pytest

import assistant
from tests.bots import write_files
from tests.medicare.lists import FILES


@pytest.fixture(scope="session")
def assistant_model(locator):
    return locator / "models"


@pytest.fixture(scope="session")
def bot_of_the_root(locator):
    with assistant.Assistant.load(locator) as bot:
        yield bot


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("cms"), FILES)


@pytest.fixture(autouse=True)
def data(invented, monkeypatch):
    monkeypatch.setenv("MEDICARE_DATA", str(invented))
