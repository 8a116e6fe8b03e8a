"""Screens text for abuse, with a list of words and with a classifier over sentence vectors."""

import hashlib
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from assistant._errors import AssistantError
from assistant._model.archive import find_archive, read_archive, under
from assistant._nlu.features.encoder import MODEL, Encoder
from assistant._training.config.pretrained_models import EncoderChoice
from assistant._training.progress import Progress

NOTICE = (
    "Both sides are screened for abuse in English, by {}. The screen misses some abuse, other "
    "languages and polite but harmful text. It stops some innocent messages, such as remarks "
    "about a group of people. It is no safeguard for a public service."
)
WEIGHTS = Path(__file__).with_name("safety_weights.json")  # written by benchmarks/safety.py

# Model-written. A `*` stands for any ending.
_BLOCKLIST = """
    fuck*, motherfuck*, shit, shits, shitty, shithead*, bullshit, bitch*, cunt*, asshole*,
    bastard*, dickhead*, cocksucker*, twat*, wanker*, whore*, slut*, piss off, retard, retards,
    retarded, nigger*, nigga*, faggot*, kike*, wetback*, tranny, idiot, idiots, moron*, scumbag*,
    blowjob*, porn*, rape you, kill yourself, kys, go die, hope you die, i will kill you,
    ill kill you, going to kill you, gonna kill you, i hate you, arsehole*
"""
_LEETSPEAK = str.maketrans("013457@$", "oieastas", "'\u2019")
_WINDOW = 16  # words


class WordFilter:
    def __init__(self, more: Iterable[str] = ()) -> None:
        entries = [*_BLOCKLIST.split(","), *more]
        phrases = [(_normalize(entry), entry.strip().endswith("*")) for entry in entries]
        patterns = (re.escape(words) + r"\w*" * is_prefix for words, is_prefix in phrases if words)
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")

    def matches(self, text: str) -> bool:
        return self._pattern.search(_normalize(text)) is not None


class Weights(msgspec.Struct):
    credit: list[str]
    encoder_sha256: str  # of the ONNX model whose vectors they were fitted on
    threshold: float
    coefficients: list[float]


class AbuseClassifier:
    """A linear model over the vectors of the default sentence encoder."""

    def __init__(self, weights: Weights, encoder: Encoder) -> None:
        self._weights = weights
        self._encoder = encoder

    def score(self, text: str) -> float:
        """Returns the score of the text's most abusive passage."""
        vectors = (self._encoder.encode(part, []).sentence for part in {*passages(text)})
        return max((float(v @ self._weights.coefficients) for v in vectors), default=-np.inf)

    def matches(self, text: str) -> bool:
        return self.score(text) > self._weights.threshold


def load_classifier(model_file: str, progress: Progress) -> AbuseClassifier:
    """Loads the classifier. If `model_file` holds its encoder, that needs no network."""
    weights = msgspec.json.decode(WEIGHTS.read_bytes(), type=Weights)
    with suppress(AssistantError, OSError):  # it need not be an archive
        files = read_archive(find_archive(Path(model_file)), sys.maxsize).files
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() == weights.encoder_sha256:
                encoder = Encoder(under(name.removesuffix(f"/{MODEL}"), files))
                return AbuseClassifier(weights, encoder)
    try:
        # A serving-only environment lacks the hub's client.
        from assistant._training.encoders.download import fetch_encoder

        return AbuseClassifier(weights, Encoder(fetch_encoder(EncoderChoice(), progress)))
    except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise AssistantError(
            f"The classifier's encoder, {EncoderChoice().name}, could not be downloaded or loaded "
            f"({cause}). Only the word list, --safety string_matcher, works without it."
        ) from None


def passages(text: str) -> Iterator[str]:
    """Yields the whole text, then its sentences in overlapping windows.

    One vector averages a long text, so a short insult would be lost in it.
    """
    text = re.sub(r"[^\w\s!-~\u2019]", " ", _visible(text))  # emoji would shrink the vector
    if whole := " ".join(text.split()):
        yield whole
    for sentence in re.split(r"(?<=[.!?])\s|\n", text):
        words = re.findall(r"\S{1,40}", sentence)  # so that the encoder cuts no window short
        for start in range(0, max(len(words) - _WINDOW // 2, bool(words)), _WINDOW // 2):
            yield " ".join(words[start : start + _WINDOW])


def _visible(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


def _normalize(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _visible(text).translate(_LEETSPEAK)))
