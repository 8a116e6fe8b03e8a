"""Reads the tokenizer, pooling and dense layers of a Sentence Transformers model."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

from assistant._arrays import Array, pack_arrays
from assistant._nlu.features.encoder import HEAD, MAX_WINDOW, SPEC, TOKENIZER, EncoderSpec
from assistant._training.config.pretrained_models import MODULES
from assistant._training.encoders.exporting import require_export_libraries
from assistant._training.encoders.repository import Repository

_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def read_layout(find: Repository) -> dict[str, bytes]:
    """Returns all of an encoder's files but the ONNX model."""
    pooling: list[str] = []
    activations: list[str] = []
    head: dict[str, Array] = {}
    for module in _optional(find, MODULES) or ():
        kind, folder = module["type"].rpartition(".")[2], module["path"]
        if kind == "Normalize" or (kind == "Transformer" and not folder):
            continue
        if kind not in {"Pooling", "Dense"} or not re.fullmatch(r"\w+", folder):
            raise ValueError(f"its module {kind} in '{folder}' is not supported")
        config = json.loads(require(find, f"{folder}/config.json").read_bytes())
        if kind == "Pooling":
            modes = config.get("pooling_mode") or [m for k, m in _POOLINGS.items() if config.get(k)]
            pooling = [modes] if isinstance(modes, str) else modes
        else:
            head |= _dense(find, folder, len(activations))
            activations.append(config["activation_function"].rpartition(".")[2])
    limits = _optional(find, "sentence_bert_config.json") or {}
    window = min(MAX_WINDOW, (limits.get("max_seq_length") or 512) - 2)
    spec = {"pooling": pooling or ["mean"], "activations": activations, "window": window}
    return {
        SPEC: msgspec.json.encode(msgspec.convert(spec, EncoderSpec)),
        HEAD: pack_arrays(head),
        TOKENIZER: _tokenizer(find),
    }


def require(find: Repository, name: str) -> Path:
    if path := find(name):
        return path
    raise LookupError(f"it has no {name}")


def _optional(find: Repository, name: str) -> Any:
    path = find(name)
    return json.loads(path.read_bytes()) if path else None


def _dense(find: Repository, folder: str, index: int) -> dict[str, Array]:
    require_export_libraries()
    from safetensors.numpy import load_file

    layer = load_file(require(find, f"{folder}/model.safetensors"))
    return {f"{name.rpartition('.')[2]}{index}": values for name, values in layer.items()}


def _tokenizer(find: Repository) -> bytes:
    if path := find("tokenizer.json") or find("onnx/tokenizer.json"):
        return path.read_bytes()
    if vocabulary := find("vocab.txt"):
        config = _optional(find, "tokenizer_config.json") or {}
        lowercase = config.get("do_lower_case", True)
        return str(BertWordPieceTokenizer(str(vocabulary), lowercase=lowercase).to_str()).encode()
    raise LookupError("it has no tokenizer.json")
