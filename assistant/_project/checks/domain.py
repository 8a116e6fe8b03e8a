"""Checks that the parts of the domain refer only to names that exist."""

from collections.abc import Collection, Iterator

from assistant._project.formatting import quoted
from assistant._project.model import domain as dm
from assistant._project.problems import Place, Problems, suggest

_Reference = tuple[Place, str, str | None]  # where, the kind of name, and the name


def check_domain(domain: dm.Domain, incomplete: Collection[str], problems: Problems) -> None:
    actions = domain.action_names()
    known: dict[str, Collection[str]] = {
        "intent": {*domain.intents, *dm.BUILT_IN_INTENTS},
        "entity": domain.entities,
        "slot": {*domain.slots, *dm.BUILT_IN_SLOTS},
        "action": set(actions),
        "form": set(actions),
    }
    for place, kind, name in _references(domain):
        if name is None or name in known[kind] or kind.replace("form", "action") in incomplete:
            continue
        if kind == "intent" and name.partition("/")[0] in known[kind]:
            continue
        advice = suggest(name, known[kind], "Declare it, or remove it here.")
        problems.warn(place, f"unknown {kind} '{name}'. {advice}")
    for form in domain.forms.values():
        if domain.repair is None:
            _check_text_slots(form, domain, problems)
        else:
            _check_choices(form, domain, problems)
    if domain.repair is None:
        _check_needs_repair(domain, problems)
    if "action" not in incomplete:
        _check_actions(domain, problems)
        _check_titles(domain, problems)


def _check_needs_repair(domain: dm.Domain, problems: Problems) -> None:
    used = [(i.place, "urgent_from") for i in domain.intents.values() if i.urgent_from]
    used += [(i.place, "variant_of") for i in domain.intents.values() if i.variant_of]
    used += [(e.place, "from_buttons") for e in domain.entities.values() if e.from_buttons]
    for place, option in used:
        problems.warn(place, f"'{option}' has no effect. Add 'repair: true' to config.yml.")


def _check_titles(domain: dm.Domain, problems: Problems) -> None:
    for intent in domain.intents.values():
        prefix = f"utter_{intent.name}/"
        keys = [name.removeprefix(prefix) for name in domain.responses if name.startswith(prefix)]
        for key in (key for key in intent.titles if key not in keys):
            advice = suggest(key, keys, "Add the response, or remove the title.")
            problems.warn(
                intent.place, f"a title is for '{key}', but there is no '{prefix}{key}'. {advice}"
            )
        if keys and intent.title:
            problems.warn(
                intent.place,
                f"'title' is not used, since each response of '{intent.name}' has a button of its "
                f"own. Write 'titles: {{{keys[0]}: ...}}'.",
            )


def _references(domain: dm.Domain) -> Iterator[_Reference]:
    for intent in domain.intents.values():
        yield intent.place, "intent", intent.variant_of
        for entity in (*(intent.use_entities or ()), *intent.ignore_entities):
            yield intent.place, "entity", entity
    for declared in domain.entities.values():
        yield from ((declared.place, "intent", name) for name in declared.from_buttons)
    for slot in domain.slots.values():
        for mapping in slot.mappings:
            if not (mapping.auto_fill or mapping.form):  # those may use undeclared entities
                yield mapping.place, "entity", mapping.entity
            yield from _mapping_references(mapping)
    for form in domain.forms.values():
        named = dict.fromkeys((*form.required_slots, *form.skippable_slots))
        yield from ((form.place, "slot", name) for name in named)
        yield from ((form.place, "intent", name) for name in form.ignored_intents)
    for variations in domain.responses.values():
        for variation in variations:
            yield from ((variation.place, "slot", name) for name, _ in variation.conditions)


def _mapping_references(mapping: dm.SlotMapping) -> Iterator[_Reference]:
    yield mapping.place, "action", mapping.action
    for intent in (*mapping.intents, *mapping.not_intents):
        yield mapping.place, "intent", intent
    for condition in mapping.conditions:
        yield mapping.place, "form", condition.active_loop
        yield mapping.place, "slot", condition.requested_slot


def _check_actions(domain: dm.Domain, problems: Problems) -> None:
    actions = set(domain.action_names())
    for intent in domain.intents.values():
        if intent.triggers and intent.triggers not in actions:
            advice = suggest(intent.triggers, actions, "Add it under 'actions' or 'responses'.")
            problems.error(
                intent.place,
                f"intent '{intent.name}' triggers unknown action '{intent.triggers}'. {advice}",
            )
    if mute := [action for name, action in domain.actions.items() if name.startswith("utter_")]:
        close = suggest(mute[0].name, domain.responses) if len(mute) == 1 else ""
        problems.warn(
            mute[0].place,
            f"no response is defined for {quoted(action.name for action in mute)}, listed under "
            f"'actions'. {close or 'Add each under responses, or remove it from the list.'}",
        )
    for form in domain.forms.values():
        unasked = [slot for slot in form.required_slots if not form.question_for(slot, actions)]
        if unasked and form.name not in domain.actions:
            problems.warn(
                form.place,
                f"form '{form.name}' has no question for {quoted(unasked)}. "
                f"Add a response such as 'utter_ask_{unasked[0]}'.",
            )


def _check_choices(form: dm.Form, domain: dm.Domain, problems: Problems) -> None:
    for slot in filter(None, map(domain.slots.get, form.required_slots)):
        if slot.type == "categorical" and not (slot.values or slot.has_mappings):
            problems.warn(
                slot.place,
                f"no answer can fill slot '{slot.name}' in form '{form.name}'. "
                "List its 'values', or make its type 'text'.",
            )


def _check_text_slots(form: dm.Form, domain: dm.Domain, problems: Problems) -> None:
    if form.declares_mappings or form.name in domain.actions:
        return
    slots = [domain.slots[name] for name in form.required_slots if name in domain.slots]
    greedy = [slot for slot in slots if _takes_any_answer(slot, form)]
    if len(greedy) > 1:
        problems.warn(
            greedy[0].place,
            f"one answer fills {'both' if len(greedy) == 2 else 'all'} of "
            f"{quoted(slot.name for slot in greedy)} in form '{form.name}'. Give each 'from_text' "
            f"mapping 'conditions' with 'active_loop: {form.name}' and its 'requested_slot'.",
        )


def _takes_any_answer(slot: dm.Slot, form: dm.Form) -> bool:
    return any(
        mapping.type == "from_text"
        and not mapping.intents
        and (
            not mapping.conditions
            or any(c.active_loop == form.name and not c.requested_slot for c in mapping.conditions)
        )
        for mapping in slot.mappings
    )
