"""Where each part of a bot's model is in its archive."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from assistant._dialogue.model import DialogueModel
from assistant._model.archive import Archive, Files, damaged, into, read_archive, under
from assistant._model.domain_schema import decode_domain, encode_domain
from assistant._model.migrations import FORMAT_VERSION, migrate
from assistant._project.model.domain import Domain

_DOMAIN = "domain.json"
_DIALOGUE = "dialogue.json"
_NLU = "nlu"
_POLICY = "policy"


class Part(NamedTuple):
    """The files of something that is slow to train, and a digest of its inputs."""

    files: Files
    fingerprint: str


@dataclass(frozen=True)
class StoredModel:
    domain: Domain
    dialogue: DialogueModel | None
    nlu: Part | None
    policy: Part | None  # the learned policy


def pack_model(model: StoredModel) -> Archive:
    archive = Archive({_DOMAIN: encode_domain(model.domain)}, {}, FORMAT_VERSION)
    if model.dialogue:
        archive.files[_DIALOGUE] = msgspec.json.encode(model.dialogue)
    for folder, part in ((_NLU, model.nlu), (_POLICY, model.policy)):
        if part:
            archive.files.update(into(folder, part.files))
            archive.fingerprints[folder] = part.fingerprint
    return archive


def read_model(path: Path) -> tuple[StoredModel, str]:
    """Reads an archive of any released format. Also returns the model's id."""
    stored = read_archive(path, FORMAT_VERSION)
    try:
        inputs = [stored.fingerprints, stored.files[_DOMAIN], stored.files.get(_DIALOGUE)]
        files = migrate(stored.files, stored.version)
        domain, dialogue = decode_domain(files[_DOMAIN]), None
        if _DIALOGUE in files:
            dialogue = msgspec.json.decode(files[_DIALOGUE], type=DialogueModel)
    except (KeyError, ValueError, msgspec.DecodeError) as error:
        raise damaged(path, str(error)) from None

    def part(folder: str) -> Part | None:
        found = under(folder, files)
        return Part(found, stored.fingerprints.get(folder, "")) if found else None

    model_id = hashlib.sha256(msgspec.msgpack.encode(inputs)).hexdigest()[:32]
    return StoredModel(domain, dialogue, part(_NLU), part(_POLICY)), model_id
