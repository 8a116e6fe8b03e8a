"""Scores replies against labels, as ParlAI does."""

import string
from collections import Counter, defaultdict
from collections.abc import Mapping

from assistant.sources._agent import Message, labels_of, text_of

_NO_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation))


def _normalized(text: str) -> tuple[str, ...]:
    words = text.lower().translate(_NO_PUNCTUATION).split()
    return tuple(word for word in words if word not in ("a", "an", "the"))


class Metrics:
    def __init__(self) -> None:
        self._count = 0
        self._values: dict[str, list[float]] = defaultdict(list)
        self._ngrams: dict[int, Counter[tuple[str, ...]]] = {1: Counter(), 2: Counter()}

    def add(self, example: Message, reply: Message) -> None:
        self._count += 1
        values, guess = self._values, _normalized(text_of(reply))
        if labels := [*map(_normalized, labels_of(example))]:
            values["accuracy"].append(guess in labels)
            overlaps = zip(*(_overlap(guess, label) for label in labels), strict=True)
            for name, each in zip(("precision", "recall", "f1"), overlaps, strict=True):
                values[name].append(max(each))
            if ranked := [*map(_normalized, (reply.get("text_candidates") or [])[:100])]:
                for k in (1, 5, 10, 100):
                    values[f"hits@{k}"].append(any(label in ranked[:k] for label in labels))
        for n, seen in self._ngrams.items():
            ngrams = [guess[at : at + n] for at in range(len(guess) - n + 1)]
            values[f"intradistinct-{n}"].append(len(set(ngrams)) / max(len(ngrams), 1))
            seen.update(ngrams)

    def report(self) -> dict[str, float]:
        means = {name: sum(values) / len(values) for name, values in self._values.items()}
        inter = {f"interdistinct-{n}": len(c) / max(c.total(), 1) for n, c in self._ngrams.items()}
        return {"exs": self._count, **means, **inter}


def combined(reports: Mapping[str, dict[str, float]]) -> dict[str, float]:
    """Returns the mean over tasks, followed by each task's own metrics as `task/metric`."""
    if len(reports) == 1:
        return next(iter(reports.values()))
    values: dict[str, list[float]] = defaultdict(list)
    for report in reports.values():
        for name, value in report.items():
            values[name].append(value)
    macro = {k: sum(each) if k == "exs" else sum(each) / len(each) for k, each in values.items()}
    return macro | {f"{task}/{k}": v for task, report in reports.items() for k, v in report.items()}


def _overlap(guess: tuple[str, ...], label: tuple[str, ...]) -> tuple[float, float, float]:
    if not (shared := (Counter(guess) & Counter(label)).total()):
        return 0, 0, 0
    return shared / len(guess), shared / len(label), 2 * shared / (len(guess) + len(label))
