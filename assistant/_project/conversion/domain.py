"""Converts a domain to what Rasa 3 accepts: no auto-fill, and no mappings inside forms."""

from dataclasses import replace

from assistant._project.model import domain as dm
from assistant._project.model.project import Project
from assistant._project.problems import Problems
from assistant._project.readers.domain.responses import VARIATION_KEYS

RENAMED_ACTIONS = {dm.DEACTIVATE_FORM: dm.DEACTIVATE_LOOP}


def convert_domain(project: Project, notes: Problems) -> dm.Domain:
    domain = project.domain
    slots, entities = dict(domain.slots), dict(domain.entities)
    for form in domain.forms.values():
        if form.name in domain.actions and not form.required_slots:
            notes.warn(
                form.place,
                f"form '{form.name}' stays a custom action, which runs here as it is. Rasa 3 has "
                "no FormAction: for it, list 'required_slots' and write a FormValidationAction.",
            )
    pretrained = _pretrained_entities(project)
    for slot in slots.values():
        for entity in (m.entity for m in slot.mappings if m.form and m.entity):
            entities.setdefault(entity, dm.EntityType(entity))
    for name, slot in slots.items():
        if slot.auto_fill and name in pretrained:
            entities.setdefault(name, dm.EntityType(name, influence_conversation=False))
        kept = tuple(replace(m, form=None) for m in slot.mappings if not m.auto_fill)
        filling = _auto_fill(entities[name], project) if slot.auto_fill and name in entities else ()
        slots[name] = replace(slot, mappings=kept + filling)
    actions = [replace(a, name=RENAMED_ACTIONS.get(n, n)) for n, a in domain.actions.items()]
    return replace(
        domain,
        intents={name: replace(intent, triggers=None) for name, intent in domain.intents.items()},
        entities=entities,
        slots=slots,
        responses={
            name: tuple(_variation(variation, notes) for variation in variations)
            for name, variations in domain.responses.items()
        },
        actions={action.name: action for action in actions},
        forms={name: replace(form, declares_mappings=False) for name, form in domain.forms.items()},
    )


def _auto_fill(entity: dm.EntityType, project: Project) -> tuple[dm.SlotMapping, ...]:
    """A mapping for each role and group of the entity, since auto-fill takes any."""
    labels: list[tuple[str | None, str | None]] = [(None, None)]
    labels += [(role, None) for role in entity.roles] + [(None, group) for group in entity.groups]
    for example in project.nlu.examples:
        labels += [(e.role, e.group) for e in example.entities if e.entity == entity.name]
    return tuple(
        dm.SlotMapping("from_entity", entity.name, role, group)
        for role, group in dict.fromkeys(labels)
    )


def _pretrained_entities(project: Project) -> set[str]:
    """The entities that Duckling and spaCy find, which fill slots without being declared."""
    lists = (component.options.get("dimensions") for component in project.config.pipeline)
    return {str(name) for listed in lists if isinstance(listed, list) for name in listed}


def _variation(variation: dm.Variation, notes: Problems) -> dm.Variation:
    content = variation.content
    for key in content:
        if key not in VARIATION_KEYS or (key == "attachment" and isinstance(content[key], str)):
            notes.warn(variation.place, f"Rasa 3 refuses this '{key}'. Move it under 'custom'.")
    if "text" in content or content.get("custom"):
        return variation
    return replace(variation, content={"text": ""} | content)  # 3.x demands one of the two
