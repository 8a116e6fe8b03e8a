"""Parses messages such as `/hire{"town": "Leeds"}`, which name their intent."""

import logging
import re
from typing import Any

import msgspec

from assistant._conversation.events import UserUttered
from assistant._conversation.routing import ReplyAddress
from assistant._project.model.domain import BUILT_IN_INTENTS, Domain

logger = logging.getLogger(__name__)

_INTENT_MESSAGE = re.compile(
    r"/(?P<intent>[^{@]+)(?:@(?P<confidence>\d*\.?\d+))?\s*(?P<entities>\{.*)?", re.DOTALL
)


def parse_intent_message(text: str, domain: Domain) -> dict[str, Any] | None:
    """Returns the parse data, or None if `text` does not name an intent of the domain."""
    match = _INTENT_MESSAGE.fullmatch(text.strip())
    if match is None:
        return None
    full_name = match["intent"].strip()
    name, _, response_key = full_name.partition("/")
    if domain.intents and name not in domain.intents and name not in BUILT_IN_INTENTS:
        return None
    intent = {"name": name, "confidence": min(float(match["confidence"] or 1), 1.0)}
    start = text.find("{")
    span = {"start": start, "end": len(text.rstrip()), "extractor": "RegexMessageHandler"}
    entities = [entity | span for entity in entities_from(_decode(match["entities"]))]
    parse_data = {"text": text, "intent": intent, "entities": entities, "intent_ranking": [intent]}
    if response_key:
        response = {"intent_response_key": full_name, "utter_action": f"utter_{full_name}"}
        parse_data["response_selector"] = {name: {"response": response | {"confidence": 1.0}}}
    return parse_data


def external_message(
    intent: str,
    entities: dict[str, Any] | list[dict[str, Any]] | None,
    address: ReplyAddress,
    reminder: str | None = None,
) -> UserUttered:
    """The message by which a reminder or the API triggers `intent`."""
    text = f"EXTERNAL: {intent}"
    listed = entities_from(entities) if isinstance(entities, dict) else entities or []
    parse_data = {"text": text, "intent": {"name": intent, "confidence": 1.0}, "entities": listed}
    message = UserUttered(text, parse_data, address.channel, metadata=address.metadata)
    message.mark_external(reminder)
    return message


def _decode(entities: str | None) -> dict[str, Any]:
    try:
        return msgspec.json.decode(entities or "{}", type=dict[str, Any])
    except (ValueError, msgspec.DecodeError, RecursionError):
        logger.warning('A message\'s entities were dropped. Write /intent{"entity": "value"}.')
        return {}


def entities_from(values: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"entity": name, "value": item}
        for name, value in values.items()
        for item in (value if isinstance(value, list) else [value])
    ]
