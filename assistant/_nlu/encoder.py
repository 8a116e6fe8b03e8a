"""The pretrained sentence encoder: one pass gives a sentence's vector and its tokens' vectors."""

from typing import NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from assistant._nlu.files import Array, Files
from assistant._nlu.tokens import Token, covering

MODEL = "model.onnx"
TOKENIZER = "tokenizer.json"

_WINDOW = 256  # word pieces in one pass
_MAX_WINDOWS = 4
_UNKNOWN_PIECES = ("[UNK]", "<unk>")


class Vectors(NamedTuple):
    sentence: Array  # of length 1, or shorter by the share of the text that the encoder cannot read
    tokens: Array  # a row a token; half precision, since training holds all of them in memory


class Encoder:
    """Encodes one text at a time: int8 scales are chosen per call, so a batch would leak."""

    def __init__(self, files: Files) -> None:
        self._tokenizer = Tokenizer.from_str(files[TOKENIZER].decode())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._unknown = {self._tokenizer.token_to_id(piece) for piece in _UNKNOWN_PIECES}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers bring their own threads
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            files[MODEL], options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]

    def encode(self, text: str, tokens: list[Token]) -> Vectors:
        encoding = self._tokenizer.encode(text)
        opening, *pieces, closing = encoding.ids
        pieces = pieces[: _WINDOW * _MAX_WINDOWS]
        windows = [
            self._run([opening, *pieces[start : start + _WINDOW], closing])
            for start in range(0, max(len(pieces), 1), _WINDOW)
        ]
        sentence = np.concatenate(windows).mean(axis=0)
        # Every emoji is the same unknown piece, which must not make them look alike.
        known = sum(piece not in self._unknown for piece in pieces) / max(len(pieces), 1)
        sentence *= known / np.linalg.norm(sentence)

        rows = np.concatenate([window[1:-1] for window in windows])
        sums = np.zeros((len(tokens), rows.shape[1]), np.float32)
        counts = np.zeros((len(tokens), 1), np.float32)
        for row, (start, end) in zip(rows, encoding.offsets[1:], strict=False):
            for index in covering(tokens, start, end):
                sums[index] += row
                counts[index] += 1
        return Vectors(sentence, (sums / np.maximum(counts, 1)).astype(np.float16))

    def _run(self, pieces: list[int]) -> Array:
        ids = np.array([pieces], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        hidden: Array = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return hidden
