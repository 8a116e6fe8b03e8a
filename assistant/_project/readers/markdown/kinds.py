"""Tells what a Markdown file holds, since its name need not say."""

import re
from typing import Literal

from assistant._project.readers.markdown.lines import Line
from assistant._project.readers.markdown.nlu import NLU_HEADING

MarkdownKind = Literal["nlu", "responses", "stories", "test stories", "other"]

_STEP = re.compile(r"[^\s{:]++\s*+(?:$|[{:]|OR\s)")
_STEP_WITH_TEXT = re.compile(r"(?!form:)[^\s{:]++\s*+(?:\{.*\})?\s*+:\s*+\S")
_RETRIEVAL_INTENT = re.compile(r"[^\s/{:]+/[^/{:]+")
_ACTION = re.compile(r"(?:utter|action|respond)_\S+$|\w+\{")


def markdown_kind(lines: list[Line], file_name: str) -> MarkdownKind:
    if file_name.lower().startswith(("readme", "license", "licence", "changelog")):
        return "other"
    headings = [line.text for line in lines if line.is_heading]
    body = [line for line in lines if not line.is_heading]
    starred = [line.text for line in body if line.marker == "*"]
    dashed = [line.text for line in body if line.marker == "-"]
    has_actions = any(map(_ACTION.match, dashed))
    # A story may be called "intent: greet", but no example is called utter_greet.
    if any(map(NLU_HEADING.match, headings)) and not (starred and _most_match(dashed, _ACTION)):
        return "nlu"
    if starred and not has_actions and all(map(_RETRIEVAL_INTENT.fullmatch, starred)):
        return "responses"
    steps = [line.text for line in body if line.marker]
    starts = starred or any(line.marker == ">" for line in body)
    if has_actions or (starts and _most_match(steps, _STEP)) or "stories" in file_name.lower():
        messages = [text for text in starred if not text.startswith("form:")]
        return "test stories" if _most_match(messages, _STEP_WITH_TEXT) else "stories"
    if dashed and any(re.fullmatch(r"\w+:\s?\S+", heading) for heading in headings):
        return "nlu"  # with its only heading misspelt
    return "other"


def _most_match(texts: list[str], pattern: re.Pattern[str]) -> bool:
    return 2 * sum(pattern.match(text) is not None for text in texts) > len(texts)
