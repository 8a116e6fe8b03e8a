"""Reads stories, rules and test stories in YAML."""

from assistant._project.model import stories as st
from assistant._project.problems import suggest
from assistant._project.readers.markdown.stories import UNNAMED
from assistant._project.readers.nodes import Node
from assistant._project.readers.user_steps import entities_from, read_payload, read_user_text

_STEP_KEYS = {  # each kind of step, in order of precedence, and the keys that go with it
    "intent": ("user", "entities"),
    "user": ("entities",),
    "or": (),
    "action": (),
    "bot": (),
    "checkpoint": ("slot_was_set",),
    "slot_was_set": (),
    "active_loop": (),
}
_STORY_KEYS = ("story", "steps", "metadata")
_RULE_KEYS = ("rule", "steps", "condition", "conversation_start", "wait_for_user_input", "metadata")


class _EndToEndError(Exception):
    def __init__(self, step: Node) -> None:
        self.step = step


def read_yaml_stories(stories: Node) -> list[st.Story]:
    return [
        st.Story(item.get("story").label("the story's name") or UNNAMED, steps, place=item.place)
        for item in stories.items("'stories'")
        if (steps := _read_steps(item, "story", _STORY_KEYS))
    ]


def read_yaml_rules(rules: Node) -> list[st.Rule]:
    return [
        st.Rule(
            item.get("rule").label("the rule's name") or "unnamed rule",
            steps,
            _conditions(item.get("condition")),
            item.get("conversation_start").flag("'conversation_start'", False),
            item.get("wait_for_user_input").flag("'wait_for_user_input'", True),
            place=item.place,
        )
        for item in rules.items("'rules'")
        if (steps := _read_steps(item, "rule", _RULE_KEYS))
    ]


def _read_steps(item: Node, kind: str, keys: tuple[str, ...]) -> tuple[st.Step, ...]:
    if not item.entries(f"a {kind}"):
        return ()
    other, section = ("rule", "rules") if kind == "story" else ("story", "stories")
    if other in item and kind not in item:
        item.fail(f"this {other} is in the wrong list. Move it under '{section}:'.")
        return ()
    item.check_keys(f"a {kind}", keys)
    if not item.get("steps").value:
        item.warn(f"this {kind} has no steps. Add some under 'steps:', or remove it.")
    try:
        nodes = _join_split_steps(item.get("steps").items("'steps'"))
        return tuple(step for node in nodes for step in _steps(node))
    except _EndToEndError as error:
        error.step.warn(
            f"this {kind} is left out: end-to-end steps ('user' with no 'intent', and 'bot') "
            "are not supported. Add the intent, or name a response under 'action'."
        )
        return ()


def _join_split_steps(nodes: list[Node]) -> list[Node]:
    """Joins a `user` and its `intent` that a stray dash has split into two steps."""
    joined: list[Node] = []
    for node in nodes:
        last = joined[-1] if joined else node
        if "user" in last and "intent" not in last and "intent" in node and "user" not in node:
            node.warn("this intent was joined to the 'user' above it. Remove its dash.")
            keys = last.entries("a step") | node.entries("a step")
            joined[-1] = Node(last.source, last.line, keys)
        else:
            joined.append(node)
    return joined


def _steps(node: Node) -> list[st.Step]:
    if not node.is_map:
        node.fail(
            "a step must be a key and a value, such as 'intent: greet' or 'action: utter_hi'."
        )
        return []
    kind = next((kind for kind in _STEP_KEYS if kind in node), None)
    if kind is None and "entities" in node:
        node.warn("these entities are ignored. Remove the dash, to join them to the intent above.")
        return []
    if kind is None:
        for key in [key for key in node.entries("a step") if key != "metadata"][:1]:
            advice = suggest(key, _STEP_KEYS, f"Use one of: {', '.join(_STEP_KEYS)}.")
            node.fail(f"unknown kind of step '{key}'. {advice}")
        return []
    _check_step_keys(node, kind)
    if kind == "bot":
        raise _EndToEndError(node)
    if kind in ("intent", "user"):
        return [step] if (step := _user_step(node)) else []
    if kind == "or":
        return _choice(node)
    if kind == "slot_was_set":
        return [*_slot_steps(node.get(kind))]
    if kind == "active_loop":
        return [st.LoopStep((node.get(kind).text("'active_loop'") or None), place=node.place)]
    if (name := node.get(kind).name_or_skip(f"this {kind}")) is None:
        return []
    if kind == "action":
        return [st.ActionStep(name, place=node.place)]
    return [st.Checkpoint(name, _slot_steps(node.get("slot_was_set")), place=node.place)]


