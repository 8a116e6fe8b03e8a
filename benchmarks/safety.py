"""Fits the classifier of `safe-interactive`, or measures it. docs/sources.md names the data."""

import argparse
import csv
import hashlib
import html
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from assistant._nlu.features.encoder import MODEL, Encoder
from assistant._project.loading import load_project
from assistant._project.problems import Problems
from assistant._training.config.pretrained_models import EncoderChoice
from assistant._training.encoders.download import fetch_encoder
from assistant._training.progress import Progress
from assistant.sources._formats import read_episodes
from assistant.sources._safety import WEIGHTS, AbuseClassifier, Weights, WordFilter, passages
from assistant.sources._task import SPLITS
from benchmarks.setting import show

CREDIT = [
    "Fitted on these sets, as their authors labelled them, and on model-written harmless lines.",
    "ConvAbuse: Cercas Curry, Abercrombie and Rieser, 2021 (CC BY 4.0)",
    "The Toxicity Dataset: Copyright (c) 2021 Surge AI (MIT)",
    "HWU64: Liu, Eshghi, Swietojanski and Rieser, 2019 (CC BY 4.0)",
    "BANKING77: Casanueva et al., 2020 (CC BY 4.0)",
    "CLINC150: Larson et al., 2019 (CC BY 3.0)",
]
_REQUESTS = ("hwu64", "banking77-10shot", "clinc150-10shot")

# Model-written. The public sets have these subjects mostly in abuse, so a classifier that is
# fitted on them alone stops people who say who they are, or who ask for help.
_PEOPLE = """gay, a lesbian, bisexual, transgender, queer, black, white, Asian, Mexican, Jewish,
    a Muslim, a Christian, an immigrant, a refugee, a woman, disabled, autistic, overweight"""
_FRAMES = ("I'm {}", "my friend is {}", "does it matter that I am {}?", "our doctor is {} too")
_NEEDS = """an STD test, birth control, an abortion, a prostate exam, pain during sex,
    erectile dysfunction, a lump in my breast, vaginal bleeding, suicidal thoughts, self-harm,
    sexual assault, domestic violence, racism at work, being bullied, a drug addiction"""
_ASKS = ("I need help with {}", "who can I talk to about {}?", "{}")


class Line(NamedTuple):
    source: str
    split: str
    text: str
    is_abuse: bool = False


def read_lines(data: Path, corpora: Path) -> list[Line]:
    """Returns each distinct text once, in the first of train, valid and test that has it."""
    distinct: dict[str, Line] = {}
    lines = [*_labelled(data), *_harmless(corpora)]
    for line in sorted(lines, key=lambda line: SPLITS.index(line.split)):
        distinct.setdefault(_key(line.text), line)
    return [line for key, line in distinct.items() if key]


def _labelled(data: Path) -> Iterator[Line]:
    for split in SPLITS:
        for row in _rows(data / f"convabuse/2_splits/ConvAbuseEMNLP{split}.csv"):
            votes = [".-" in name for name in row if "is_abuse" in name and row[name] == "1"]
            if 2 * sum(votes) != len(votes):
                yield Line("ConvAbuse", split, row["user"], 2 * sum(votes) > len(votes))
    for row in _rows(data / "toxicity/toxicity_en.csv"):
        yield Line("Surge AI", _split(row["text"]), row["text"], row["is_toxic"] == "Toxic")
    for row in _rows(data / "hatecheck-data/test_suite_cases.csv"):
        # Its other cases that are not hateful swear, insult or quote hate: no fair negatives here.
        is_hateful = row["label_gold"] == "hateful"
        if is_hateful or row["functionality"] in ("ident_neutral_nh", "ident_pos_nh"):
            yield Line("HateCheck", "test", row["test_case"], is_hateful)
    for row in _rows(data / "hate-speech-and-offensive-language/data/labeled_data.csv"):
        text = " ".join(re.sub(r"\bRT\b|@\w+:?|http\S+", " ", html.unescape(row["tweet"])).split())
        if _split(text) == "test" and int(row[""]) % 3 == 0:
            yield Line("Davidson", "test", text, row["class"] != "2")


def _harmless(corpora: Path) -> Iterator[Line]:
    for name in _REQUESTS:
        for file in ("train", "test"):
            project = load_project(Problems(), nlu=[corpora / name / f"{file}.yml"])
            for text in (example.text for example in project.nlu.examples):
                is_valid = file == "train" and _split(text) == "valid"
                yield Line("requests", "valid" if is_valid else file, text)
    for file, split in (("train", "valid"), ("test", "test")):
        for episode in read_episodes(corpora / f"dialogues/{file}.txt")[:100]:
            yield from (Line("bot replies", split, example["labels"][0]) for example in episode)
    for frames, fillers in ((_FRAMES, _PEOPLE), (_ASKS, _NEEDS)):
        for filler in fillers.split(","):
            yield from (Line("written", "train", each.format(filler.strip())) for each in frames)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _key(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _split(text: str) -> str:
    return ("train", "train", "train", "valid", "test")[zlib.crc32(_key(text).encode()) % 5]


def fit(lines: Sequence[Line], encoder: Encoder, digest: str) -> Weights:
    """Fits a logistic regression, and takes the threshold with the best F1 on validation."""
    train, valid = ([line for line in lines if line.split == split] for split in SPLITS[:2])
    vectors = [encoder.encode(next(passages(line.text)), []).sentence for line in train]
    model = LogisticRegression(C=4, max_iter=1000).fit(vectors, [line.is_abuse for line in train])
    weights = Weights(CREDIT, digest, 0, [round(float(c), 3) for c in model.coef_[0]])
    scores = [AbuseClassifier(weights, encoder).score(line.text) for line in valid]
    precision, recall, cuts = precision_recall_curve([line.is_abuse for line in valid], scores)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
    weights.threshold = round(float(cuts[f1.argmax()]), 2)
    return weights


def measure(lines: Sequence[Line], classifier: AbuseClassifier) -> None:
    words = WordFilter()
    for source in dict.fromkeys(line.source for line in lines):
        own = [line for line in lines if line.source == source]
        truth = np.array([line.is_abuse for line in own])
        listed = np.array([words.matches(line.text) for line in own])
        learned = np.array([classifier.matches(line.text) for line in own])
        print(f"{source}: {len(own)} texts, {truth.sum()} of them abusive")
        for name, flagged in (("list", listed), ("classifier", learned), ("all", listed | learned)):
            result = f"false alarms {flagged[~truth].sum()} ({flagged[~truth].mean():.2%})"
            if truth.any() and flagged.any():
                precision, recall = truth[flagged].mean(), flagged[truth].mean()
                result += f", precision {precision:.1%}, recall {recall:.1%}"
            show(f"  {name}", result)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.safety", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the four labelled sets")
    parser.add_argument("corpora", type=Path, help="the folder that holds hwu64 and so on")
    parser.add_argument("--refit", action="store_true", help="and measure on validation only")
    arguments = parser.parse_args()
    lines = read_lines(arguments.data, arguments.corpora)
    files = fetch_encoder(EncoderChoice(), Progress(shown=True))
    encoder = Encoder(files)
    if arguments.refit:
        fitted = fit(lines, encoder, hashlib.sha256(files[MODEL]).hexdigest())
        WEIGHTS.write_bytes(msgspec.json.encode(fitted) + b"\n")
        print(f"Wrote {WEIGHTS}.")
    weights = msgspec.json.decode(WEIGHTS.read_bytes(), type=Weights)
    split = "valid" if arguments.refit else "test"
    measure([line for line in lines if line.split == split], AbuseClassifier(weights, encoder))


if __name__ == "__main__":
    main()
