import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# No test may call a service that it did not start.
os.environ["RASA_DUCKLING_HTTP_URL"] = "off"
os.environ["MEDICARE_API_URL"] = "off"


@pytest.fixture(scope="session")
def shared():
    """The folder of real bots, corpora and CMS files beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the ../shared folder of real bots and corpora")
    return SHARED
