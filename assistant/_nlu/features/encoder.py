"""The pretrained sentence encoder: one pass gives a sentence's vector and its tokens' vectors."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import msgspec
import numpy as np
import onnxruntime
from msgspec import field
from tokenizers import Tokenizer

from assistant._arrays import Array, Files, unpack_arrays
from assistant._nlu.features.tokens import Token, covering

MODEL = "model.onnx"
TOKENIZER = "tokenizer.json"
SPEC = "encoder.json"
HEAD = "head.npz"  # the dense layers after the pooling, and a centre to subtract

MAX_WINDOW = 256
_MAX_PIECES = 1024
_UNKNOWN_PIECES = ("[UNK]", "<unk>")

_Pooling = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
_POOLINGS: dict[_Pooling, Callable[[Array], Array]] = {
    "cls": lambda rows: rows[0],
    "max": lambda rows: rows.max(axis=0),
    "mean": lambda rows: rows.mean(axis=0),
    "mean_sqrt_len_tokens": lambda rows: rows.sum(axis=0) / len(rows) ** 0.5,
    "weightedmean": lambda rows: np.average(rows, axis=0, weights=np.arange(len(rows)) + 1),
    "lasttoken": lambda rows: rows[-1],
}
_Activation = Literal["Identity", "Tanh"]  # of a dense layer


class EncoderSpec(msgspec.Struct, frozen=True):
    pooling: tuple[_Pooling, ...] = field(name="pooling", default=("mean",))  # concatenated
    activations: tuple[_Activation, ...] = field(name="activations", default=())
    window: int = field(name="window", default=MAX_WINDOW)  # word pieces in one pass


class Vectors(NamedTuple):
    sentence: Array  # of length 1, less the share of the word pieces that are unknown
    tokens: Array  # one row per token, in half precision since training holds them all in memory


class Encoder:
    """Encodes one text at a time: int8 scales are chosen per call, so a batch would leak."""

    def __init__(self, files: Files) -> None:
        self._spec = msgspec.json.decode(files.get(SPEC, b"{}"), type=EncoderSpec)
        self._head = unpack_arrays(files[HEAD]) if HEAD in files else {}
        self._tokenizer = Tokenizer.from_str(files[TOKENIZER].decode())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._unknown = {self._tokenizer.token_to_id(piece) for piece in _UNKNOWN_PIECES}
        probe = self._tokenizer.encode("a")
        own = [index for index, part in enumerate(probe.sequence_ids) if part is not None]
        self._opening, self._closing = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers bring their own threads
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            files[MODEL], options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        if self._run(probe.ids).ndim != 2:
            raise ValueError("the ONNX model's first output is not a vector for each token")

    def encode(
        self, text: str, tokens: list[Token], on_start: Callable[[], None] | None = None
    ) -> Vectors:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        pieces, size = encoding.ids[:_MAX_PIECES], self._spec.window
        if on_start:
            on_start()
        windows = [
            self._run(pieces[start : start + size]) for start in range(0, len(pieces) or 1, size)
        ]
        # Every emoji is the same unknown piece, which must not make them look alike.
        known = sum(piece not in self._unknown for piece in pieces) / max(len(pieces), 1)
        sentence = self._pooled(np.concatenate(windows)) * known

        first, last = len(self._opening), -len(self._closing) or None
        rows = np.concatenate([window[first:last] for window in windows])
        return Vectors(sentence, by_token(rows, encoding.offsets, tokens))

    def _pooled(self, rows: Array) -> Array:
        vector = np.concatenate([_POOLINGS[mode](rows) for mode in self._spec.pooling])
        for index, activation in enumerate(self._spec.activations):
            vector = self._head[f"weight{index}"] @ vector + self._head.get(f"bias{index}", 0)
            vector = np.tanh(vector) if activation == "Tanh" else vector
        if "centre" in self._head:
            vector = vector / np.linalg.norm(vector) - self._head["centre"]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def _run(self, pieces: list[int]) -> Array:
        ids = np.array([self._opening + pieces + self._closing or [0]], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        inputs = {name: feed[name] for name in self._inputs}
        hidden: Array = self._session.run([self._output], inputs)[0][0]
        return hidden


def by_token(rows: Array, spans: list[tuple[int, int]], tokens: list[Token]) -> Array:
    """For each token, the mean of the rows whose spans of characters overlap it."""
    sums = np.zeros((len(tokens), rows.shape[1]), np.float32)
    counts = [0] * len(tokens)
    for row, (start, end) in zip(rows, spans, strict=False):
        for index in covering(tokens, start, end):
            sums[index] += row
            counts[index] += 1
    return (sums / np.maximum(counts, 1, dtype=np.float32)[:, None]).astype(np.float16)
