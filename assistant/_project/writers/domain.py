"""The domain as sections of 3.x YAML."""

from typing import Any

from assistant._project.model.domain import Domain, EntityType, Intent, Slot, SlotMapping, Variation
from assistant._project.writers.yaml_text import without_blanks


def domain_sections(domain: Domain) -> dict[str, Any]:
    """3.x has no auto-fill, triggers or mappings within forms: convert those first."""
    if (
        any(slot.auto_fill for slot in domain.slots.values())
        or any(intent.triggers for intent in domain.intents.values())
        or any(form.mappings for form in domain.forms.values())
    ):
        raise ValueError("a domain from before 3.0 must be converted before it is written")
    actions = {name: action.send_domain for name, action in domain.actions.items()}
    for form in domain.forms.values():
        if form.filled_by == "action":
            actions.setdefault(form.name, False)
    return {
        "intents": [*map(_intent, domain.intents.values())],
        "entities": [*map(_entity, domain.entities.values())],
        "slots": {name: _slot(slot) for name, slot in domain.slots.items()},
        "forms": {
            name: without_blanks(ignored_intents=form.ignored_intents)
            | {"required_slots": form.required_slots}
            for name, form in domain.forms.items()
        },
        "responses": responses_section(domain.responses),
        "actions": [{name: {"send_domain": True}} if on else name for name, on in actions.items()],
        "session_config": {
            "session_expiration_time": _tidy(domain.session_expiration_minutes),
            "carry_over_slots_to_new_session": domain.carry_over_slots,
        },
    }


def responses_section(responses: dict[str, tuple[Variation, ...]]) -> dict[str, Any]:
    return {name: [*map(_variation, variations)] for name, variations in responses.items()}


def _variation(variation: Variation) -> dict[str, Any]:
    condition = [{"type": "slot", "name": n, "value": value} for n, value in variation.conditions]
    selectors = without_blanks(id=variation.id, channel=variation.channel, condition=condition)
    return selectors | variation.content


def _intent(intent: Intent) -> Any:
    options = without_blanks(ignore_entities=intent.ignore_entities)
    if intent.use_entities is not None:
        options["use_entities"] = intent.use_entities
    return {intent.name: options} if options else intent.name


def _entity(entity: EntityType) -> Any:
    options = without_blanks(
        roles=entity.roles,
        groups=entity.groups,
        influence_conversation=None if entity.influence_conversation else False,
    )
    return {entity.name: options} if options else entity.name


def _slot(slot: Slot) -> dict[str, Any]:
    body: dict[str, Any] = {"type": slot.type}
    if slot.initial_value is not None:
        body["initial_value"] = slot.initial_value
    if not slot.influence_conversation and slot.type != "any":
        body["influence_conversation"] = False
    if slot.values:
        body["values"] = slot.values
    if (slot.min_value, slot.max_value) != (0, 1):
        body |= {"min_value": _tidy(slot.min_value), "max_value": _tidy(slot.max_value)}
    return body | {"mappings": [*map(_mapping, slot.mappings)]}


def _mapping(mapping: SlotMapping) -> dict[str, Any]:
    body = without_blanks(
        type=mapping.type,
        entity=mapping.entity,
        role=mapping.role,
        group=mapping.group,
        action=mapping.action,
        intent=mapping.intents,
        not_intent=mapping.not_intents,
    )
    if mapping.value is not None or mapping.type in ("from_intent", "from_trigger_intent"):
        body["value"] = mapping.value
    conditions = [
        {"active_loop": c.active_loop} | without_blanks(requested_slot=c.requested_slot)
        for c in mapping.conditions
    ]
    return body | without_blanks(conditions=conditions)


def _tidy(number: float) -> float:
    return int(number) if number == int(number) and abs(number) < 1e15 else number