def _check_step_keys(node: Node, kind: str) -> None:
    known = (kind, *_STEP_KEYS[kind], "metadata")
    misplaced = [key for key in node.entries("a step") if key in _STEP_KEYS and key not in known]
    for key in misplaced:
        node.get(key).error(f"'{kind}' and '{key}' are in one step. Start each with its own '- '.")
    if not misplaced:
        node.check_keys("a step", known)


def _user_step(node: Node) -> st.UserStep | None:
    words = (node.get("user").text("'user'") or "").strip()
    listed = _entities(node.get("entities"))
    if "intent" in node and not (words and node.get("intent").is_null):
        intent = node.get("intent").name_or_skip("this intent")
        step = read_payload(intent, node.source, node.line) if intent else None
    elif words.startswith("/"):
        step = read_payload(words, node.source, node.line)
    else:
        raise _EndToEndError(node)
    if step is None:
        return None
    return read_user_text(step.intent, words, step.entities + listed, node.source, node.line)


def _entities(entities: Node) -> tuple[st.StoryEntity, ...]:
    if entities.is_map:
        return entities_from(entities.plain())
    found = []
    for item in entities.items("'entities'"):
        if not item.is_map:
            found += [st.StoryEntity(name) for name in item.names("'entities'")]
            continue
        values = item.plain()
        if values.keys() >= {"entity", "value"}:  # as in a parsed message's JSON
            values = {str(values["entity"]): values["value"]}
        names = [name for name in values if name not in ("role", "group")]
        if not names:  # an entity that is itself called `role` or `group`
            found += [st.StoryEntity(name, value) for name, value in values.items()]
            continue
        role, group = item.get("role").text("'role'"), item.get("group").text("'group'")
        found += [st.StoryEntity(name, values[name], role, group) for name in names]
    return tuple(found)


def _slot_steps(slots: Node) -> tuple[st.SlotStep, ...]:
    steps = []
    for item in slots.items("'slot_was_set'") if slots.is_list else [slots]:
        if item.is_map:
            entries = item.entries("a slot").items()
            steps += [
                st.SlotStep(name, value.plain(), place=value.place) for name, value in entries
            ]
        else:
            names = item.names("'slot_was_set'")
            steps += [st.SlotStep(name, bare=True, place=item.place) for name in names]
    return tuple(steps)


def _choice(node: Node) -> list[st.Step]:
    options: list[tuple[st.UserStep | st.SlotStep, ...]] = []
    for item in node.get("or").items("'or'"):
        steps = _steps(item)
        option = tuple(step for step in steps if isinstance(step, st.UserStep | st.SlotStep))
        if len(option) < len(steps):
            item.error("'or' can only hold 'intent' and 'slot_was_set'. Write separate stories.")
        elif option:
            options.append(option)
    if len({isinstance(option[0], st.UserStep) for option in options}) > 1:
        node.warn("this 'or' mixes intents and slots. Give it only one of the two.")
    if not node.get("or").value:
        node.warn("this 'or' is empty. List intents under it, or remove it.")
    return [st.Choice(tuple(options), place=node.place)] if options else []


def _conditions(condition: Node) -> tuple[st.SlotStep | st.LoopStep, ...]:
    found: list[st.SlotStep | st.LoopStep] = []
    for item in condition.items("'condition'"):
        if "slot_was_set" in item or "active_loop" in item:
            item.check_keys("a condition", ("slot_was_set", "active_loop"))
            found += [*_slot_steps(item.get("slot_was_set"))]
            if "active_loop" in item:
                loop = item.get("active_loop").text("'active_loop'")
                found.append(st.LoopStep(loop or None, place=item.place))
        else:
            item.error("a condition must be 'slot_was_set' or 'active_loop'. Move this to 'steps'.")
    return tuple(found)
