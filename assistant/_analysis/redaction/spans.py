"""Replaces parts of a text with masks, and moves offsets to fit."""

from collections.abc import Iterable
from typing import NamedTuple

# No brackets or braces, which mean something in stories and payloads.
NUMBER, ID, EMAIL, REDACTED = "<number>", "<id>", "<email>", "<redacted>"


class Span(NamedTuple):
    start: int
    end: int
    mask: str


class MaskedText:
    """A text with its spans replaced. Spans that overlap become one."""

    def __init__(self, original: str, spans: Iterable[Span]) -> None:
        self.original = original
        self._spans: list[Span] = []
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            if self._spans and span.start < (last := self._spans[-1]).end:
                self._spans[-1] = last._replace(end=max(last.end, span.end))
            else:
                self._spans.append(span)
        pieces, position = [], 0
        for start, end, mask in self._spans:
            pieces += [original[position:start], mask]
            position = end
        self.text = "".join(pieces) + original[position:]

    def touches(self, start: int, end: int) -> bool:
        return any(span.start < end and start < span.end for span in self._spans)

    def moved(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of the original is now. It takes in the whole of each mask that it cuts."""
        before = within = 0
        for span in self._spans:
            growth = len(span.mask) - (span.end - span.start)
            if span.end <= start:
                before += growth
            elif span.start < end:
                start, end, within = min(start, span.start), max(end, span.end), within + growth
        return start + before, end + before + within

    def part(self, start: int, end: int) -> str:
        return self.text[slice(*self.moved(start, end))]
