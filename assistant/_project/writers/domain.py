"""Serialises a domain in Rasa's shape, for YAML files, `GET /domain` and custom actions."""

from typing import Any

from assistant._project.model import domain as dm
from assistant._project.writers.yaml_text import VERSION, without_blanks


def domain_to_dict(domain: dm.Domain, *, with_defaults: bool = False) -> dict[str, Any]:
    """The whole domain. The readers read it back as it was, unless it is `with_defaults`.

    `with_defaults` gives every setting of a slot, as Rasa's JSON does, even an empty `mappings`.
    """
    minutes = domain.session_expiration_minutes
    return {
        "version": VERSION,
        "intents": [*map(_intent, domain.intents.values())],
        "entities": [*map(_entity, domain.entities.values())],
        "slots": {name: _slot(slot, with_defaults) for name, slot in domain.slots.items()},
        "forms": {name: _form(form, domain) for name, form in domain.forms.items()},
        "responses": responses_section(domain.responses),
        "actions": [
            _with_options(name, send_domain=action.send_domain or None)
            for name, action in domain.actions.items()
        ],
        "session_config": {
            "session_expiration_time": minutes if with_defaults else _tidy(minutes),
            "carry_over_slots_to_new_session": domain.carry_over_slots,
        },
    }


def responses_section(responses: dict[str, tuple[dm.Variation, ...]]) -> dict[str, Any]:
    return {name: [*map(_variation, variations)] for name, variations in responses.items()}


def _variation(variation: dm.Variation) -> dict[str, Any]:
    condition = [{"type": "slot", "name": n, "value": value} for n, value in variation.conditions]
    selectors = without_blanks(id=variation.id, channel=variation.channel, condition=condition)
    return selectors | variation.content


def _with_options(name: str, **options: Any) -> Any:
    given = {key: value for key, value in options.items() if value is not None}
    return {name: given} if given else name


def _intent(intent: dm.Intent) -> Any:
    return _with_options(
        intent.name,
        ignore_entities=list(intent.ignore_entities) or None,
        use_entities=None if intent.use_entities is None else list(intent.use_entities),
        triggers=intent.triggers,
        title=intent.title,
        titles=intent.titles or None,
        urgent_from=intent.urgent_from,
        variant_of=intent.variant_of,
    )


def _entity(entity: dm.EntityType) -> Any:
    return _with_options(
        entity.name,
        roles=list(entity.roles) or None,
        groups=list(entity.groups) or None,
        influence_conversation=None if entity.influence_conversation else False,
        from_buttons=list(entity.from_buttons) or None,
    )


def _slot(slot: dm.Slot, with_defaults: bool) -> dict[str, Any]:
    body: dict[str, Any] = {"type": slot.type}
    if with_defaults or slot.initial_value is not None:
        body["initial_value"] = slot.initial_value
    if with_defaults or not (slot.influence_conversation or slot.type == "any"):
        body["influence_conversation"] = slot.influence_conversation
    if slot.values:
        body["values"] = list(slot.values)
    if (with_defaults and slot.type == "float") or (slot.min_value, slot.max_value) != (0, 1):
        number = float if with_defaults else _tidy
        body |= {"min_value": number(slot.min_value), "max_value": number(slot.max_value)}
    if slot.sensitive:
        body["sensitive"] = True
    if slot.auto_fill:
        body["auto_fill"] = True
    if with_defaults or not slot.auto_fill:
        body["mappings"] = [_mapping(m) for m in slot.mappings_of(None) if not m.auto_fill]
    return body


def _form(form: dm.Form, domain: dm.Domain) -> dict[str, Any]:
    required: Any = list(form.required_slots)
    if form.declares_mappings:
        required = {s: [*map(_mapping, domain.slots[s].mappings_of(form.name))] for s in required}
    ignored, skippable = list(form.ignored_intents), list(form.skippable_slots)
    options = without_blanks(ignored_intents=ignored, skippable_slots=skippable)
    return options | {"required_slots": required}


def _mapping(mapping: dm.SlotMapping) -> dict[str, Any]:
    body = without_blanks(
        type=mapping.type,
        entity=mapping.entity,
        role=mapping.role,
        group=mapping.group,
        action=mapping.action,
        intent=list(mapping.intents),
        not_intent=list(mapping.not_intents),
    )
    if mapping.value is not None or mapping.type in ("from_intent", "from_trigger_intent"):
        body["value"] = mapping.value
    conditions = [
        {"active_loop": c.active_loop} | without_blanks(requested_slot=c.requested_slot)
        for c in mapping.conditions
        if not mapping.form  # a form's own mapping has its conditions from where it stands
    ]
    return body | without_blanks(conditions=conditions)


def _tidy(number: float) -> float:
    return int(number) if number == int(number) and abs(number) < 1e15 else number
