"""Computes classification reports in Rasa's format, and writes them with their plots."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from assistant._errors import AssistantError

Report = dict[str, Any]


class Comparison(NamedTuple):
    expected: str
    predicted: str
    confidence: float = 1.0

    @property
    def right(self) -> bool:
        return self.expected == self.predicted


def accuracy(comparisons: Sequence[Comparison]) -> float:
    return sum(comparison.right for comparison in comparisons) / len(comparisons)


def classification_report(comparisons: Sequence[Comparison], leave_out: str = "") -> Report:
    """Precision, recall and F1 for each expected label but `leave_out`, and their averages."""
    from sklearn.metrics import precision_recall_fscore_support

    expected, predicted, _ = zip(*comparisons, strict=True)
    labels = sorted({*expected} - {leave_out}) or sorted({*predicted} - {leave_out})
    measures = ("precision", "recall", "f1-score")

    def scores(average: str | None) -> Any:
        return precision_recall_fscore_support(
            expected, predicted, labels=labels, average=average, zero_division=0
        )[:3]

    support = Counter(expected)
    mistakes = Counter((g.expected, g.predicted) for g in comparisons if not g.right).most_common()
    report: Report = {
        label: dict(zip(measures, map(float, values), strict=True))
        | {
            "support": support[label],
            "confused_with": {p: n for (e, p), n in mistakes if e == label and p != leave_out},
        }
        for label, *values in zip(labels, *scores(None), strict=True)
    }
    total = sum(support[label] for label in labels)
    for average in ("micro", "macro", "weighted"):
        values = dict(zip(measures, map(float, scores(average)), strict=True))
        report[f"{average} avg"] = values | {"support": total}
    return report | {"accuracy": accuracy(comparisons)}


@dataclass(frozen=True)
class Results:
    folder: Path
    plots: bool = True
    errors: bool = True
    successes: bool = False

    def write(self, name: str, content: str | bytes) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            data = content.encode(errors="replace") if isinstance(content, str) else content
            (self.folder / name).write_bytes(data)
        except OSError as error:
            raise AssistantError(
                f"{self.folder}: cannot write the results: {error.strerror}. "
                "Choose another folder with --out."
            ) from None

    def write_json(self, name: str, content: object) -> None:
        self.write(name, json.dumps(content, indent=2, ensure_ascii=False) + "\n")

    def write_cases(self, subject: str, cases: Sequence[tuple[bool, Report]]) -> None:
        """Writes the errors and successes. Each case is (was right, its JSON)."""
        if self.errors:
            self.write_json(f"{subject}_errors.json", [case for ok, case in cases if not ok])
        if self.successes:
            self.write_json(f"{subject}_successes.json", [case for ok, case in cases if ok])

    def plot(self, subject: str, comparisons: Sequence[Comparison], histogram: bool = True) -> None:
        if not self.plots:
            return
        from assistant._evaluation import plots  # matplotlib is slow to import

        pairs = [(comparison.expected, comparison.predicted) for comparison in comparisons]
        self.write(f"{subject}_confusion_matrix.png", plots.confusion_matrix(subject, pairs))
        if histogram:
            right = [comparison.confidence for comparison in comparisons if comparison.right]
            wrong = [comparison.confidence for comparison in comparisons if not comparison.right]
            self.write(f"{subject}_histogram.png", plots.histogram(subject, right, wrong))
