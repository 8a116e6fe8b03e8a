"""Gets a sentence encoder: from what is on disk if that will do, else from the hub."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from assistant._arrays import pack_arrays, unpack_arrays
from assistant._errors import AssistantError
from assistant._nlu.features.encoder import HEAD, MODEL, TOKENIZER, Encoder
from assistant._training.config.pretrained_models import MODULES, EncoderChoice
from assistant._training.encoders import repository
from assistant._training.encoders.centring import common_component
from assistant._training.encoders.exporting import cached_export, export, require_export_libraries
from assistant._training.encoders.layout import read_layout, require
from assistant._training.progress import Progress

_SMALL = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx")
_EXACT = ("onnx/model.onnx", "model.onnx")
_WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class FetchedEncoder:
    choice: EncoderChoice
    files: dict[str, bytes]
    encoder: Encoder


class _PlainModelError(Exception):
    """The model is a plain language model, and not a sentence encoder."""


def best_encoder(choice: EncoderChoice, progress: Progress) -> tuple[FetchedEncoder | None, bool]:
    """Returns the choice or its first available fallback, and whether a retry may do better."""
    try:
        return _fetch(choice, progress), False
    except _PlainModelError:
        assert choice.fallback
        progress.note(
            f"  {choice.name} is not a sentence encoder, so {choice.fallback.name} replaces it."
        )
        return best_encoder(choice.fallback, progress)
    except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        problem = f"The sentence encoder {choice.name} could not be downloaded or loaded ({cause})."
    if choice.required:
        raise AssistantError(f"{problem} Correct 'encoder' in the config, or remove it.")
    if choice.fallback is None:
        instead = "sparse features alone, which understand paraphrases less well"
    elif choice.fallback.knows_language:
        instead = choice.fallback.name
    else:
        instead = "an encoder that knows only English, so the model leans on spelling"
    progress.warn(f"{problem} Training goes on with {instead}. The next one will try again.")
    return best_encoder(choice.fallback, progress)[0] if choice.fallback else None, True


def fetch_encoder(choice: EncoderChoice, progress: Progress) -> dict[str, bytes]:
    return _fetch(choice, progress).files


def _fetch(choice: EncoderChoice, progress: Progress) -> FetchedEncoder:
    if choice.folder_state is not None:
        find = partial(repository.in_folder, Path(choice.name))
        return _assemble(choice, find, progress, may_export=True)
    find = partial(repository.in_hub_cache, choice.name)
    with suppress(Exception):  # the attempt below either fixes the problem or reports it
        return _assemble(choice, find, progress, may_export=False)
    hub = repository.HubDownloader(choice.name, progress)
    try:
        return _assemble(choice, hub.find, progress, may_export=True)
    except (LookupError, _PlainModelError) as error:
        raise hub.failure or error from None


def _assemble(
    choice: EncoderChoice, find: repository.Repository, progress: Progress, may_export: bool
) -> FetchedEncoder:
    if choice.named and not choice.required and not find(MODULES):
        require(find, "config.json")
        raise _PlainModelError
    files = read_layout(find)
    problem: Exception = LookupError(
        f"it has neither an ONNX file nor {_WEIGHTS}, and pickled weights are never loaded"
    )
    # A named encoder's exact file comes first, since third parties' quantised ones can be far off.
    for name in (*_EXACT, *_SMALL) if choice.named else (*_SMALL, *_EXACT):
        if path := find(name):
            try:
                return _loaded(choice, files | {MODEL: path.read_bytes()})
            except Exception as error:  # ONNX Runtime has no narrower class
                problem = error
    config = find("config.json")
    if config and may_export and not config.with_name(_WEIGHTS).exists():
        require_export_libraries()  # before a long download
    weights = find(_WEIGHTS)
    if not config or not weights:
        raise problem
    if (model := cached_export(config, weights)) is None:
        if not may_export:
            raise problem
        require_export_libraries()
        progress.note(f"  Exporting {choice.name} to ONNX")
        model = export(config, weights, files[TOKENIZER])
    return _loaded(choice, files | {MODEL: model})


def _loaded(choice: EncoderChoice, files: dict[str, bytes]) -> FetchedEncoder:
    encoder = Encoder(files)
    if choice.named and (centre := common_component(encoder)) is not None:
        files[HEAD] = pack_arrays(unpack_arrays(files[HEAD]) | {"centre": centre})
        encoder = Encoder(files)
    return FetchedEncoder(choice, files, encoder)
