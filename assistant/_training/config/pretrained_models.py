"""Finds the pretrained models that a config names. Imports nothing heavy and calls no network."""

import importlib.util
import json
import re
from dataclasses import dataclass
from pathlib import Path

from assistant._nlu.features.options import SpacyModel

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MODULES = "modules.json"  # marks a sentence encoder, and lists its layers

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# They publish the plain language models that Rasa's documentation names.
_PLAIN_PUBLISHERS = {"distilbert", "FacebookAI", "google-bert", "openai-community", "rasa", "xlnet"}


@dataclass(frozen=True)
class EncoderChoice:
    """A sentence encoder on the Hugging Face Hub, or in a folder."""

    name: str = "Xenova/all-MiniLM-L6-v2"
    knows_language: bool = True
    folder_state: str | None = None  # set for a folder, so that an edit to it retrains
    named: bool = False  # by the config
    fallback: "EncoderChoice | None" = None

    @property
    def required(self) -> bool:
        return self.named and self.fallback is None


def encoder_for(language: str) -> EncoderChoice:
    if language == "en":
        return EncoderChoice()
    return EncoderChoice(MULTILINGUAL, fallback=EncoderChoice(knows_language=False))


def named_encoder(name: str, project: Path) -> EncoderChoice | None:
    """Returns None if the name is neither a folder nor of the form `owner/model`."""
    if folder := _folder(name, project):
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        state = [(str(p.relative_to(folder)), p.stat().st_size, p.stat().st_mtime) for p in files]
        return EncoderChoice(str(folder), folder_state=repr(state), named=True)
    return EncoderChoice(name, named=True) if _REPOSITORY.fullmatch(name) else None


def may_encode_sentences(choice: EncoderChoice) -> bool:
    """Whether it may be a sentence encoder. For a repository, only the hub knows for sure."""
    if choice.folder_state is not None:
        return Path(choice.name, MODULES).is_file()
    return choice.name.partition("/")[0] not in _PLAIN_PUBLISHERS


def installed_spacy_model(name: str, project: Path) -> SpacyModel | None:
    """Finds the pipeline in a package or folder of that name. Rasa 1.x names just a language."""
    if importlib.util.find_spec("spacy") is None:
        return None
    sized = [
        f"{name}_core_{genre}_{size}" for size in ("md", "lg", "sm") for genre in ("web", "news")
    ]
    for package in filter(str.isidentifier, [name, *sized]):
        spec = importlib.util.find_spec(package)
        if spec and spec.origin and (version := _spacy_version(Path(spec.origin).parent)):
            return SpacyModel(package, version)
    if (folder := _folder(name, project)) and (version := _spacy_version(folder)):
        return SpacyModel(str(folder), version)
    return None


def _spacy_version(folder: Path) -> str | None:
    try:
        return str(json.loads((folder / "meta.json").read_bytes())["version"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _folder(name: str, project: Path) -> Path | None:
    try:
        folder = project / Path(name).expanduser()
        return folder.resolve() if folder.is_dir() else None
    except (OSError, RuntimeError):
        return None
