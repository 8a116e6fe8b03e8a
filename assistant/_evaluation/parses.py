"""Reads the intent, response and entities from parse data."""

from typing import Any

from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import NLU_FALLBACK


def best_intent(parsed: ParseData) -> tuple[str, float]:
    """The classifier's own intent and its confidence, even where the message then fell back."""
    candidates = (parsed["intent"], *parsed["intent_ranking"])
    best = next((c for c in candidates if c["name"] != NLU_FALLBACK), parsed["intent"])
    return best["name"] or "", best["confidence"]


def selected_response(parsed: ParseData, intent: str) -> tuple[str, float]:
    """The key, such as `faq/hours`, that would answer the retrieval intent, and its confidence."""
    selector = parsed.get("response_selector", {})
    selection = selector.get(intent) or selector.get("default")
    if selection is None:
        return intent, 0.0
    return selection["response"]["intent_response_key"], selection["response"]["confidence"]


def is_pretrained(entity: dict[str, Any]) -> bool:
    """Whether it comes from Duckling or spaCy, whose entities authors need not annotate."""
    return any(name in entity.get("extractor", "").lower() for name in ("duckling", "spacy"))
