"""Finds the files of a pretrained model, in a folder or on the Hugging Face Hub."""

from collections.abc import Callable
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

from assistant._training.progress import Progress

_PROBE_SECONDS = 5
_WORTH_A_NOTE = 10**7  # bytes

Repository = Callable[[str], Path | None]  # finds a model's file by its name


def in_folder(folder: Path, name: str) -> Path | None:
    return folder / name if (folder / name).is_file() else None


def in_hub_cache(repository: str, name: str) -> Path | None:
    path = huggingface_hub.try_to_load_from_cache(repository, name)
    return Path(path) if isinstance(path, str) else None


class HubDownloader:
    """Downloads what the cache lacks, until the first failure."""

    def __init__(self, repository: str, progress: Progress) -> None:
        self._repository = repository
        self._progress = progress
        self.failure: Exception | None = None

    def find(self, name: str) -> Path | None:
        if (path := in_hub_cache(self._repository, name)) or self.failure:
            return path
        try:
            # A download retries for a long time. One request tells whether there is a network.
            url = huggingface_hub.hf_hub_url(self._repository, name)
            size = huggingface_hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS).size or 0
            if size > _WORTH_A_NOTE:
                self._progress.note(
                    f"  Downloading {self._repository}/{name} ({size / 1e6:.0f} MB), this once"
                )
            return Path(huggingface_hub.hf_hub_download(self._repository, name))
        except RepositoryNotFoundError:
            self.failure = LookupError("the hub has no such model, or it is private")
        except Exception as error:  # the hub's client raises those of its HTTP library too
            if not (isinstance(error, HfHubHTTPError) and error.response.status_code == 404):
                self.failure = error
        return None
