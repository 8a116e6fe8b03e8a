"""Gets the sentence encoder's files, from the local cache if it has them."""

from pathlib import Path

import huggingface_hub

from assistant._nlu.encoder import MODEL, TOKENIZER
from assistant._training.nlu.plan import EncoderChoice
from assistant._training.progress import Progress

_PROBE_SECONDS = 5


def fetch_encoder(choice: EncoderChoice, progress: Progress) -> dict[str, bytes]:
    sources = {MODEL: choice.model_file, TOKENIZER: "tokenizer.json"}
    return {name: _fetch(choice.repository, source, progress) for name, source in sources.items()}


def _fetch(repository: str, source: str, progress: Progress) -> bytes:
    path = huggingface_hub.try_to_load_from_cache(repository, source)
    if not isinstance(path, str):
        # A download retries for a long time. One request tells whether there is a network.
        url = huggingface_hub.hf_hub_url(repository, source)
        huggingface_hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS)
        progress.note(f"  Downloading {repository}/{source}, this once")
        path = huggingface_hub.hf_hub_download(repository, source)
    return Path(path).read_bytes()
