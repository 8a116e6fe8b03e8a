"""Masks every part of a conversation's events that a person's data can reach."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import count
from typing import Any

from msgspec.structs import replace

from assistant._analysis.redaction.folding import Folded
from assistant._analysis.redaction.identifiers import identifiers
from assistant._analysis.redaction.responses import Templates
from assistant._analysis.redaction.secrets import spellings
from assistant._analysis.redaction.sensitive import SecretFinder, TurnSecrets
from assistant._analysis.redaction.spans import NUMBER, REDACTED, MaskedText, Span
from assistant._conversation import events as ev
from assistant._conversation.history import split_turns
from assistant._conversation.serialisation import Json
from assistant._json import is_too_deep
from assistant._project.model.domain import BUILT_IN_INTENTS, REQUESTED_SLOT, Domain

Conversation = tuple[str, Sequence[ev.Event]]

_PAYLOAD = re.compile(r"\s*/([^\s{@]+)(?:@[01]?(?:\.\d{1,5})?)?\s*(\{.*?)?\s*", re.DOTALL)
_PLAIN_KEY = re.compile("[a-z_]+")
# Keys of parse data and of the engine's metadata that hold names from the author's files.
_NAMING = frozenset(
    (
        *("intent", "intent_ranking", "ranking", "all_retrieval_intents", "intent_response_key"),
        *("utter_action", "template_name", "source", "form", "command", "slot", "entity"),
        *("role", "group", "extractor", "processors"),
    )
)
_MEASURES = ("confidence", "confidence_entity", "confidence_role", "confidence_group", "id")


def redacted(conversations: Sequence[Conversation], domain: Domain) -> Iterator[Conversation]:
    """Masks each conversation. One whose id is personal gets a serial number in its place."""
    taken, templates = {sender for sender, _ in conversations}, Templates(domain)
    aliases = (alias for number in count(1) if (alias := f"redacted-{number}") not in taken)
    for sender, events in conversations:
        finder = SecretFinder(domain)
        turns = [(turn, finder.read(turn)) for turn in split_turns(events)]
        is_personal = Masker(domain, templates, finder, TurnSecrets()).is_personal(sender)
        masked = (Masker(domain, templates, finder, found).events(turn) for turn, found in turns)
        yield next(aliases) if is_personal else sender, [e for turn in masked for e in turn]


class Masker:
    """Masks one turn. `finder` must have read the whole conversation."""

    def __init__(
        self, domain: Domain, templates: Templates, finder: SecretFinder, found: TurnSecrets
    ) -> None:
        self._domain, self._templates, self._finder, self._found = domain, templates, finder, found
        self._response: str | None = None  # is set for the parts of a bot's reply
        self._sent = MaskedText("", ())  # the text that the entities' offsets count in

    def events(self, turn: Iterable[ev.Event]) -> list[ev.Event]:
        return [self._event(event) for event in turn]

    def is_personal(self, sender: str) -> bool:
        return self.text(sender) != sender

    def text(self, text: str) -> str:
        return self._masked(text).text

    def message(self, text: str) -> MaskedText:
        """Masks what the user sent in this turn."""
        if self._payload(text) and not self._found.hides_intent:
            return self._masked(text, hides_values=self._found.hides_message)
        if self._found.hides_message and text:
            return MaskedText(text, [Span(0, len(text), REDACTED)])
        places = filter(None, (ev.entity_offsets(entity, text) for entity in self._found.entities))
        return MaskedText(text, [*self._spans(text), *(Span(*at, REDACTED) for at in places)])

    def _event(self, event: ev.Event) -> ev.Event:
        if isinstance(event, ev.UserUttered):
            return self._user_event(event)
        event = replace(event, metadata=self._fields(event.metadata))
        if isinstance(event, ev.ActionEvent) and event.error:
            event.metadata[ev.ERROR] = REDACTED  # it may quote any part of a value
        match event:
            case ev.BotUttered():
                reply = copy(self)
                names = (event.metadata.get(key) for key in ("utter_action", "template_name"))
                reply._response = str(next(filter(None, names), ""))
                if self._templates.depends_on(reply._response, self._finder.slots):
                    event.text, event.data = REDACTED, {}
                else:
                    event.text, event.data = reply._data(event.text), reply._data(event.data)
            case ev.AgentUttered():
                event.text, event.data = self._data(event.text), self._data(event.data)
            case ev.SlotSet(name, value) if name != REQUESTED_SLOT:
                event.value = self._slot(name, value)
            case ev.ActionExecuted():
                event.action_text = self._data(event.action_text)
            case ev.ReminderScheduled() | ev.ReminderCancelled():
                event.name, event.entities = self._data(event.name), self._entities(event.entities)
            case ev.EntitiesAdded():
                event.entities = self._entities(event.entities)
            case ev.StoryExported():
                event.path = self._data(event.path)
        return event

    def _user_event(self, event: ev.UserUttered) -> ev.UserUttered:
        if not event.is_part:
            self._sent = self.message(str(event.parse_data.get("text") or event.text or ""))
        is_generated = event.is_external and event.text == f"EXTERNAL: {event.intent}"
        if is_generated:
            self._sent = MaskedText(self._sent.original, ())
        return replace(
            event,
            text=self._quoted(event.text),
            parse_data=self._parse_data(event.parse_data),
            message_id=self._data(event.message_id),
            metadata=self._data(event.metadata),
        )

    def _parse_data(self, data: Json) -> Json:
        """Masks parse data, or one of its commands."""
        masked: Json = {}
        hides_intent = self._found.hides_intent
        for key, value in data.items():
            match key, value:
                case "text", _:
                    masked[key] = self._quoted(value)
                case "intent", dict() if hides_intent:
                    masked[key] = {"name": REDACTED, "confidence": 1.0}
                case "command", "yes" | "no" if hides_intent:
                    masked[key] = "set_slot"
                case "intent" | "intent_ranking" | "response_selector", _ if hides_intent:
                    pass
                case "reason", _ if self._found.hides_message or self._found.sets_slot:
                    masked[key] = REDACTED  # it may name the button that was chosen
                case "entities", _:
                    masked[key] = self._entities(value)
                case "parse_data", dict():
                    masked[key] = self._parse_data(value)
                case ev.COMMANDS, list() if all(isinstance(item, dict) for item in value):
                    masked[key] = [*map(self._parse_data, value)]
                case ev.SLOT_VALUES, dict():
                    masked[key] = {name: self._slot(name, item) for name, item in value.items()}
                case "value", _ if "slot" in data:
                    masked[key] = self._slot(str(data["slot"]), value)
                case "value", int() if data.get("command") == "unclear":  # a count of misses
                    masked[key] = value
                case "text_tokens", _ if self._sent.text != self._sent.original:
                    pass  # Rasa's offsets of the words, which give away their lengths
                case _:
                    masked |= self._fields({key: value}, is_nested=key == "response_selector")
        return masked

    def _quoted(self, words: Any) -> Any:
        """Masks the message, or a part of it, which alone might not look like what it is."""
        if not (words and isinstance(words, str)):
            return self._data(words)
        start = self._sent.original.find(words)
        return self.message(words).text if start < 0 else self._sent.part(start, start + len(words))

    def _entities(self, entities: Any) -> Any:
        if not (isinstance(entities, list) and all(isinstance(e, dict) for e in entities)):
            return self._data(entities)
        return [self.entity(entity, self._sent) for entity in entities]

    def entity(self, entity: Json, sent: MaskedText) -> Json:
        """Masks an entity of the message `sent`, and moves its offsets to fit."""
        place, mask = ev.entity_offsets(entity, sent.original), None
        is_in_hidden = self._found.hides_message and sent.text != sent.original
        is_sensitive = entity in self._found.entities or entity.get("entity") in self._finder.names
        if place and sent.touches(*place) and not self._payload(sent.original):
            mask = sent.part(*place)
        elif is_sensitive or is_in_hidden:
            mask = REDACTED
        masked = self._fields(entity)
        for key in entity.keys() - {*_NAMING, *_MEASURES, "start", "end"} if mask else ():
            masked[key] = {} if key == "additional_info" else mask
        if place:
            masked["start"], masked["end"] = sent.moved(*place)
        return masked

    def _slot(self, name: str, value: Any) -> Any:
        if name in self._finder.slots:
            return _hidden(value)
        if isinstance(value, list):
            return [self._slot(name, item) for item in value]
        is_fragment = not self._finder.fragments.isdisjoint(spellings(value))
        return NUMBER if is_fragment else self._data(value)

    def _fields(self, fields: Json, is_nested: bool = False) -> Json:
        """Masks a record of the engine's, in which some keys hold names and not what was said."""
        masked: Json = {}
        for key, value in fields.items():
            if key in _NAMING:
                masked[key] = self._names(value)
            elif key in (*_MEASURES, "start", "end") and isinstance(value, int | float):
                masked[key] = value
            elif is_nested and isinstance(value, dict):
                masked[key] = self._fields(value, is_nested)
            else:
                masked |= self._data({key: value})
        return masked

    def _names(self, value: Any) -> Any:
        """Masks only the identifiers, as in an intent that a user has made up."""
        if isinstance(value, list):
            return [*map(self._names, value)]
        if isinstance(value, dict):
            return {key: self._names(item) for key, item in value.items()}
        domain = self._domain
        if not isinstance(value, str) or value in domain.intents or value in domain.responses:
            return value
        return MaskedText(value, identifiers(Folded(value))).text

    def _data(self, value: Any) -> Any:
        """Masks data of any shape."""
        if isinstance(value, list | tuple):
            return [*map(self._data, value)]
        if isinstance(value, dict):
            masked: Json = {}
            for key, item in value.items():
                name = key if _PLAIN_KEY.fullmatch(key) else self.text(key)
                name += f" {len(masked)}" * (name in masked)
                masked[name] = _hidden(item) if key in self._finder.names else self._data(item)
            return masked
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            written = str(value).removesuffix(".0")
            spans = self._spans(written, by_shape="." not in written)
            return next((span.mask for span in spans), value)
        return value

    def _masked(self, text: str, hides_values: bool = False) -> MaskedText:
        if not (payload := self._payload(text)):
            return MaskedText(text, self._spans(text))
        if not payload[2]:
            return MaskedText(text, ())
        given, written = None, payload[2].encode(errors="replace")
        with suppress(ValueError):
            given = None if is_too_deep(written) else json.loads(written)
        if given is None:
            return MaskedText(text, [Span(*payload.span(2), REDACTED)])
        values = {k: _hidden(v) for k, v in given.items()} if hides_values else given
        if (masked := self._data(values)) == given:
            return MaskedText(text, ())
        return MaskedText(text, [Span(*payload.span(2), json.dumps(masked, ensure_ascii=False))])

    def _payload(self, text: str) -> re.Match[str] | None:
        """Matches a message that names an intent of the domain."""
        match = _PAYLOAD.fullmatch(text)
        if match is None or f"utter_{match[1]}" in self._domain.responses:
            return match
        return match if match[1] in self._domain.intents or match[1] in BUILT_IN_INTENTS else None

    def _spans(self, text: str, by_shape: bool = True) -> Iterator[Span]:
        folded = Folded(text)
        if by_shape:
            yield from identifiers(folded)
        if self._response is not None:
            # To mask one of the choices that a question lists would show which was chosen.
            if text in self._templates.fixed:
                return
            names = [*self._finder.slots, *["changes"] * self._found.sets_slot]
            yield from self._templates.filled_in(self._response, text, names)
        yield from self._finder.everywhere.find(folded)
        yield from self._found.words.find(folded)


def _hidden(value: Any) -> Any:
    """The mask for a sensitive value. The policies can still tell whether the slot is set."""
    if isinstance(value, list):
        return [REDACTED] * len(value)
    return None if value is None else REDACTED
