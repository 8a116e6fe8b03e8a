"""The files of a pretrained model, in a folder or on the Hugging Face Hub."""

from pathlib import Path
from typing import Protocol

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

from assistant._training.progress import Progress

_PROBE_SECONDS = 5
_WORTH_A_NOTE = 10**7  # bytes


class Repository(Protocol):
    def find(self, name: str) -> Path | None: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def find(self, name: str) -> Path | None:
        return self._path / name if (self._path / name).is_file() else None


class Downloaded:
    """What the hub's local cache holds of a repository."""

    def __init__(self, repository: str) -> None:
        self._repository = repository

    def find(self, name: str) -> Path | None:
        path = huggingface_hub.try_to_load_from_cache(self._repository, name)
        return Path(path) if isinstance(path, str) else None


class Hub(Downloaded):
    """Downloads what the cache lacks, until the first failure."""

    def __init__(self, repository: str, progress: Progress) -> None:
        super().__init__(repository)
        self._progress = progress
        self.failure: Exception | None = None

    def find(self, name: str) -> Path | None:
        if (path := super().find(name)) or self.failure:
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
