"""Parses messages such as `/hire{"town": "Leeds"}`, which name their intent."""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from assistant._conversation.events import BotUttered, UserUttered
from assistant._conversation.routing import ReplyAddress
from assistant._conversation.selection import response_selector_for
from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.memory import LOOK_BACK
from assistant._errors import AssistantError
from assistant._json import MAX_NESTING, decode_json, is_too_deep
from assistant._project.model.domain import BUILT_IN_INTENTS, NLU_FALLBACK, Domain
from assistant._runtime.limits import check_entities

logger = logging.getLogger(__name__)

_INTENT_MESSAGE = re.compile(
    r"/(?P<intent>[^{@]++)(?:@(?P<confidence>\d*+\.\d++|\d++))?\s*+(?P<entities>\{.*)?", re.DOTALL
)
_EXTRACTOR = "RegexMessageHandler"
# Any other name may be something that the user typed, and is not logged.
_PLAIN_NAME = re.compile(r"[a-z]{1,12}(?:_[a-z]{1,12})?")
_MOST_NAMED = 5


def parse_intent_message(text: str, domain: Domain) -> dict[str, Any] | None:
    """Returns the parse data, or None if `text` does not name an intent of the domain."""
    match = _INTENT_MESSAGE.fullmatch(text.strip())
    if match is None:
        return None
    full_name = match["intent"].strip()
    name, _, response_key = full_name.partition("/")
    if domain.intents and name not in domain.intents and name not in BUILT_IN_INTENTS:
        return None
    is_retrieval = response_key and f"utter_{name}" in domain.retrieval_actions()
    if is_retrieval and f"utter_{full_name}" not in domain.responses:
        name, response_key = NLU_FALLBACK, ""
    intent = {"name": name, "confidence": min(float(match["confidence"] or 1), 1.0)}
    start = text.find("{")
    span = {"start": start, "end": len(text.rstrip()), "extractor": _EXTRACTOR}
    entities = [entity | span for entity in entities_from(_decode(match["entities"]))]
    check_entities(entities)
    parse_data = {"text": text, "intent": intent, "entities": entities, "intent_ranking": [intent]}
    if response_key:
        parse_data["response_selector"] = response_selector_for(full_name)
    return parse_data


def drop_undeclared_entities(
    parse_data: dict[str, Any], domain: Domain, tracker: Tracker | None = None
) -> None:
    """Removes from a payload's parse data the entities that the domain does not declare.

    A payload that the bot has offered as a button stays whole, as bots of Rasa 1 and 2 expect.
    """
    entities = parse_data["entities"]
    given = (entity["entity"] for entity in entities if entity.get("extractor") == _EXTRACTOR)
    dropped = dict.fromkeys(name for name in given if name not in domain.entities)
    if not (dropped and domain.intents) or (tracker and _has_offered(tracker, parse_data["text"])):
        return
    entities[:] = [entity for entity in entities if entity["entity"] not in dropped]
    names = [f"'{n}'" for n in dropped if n in domain.slots or _PLAIN_NAME.fullmatch(n)]
    names = names[:_MOST_NAMED]
    unnamed = [f"{rest} not named here"] if (rest := len(dropped) - len(names)) else []
    logger.warning(
        "A payload's entities were dropped, since the domain does not declare them: %s.",
        ", ".join(names + unnamed),
    )


def _has_offered(tracker: Tracker, payload: str) -> bool:
    recent = islice(reversed(tracker.events), LOOK_BACK)
    return payload.strip() in _payloads([e.data for e in recent if isinstance(e, BotUttered)])


def _payloads(part: Any) -> Iterator[str]:
    """Those of the buttons in a reply's data, at any depth, as in a custom carousel."""
    if isinstance(part, dict):
        if isinstance(payload := part.get("payload"), str):
            yield payload.strip()
        part = [*part.values()]
    for inner in part if isinstance(part, list | tuple) else ():
        yield from _payloads(inner)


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
    written = (entities or "{}").encode(errors="surrogatepass")
    if is_too_deep(written):
        raise AssistantError(f"The payload's entities must be at most {MAX_NESTING} levels deep.")
    try:
        return dict(decode_json(written, dict[str, Any]))
    except (ValueError, msgspec.DecodeError):
        logger.warning('A message\'s entities were dropped. Write /intent{"entity": "value"}.')
        return {}


def entities_from(values: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"entity": name, "value": item}
        for name, value in values.items()
        for item in (value if isinstance(value, list) else [value])
    ]
