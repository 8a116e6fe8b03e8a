"""The domain, from one file or several."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from assistant._project.model import domain as dm
from assistant._project.problems import Place, Problems, suggest
from assistant._project.readers.domain.forms import WrittenForm, add_forms, read_forms
from assistant._project.readers.domain.responses import read_responses
from assistant._project.readers.domain.slots import read_slot
from assistant._project.readers.files import YAML_SUFFIXES, Files
from assistant._project.readers.nodes import Node

DOMAIN_KEYS = (
    *("intents", "entities", "slots", "responses", "templates", "actions", "forms"),
    *("session_config", "config"),
)
NAME_KINDS = frozenset(("intent", "entity", "slot", "action"))
_TOLERATED_KEYS = ("version", "nlu", "stories", "rules")
_OPTIONS = {
    "intent": (
        "use_entities",
        "ignore_entities",
        "triggers",
        "is_retrieval_intent",
        "title",
        "titles",
        "urgent_from",
        "variant_of",
    ),
    "entity": ("roles", "groups", "influence_conversation", "from_buttons"),
    "action": ("send_domain",),
}
_SESSION_KEYS = ("session_expiration_time", "carry_over_slots_to_new_session")

_Named = TypeVar("_Named", dm.Intent, dm.EntityType, dm.Slot, dm.CustomAction, WrittenForm)


@dataclass
class ParsedDomain:
    domain: dm.Domain
    # The kinds of names whose lists could not be read in full.
    incomplete: set[str] = field(default_factory=set)

    @contextmanager
    def reading(self, kind: str, root: Node) -> Iterator[None]:
        failures = root.source.failures
        yield
        if root.source.failures > failures:
            self.incomplete.add(kind)


def find_domain_files(path: Path, files: Files) -> list[Node]:
    """In a folder, the YAML files that have a section of a domain, or cannot be parsed."""
    if not files.exists(path, "the domain", "--domain"):
        return []
    if not path.is_dir():
        root = files.yaml(path)
        if root.is_null and not root.source.failures:
            root.warn("the domain is empty. List the bot's intents and responses in it.")
        return [root]
    trees = [files.yaml(file) for file in files.under(path) if file.suffix.lower() in YAML_SUFFIXES]
    roots = [root for root in trees if root.source.failures or _has_domain_section(root)]
    if not roots:
        files.problems.error(
            Place(str(path)), "this folder holds no domain. Add a .yml file with 'intents:'."
        )
    return roots


def _has_domain_section(root: Node) -> bool:
    """A misspelt section counts, so that it is reported."""
    keys = root.value if isinstance(root.value, dict) else ()
    return any(suggest(key.lower(), DOMAIN_KEYS) for key in keys if key not in _TOLERATED_KEYS)


def read_domain(
    roots: Sequence[Node], rasa_version: int, repair: bool, problems: Problems
) -> ParsedDomain:
    draft = ParsedDomain(_settings(roots, rasa_version))
    domain, forms = draft.domain, dict[str, WrittenForm]()
    stored = (root.get("config").get("store_entities_as_slots") for root in roots)
    auto_fill = all(node.flag("'store_entities_as_slots'", True) for node in stored)
    for root in roots:
        _check_sections(root)
        if root.source.failures:
            draft.incomplete |= NAME_KINDS
        with draft.reading("intent", root):
            intents = (_intent(*item) for item in _declared(root, "intents", "intent"))
            _merge(domain.intents, intents, "intent", problems)
        with draft.reading("entity", root):
            entities = (_entity(*item) for item in _declared(root, "entities", "entity"))
            _merge(domain.entities, entities, "entity", problems)
        with draft.reading("slot", root):
            slots = list(_slots(root, auto_fill, repair))
            _merge(domain.slots, slots, "slot", problems)
            # Even a definition that is ignored must not leave the slot's values unmasked.
            for name in (slot.name for slot in slots if slot.sensitive):
                domain.slots[name] = replace(domain.slots[name], sensitive=True)
        with draft.reading("action", root):
            actions = (_action(*item) for item in _declared(root, "actions", "action"))
            _merge(domain.actions, actions, "action", problems)
            _merge(forms, read_forms(root.get("forms"), rasa_version), "form", problems)
            for key in ("responses", "templates"):
                merge_responses(domain.responses, read_responses(root.get(key)), problems)
    add_forms(domain, forms.values(), Problems() if "slot" in draft.incomplete else problems)
    return draft


def merge_responses(
    into: dict[str, tuple[dm.Variation, ...]],
    more: dict[str, tuple[dm.Variation, ...]],
    problems: Problems,
) -> None:
    for name, variations in more.items():
        first = into.setdefault(name, variations)
        if first and variations and first != variations:
            problems.warn(
                variations[0].place,
                f"response '{name}' is ignored here, as {first[0].place} defines it. Keep one.",
            )


def _merge(into: dict[str, _Named], items: Iterable[_Named], kind: str, problems: Problems) -> None:
    for item in items:
        first = into.setdefault(item.name, item)
        only_named = type(item)(item.name) if kind in _OPTIONS else None
        if first == only_named and item != only_named:
            into[item.name] = item
        elif item not in (first, only_named):
            problems.warn(
                item.place,
                f"{kind} '{item.name}' is ignored here, as {first.place} defines it. Keep one.",
            )


def _check_sections(root: Node) -> None:
    for key, section in root.entries("the domain").items():
        if key in DOMAIN_KEYS or key in _TOLERATED_KEYS:
            continue
        if key == "e2e_actions":
            if section.value:
                section.warn("end-to-end actions are not supported. Write them as responses.")
        elif key.startswith("utter_"):
            section.warn(f"'{key}' is outside 'responses:', and so ignored. Indent it.")
        elif advice := suggest(key.lower(), (known for known in DOMAIN_KEYS if known not in root)):
            section.warn(f"unknown section '{key}' is ignored. {advice}")
        else:
            section.warn(f"unknown section '{key}' is ignored. Use: {', '.join(DOMAIN_KEYS)}.")


def _settings(roots: Sequence[Node], rasa_version: int) -> dm.Domain:
    minutes, carry_over = 0.0 if rasa_version == 1 else 60.0, True
    for root in reversed(roots):  # as for names, the first file wins
        root.get("config").check_keys("'config'", ("store_entities_as_slots",))
        session = root.get("session_config")
        session.check_keys("'session_config'", _SESSION_KEYS)
        length, carried = (session.get(key) for key in _SESSION_KEYS)
        minutes = length.number("'session_expiration_time'", minutes)
        if minutes < 0:
            length.error("a session cannot last a negative time. Give minutes, or 0 for no end.")
            minutes = 0
        carry_over = carried.flag("'carry_over_slots_to_new_session'", carry_over)
    return dm.Domain(session_expiration_minutes=minutes, carry_over_slots=carry_over)


def _declared(root: Node, section: str, kind: str) -> Iterator[tuple[str, Node]]:
    """The names in a list, each with its options."""
    for item in root.get(section).items(f"'{section}'"):
        if not item.is_map:
            if not item.is_null and (name := item.name(f"the name of the {kind}")):
                if " -" in name and not item.style:  # YAML joins a deeper line to the one above
                    item.warn(
                        f"'{name[:60]}' runs over several lines. Line up the dashes of the "
                        "list, with a space after each."
                    )
                yield name, Node(item.source, item.line)
            continue
        entries = list(item.entries(f"'{section}'").items())
        for key, value in entries[1:]:
            value.error(
                f"'{key}' is level with '{entries[0][0]}'. Its indentation must be deeper, "
                f"if it is an option of that {kind}; otherwise start it with '- '."
            )
        for name, options in entries[:1]:
            if kind == "entity" and options.is_list:
                options.warn(f"the list under '{name}' is ignored. Put values in a lookup table.")
            else:
                options.check_keys(f"{kind} '{name}'", _OPTIONS[kind])
            yield name, options


def _intent(name: str, options: Node) -> dm.Intent:
    use = options.get("use_entities")
    used: tuple[str, ...] | None = None
    if "use_entities" in options and use.value is not True:
        used = () if use.value in (False, "None") else use.names("'use_entities'")
    ignore = options.get("ignore_entities")
    ignored = () if isinstance(ignore.value, bool) else ignore.names("'ignore_entities'")
    triggers = options.get("triggers").text("'triggers'")
    title, titles = (
        options.get("title").text("'title'"),
        options.get("titles").texts_by_key("'titles'"),
    )
    titles = {key.removeprefix(f"{name}/"): text for key, text in titles.items()}
    urgent_from = _score(options.get("urgent_from"), "'urgent_from'")
    variant_of = options.get("variant_of").text("'variant_of'")
    return dm.Intent(
        name, used, ignored, triggers, title, titles, urgent_from, variant_of, place=options.place
    )


def _score(node: Node, what: str) -> float | None:
    if node.is_null:
        return None
    if not 0 < (score := node.number(what, 1)) <= 1:
        node.error(f"{what} is a score. Give a number above 0 and up to 1, such as 0.3.")
    return score


def _entity(name: str, options: Node) -> dm.EntityType:
    return dm.EntityType(
        name,
        options.get("roles").names("'roles'"),
        options.get("groups").names("'groups'"),
        options.get("influence_conversation").flag("'influence_conversation'", True),
        options.get("from_buttons").names("'from_buttons'"),
        place=options.place,
    )


def _action(name: str, options: Node) -> dm.CustomAction:
    send_domain = options.get("send_domain").flag("'send_domain'", False)
    return dm.CustomAction(name, send_domain, place=options.place)


def _slots(root: Node, auto_fill: bool, repair: bool) -> Iterator[dm.Slot]:
    for name, body in root.get("slots").entries("'slots'").items():
        if name == "type" and not body.is_map:
            continue  # it slipped out of the slot above, which is reported for the lack of it
        slot = read_slot(name, body, auto_fill=auto_fill, repair=repair)
        if slot.auto_fill and not repair and root.get("version").written.startswith("3"):
            body.warn(
                "this slot has no 'mappings', so an entity of its name fills it, as before 3.0. "
                "Add 'mappings' to say how it is filled."
            )
        yield slot
