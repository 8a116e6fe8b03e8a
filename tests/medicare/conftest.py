import pytest
import zipcodes

import assistant
from tests.bots import write_files
from tests.medicare.lists import FILES, FULLER_FILES


@pytest.fixture(scope="session")
def assistant_model(locator):
    return locator / "models"


@pytest.fixture(scope="session")
def bot_of_the_root(locator):
    with assistant.Assistant.load(locator) as bot:
        yield bot


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("cms"), FILES | FULLER_FILES)


@pytest.fixture
def few_towns(monkeypatch):
    """Limits new indexes to the sample's states, since indexing every ZIP code takes seconds."""
    filter_by = zipcodes.filter_by
    monkeypatch.setattr(
        zipcodes, "filter_by", lambda state: filter_by(state=state) if state in ("CA", "IL") else []
    )


@pytest.fixture(autouse=True)
def data(invented, monkeypatch):
    monkeypatch.setenv("MEDICARE_DATA", str(invented))
