"""Exports a transformer to ONNX and checks the result. `exporting` runs this as a process."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from tokenizers import Tokenizer

from assistant._arrays import Array
from assistant._training.encoders.quantise import quantise

_TRIALS = (
    "hi",
    "Please move 250 dollars from my savings to Anna's account tomorrow.",
    "Wo ist der Bahnhof? 我想订一张去北京的票。 " * 3,
)
_MIN_COSINE = 0.99
# These would have transformers fetch code, or read other files than the weights.
_UNTRUSTED_KEYS = {"auto_map", "quantization_config", "transformers_weights"}


class _TokenVectors(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor) -> Any:
        return self.model(input_ids=input_ids)[0]


def export(config: Path, weights: Path, tokenizer: Tokenizer, output: Path) -> None:
    """Exports with 8-bit weights, unless that changes the vectors too much."""
    tokenizer.no_padding()
    trials = [np.array([tokenizer.encode(text).ids]) for text in _TRIALS]
    expected = _trace(_TokenVectors(_load(config, weights)).eval(), trials, output)
    small = onnx.load(output)
    quantise(small)
    if _agrees(content := small.SerializeToString(), trials, expected):
        output.write_bytes(content)
    elif not _agrees(output.read_bytes(), trials, expected):
        raise ValueError("the exported model's vectors differ from the original's")


@torch.no_grad()
def _trace(network: _TokenVectors, trials: list[Array], output: Path) -> list[Array]:
    """Exports the network to ONNX, and returns its outputs for the test inputs."""
    answers = [network(torch.from_numpy(ids)).numpy() for ids in trials]
    torch.onnx.export(
        network,
        (torch.from_numpy(trials[1]),),
        str(output),
        input_names=["input_ids"],
        output_names=["last_hidden_state"],
        dynamic_axes={name: {1: "pieces"} for name in ("input_ids", "last_hidden_state")},
        opset_version=17,
        dynamo=False,
    )
    return answers


def _load(path: Path, weights: Path) -> Any:
    given = json.loads(path.read_bytes())
    kept = {k: v for k, v in given.items() if k not in _UNTRUSTED_KEYS and not k.startswith("_")}
    if "auto_map" in given or given.get("model_type") not in transformers.CONFIG_MAPPING:
        raise ValueError("it needs code of its own, which is never run")
    config = transformers.AutoConfig.for_model(**kept)
    kind: Any = transformers.AutoModel
    if type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
        kind = transformers.AutoModelForTextEncoding  # without the decoder that T5 has
    model, report = kind.from_pretrained(
        weights.parent,
        config=config,
        attn_implementation="eager",
        dtype=torch.float32,
        local_files_only=True,
        output_loading_info=True,
        trust_remote_code=False,
        use_safetensors=True,
    )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"its weights lack {missing[0]}")
    return model


def _agrees(model: bytes, trials: list[Array], expected: list[Array]) -> bool:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    for ids, wanted in zip(trials, expected, strict=True):
        found = session.run(None, {"input_ids": ids})[0]
        lengths = np.linalg.norm(found, axis=2) * np.linalg.norm(wanted, axis=2)
        if not ((found * wanted).sum(axis=2) / lengths).mean() >= _MIN_COSINE:
            return False
    return True


if __name__ == "__main__":
    config_path, weights_path, output_path = map(Path, sys.argv[1:])
    answer, sys.stdout = sys.stdout, sys.stderr  # libraries print too
    try:
        pieces = Tokenizer.from_buffer(sys.stdin.buffer.read())
        export(config_path, weights_path, pieces, output_path)
    except Exception as error:
        answer.write(str(error).strip().partition("\n")[0] or type(error).__name__)
        raise
