"""The stored form of the domain. Each `name=` is part of the format, and never changes."""

from typing import Any

import msgspec
from msgspec import Struct, field

from assistant._project.model.domain import Domain

_Names = tuple[str, ...]


class _Place(Struct):
    path: str = field(name="path")
    line: int = field(name="line")


class _Placed(Struct):
    place: _Place = field(name="place")


class _Named(_Placed):
    name: str = field(name="name")


class _Intent(_Named):
    use_entities: _Names | None = field(name="use_entities")
    ignore_entities: _Names = field(name="ignore_entities")
    triggers: str | None = field(name="triggers")
    title: str | None = field(name="title", default=None)
    titles: dict[str, str] = field(name="titles", default_factory=dict)
    urgent_from: float | None = field(name="urgent_from", default=None)
    variant_of: str | None = field(name="variant_of", default=None)


class _Entity(_Named):
    roles: _Names = field(name="roles")
    groups: _Names = field(name="groups")
    influence_conversation: bool = field(name="influence_conversation")
    from_buttons: _Names = field(name="from_buttons", default=())


class _Condition(Struct):
    active_loop: str | None = field(name="active_loop")
    requested_slot: str | None = field(name="requested_slot")


class _Mapping(_Placed):
    type: str = field(name="type")
    entity: str | None = field(name="entity")
    role: str | None = field(name="role")
    group: str | None = field(name="group")
    value: Any = field(name="value")
    action: str | None = field(name="action")
    intents: _Names = field(name="intents")
    not_intents: _Names = field(name="not_intents")
    conditions: tuple[_Condition, ...] = field(name="conditions")
    auto_fill: bool = field(name="auto_fill")
    form: str | None = field(name="form")


class _Slot(_Named):
    type: str = field(name="type")
    initial_value: Any = field(name="initial_value")
    influence_conversation: bool = field(name="influence_conversation")
    values: tuple[Any, ...] = field(name="values")
    min_value: float = field(name="min_value")
    max_value: float = field(name="max_value")
    mappings: tuple[_Mapping, ...] = field(name="mappings")
    sensitive: bool = field(name="sensitive", default=False)


class _Form(_Named):
    required_slots: _Names = field(name="required_slots")
    ignored_intents: _Names = field(name="ignored_intents")
    declares_mappings: bool = field(name="declares_mappings")
    skippable_slots: _Names = field(name="skippable_slots", default=())


class _Variation(_Placed):
    content: dict[str, Any] = field(name="content")
    channel: str | None = field(name="channel")
    conditions: tuple[tuple[str, Any], ...] = field(name="conditions")
    id: str | None = field(name="id")


class _Action(_Named):
    send_domain: bool = field(name="send_domain")


class _Repair(Struct):
    language: str = field(name="language")


class StoredDomain(Struct):
    intents: dict[str, _Intent] = field(name="intents")
    entities: dict[str, _Entity] = field(name="entities")
    slots: dict[str, _Slot] = field(name="slots")
    responses: dict[str, tuple[_Variation, ...]] = field(name="responses")
    actions: dict[str, _Action] = field(name="actions")
    forms: dict[str, _Form] = field(name="forms")
    session_expiration_minutes: float = field(name="session_expiration_minutes")
    carry_over_slots: bool = field(name="carry_over_slots")
    repair: _Repair | None = field(name="repair", default=None)


def encode_domain(domain: Domain) -> bytes:
    return msgspec.json.encode(msgspec.convert(domain, StoredDomain, from_attributes=True))


def decode_domain(data: bytes) -> Domain:
    stored = msgspec.json.decode(data, type=StoredDomain)
    return msgspec.convert(stored, Domain, from_attributes=True)
