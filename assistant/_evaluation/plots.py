"""Confusion matrices and confidence histograms, as PNG."""

import io
import warnings
from collections import Counter
from collections.abc import Sequence

from matplotlib.figure import Figure

_RIGHT, _WRONG = "#8fc1a9", "#f0a08b"
_MAX_LABELS = 80
_MAX_LABEL_LENGTH = 40


def confusion_matrix(subject: str, pairs: Sequence[tuple[str, str]]) -> bytes:
    """`pairs` are (expected, predicted)."""
    counts = Counter(pairs)
    every = sorted({label for pair in counts for label in pair})
    mistakes = Counter(label for pair in pairs if pair[0] != pair[1] for label in pair)
    labels = sorted(sorted(every, key=lambda label: -mistakes[label])[:_MAX_LABELS])
    index = {label: position for position, label in enumerate(labels)}
    cells = [(index[p], index[e], n) for (e, p), n in counts.items() if e in index and p in index]

    side = max(2.0, 0.25 * len(labels))
    figure = Figure((side, side))
    axes = figure.add_axes((0, 0, 1, 1))
    for x, y, count in cells:
        box = {"facecolor": _RIGHT if x == y else _WRONG, "edgecolor": "none", "pad": 2}
        axes.text(x, y, str(count), ha="center", va="center", size=7, bbox=box)
    names = [label[:_MAX_LABEL_LENGTH] or "(none)" for label in labels]
    axes.set_xticks(range(len(labels)), names, rotation=90, size=8, parse_math=False)
    axes.set_yticks(range(len(labels)), names, size=8, parse_math=False)
    axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(len(labels) - 0.5, -0.5))
    axes.set(xlabel="predicted", ylabel="expected")
    axes.grid(color="#eeeeee")
    part = f": the {len(labels)} most confused of {len(every)}" if len(every) > len(labels) else ""
    axes.set_title(f"Confusion matrix, {subject}{part}", parse_math=False)
    return _png(figure)


def histogram(subject: str, right: list[float], wrong: list[float]) -> bytes:
    figure = Figure((7, 4))
    axes = figure.subplots()
    axes.hist([right, wrong], 20, range=(0, 1), color=[_RIGHT, _WRONG], label=["right", "wrong"])
    axes.set(xlabel="confidence", ylabel="predictions")
    axes.set_title(f"Confidence, {subject}", parse_math=False)
    axes.legend()
    return _png(figure)


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(image, format="png", bbox_inches="tight")
    return image.getvalue()
