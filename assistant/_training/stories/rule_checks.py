"""Checks rules against each other and against the stories, before anything is trained."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from assistant._dialogue.loops.interruptions import Digressions
from assistant._dialogue.policies.rules import RuleIndex
from assistant._dialogue.rules import RuleStep, Tail, tail_matches
from assistant._dialogue.states import State
from assistant._dialogue.story_graph import Origin, StoryGraph, StoryNode
from assistant._project.model.domain import LISTEN, Domain
from assistant._project.model.stories import ActionStep, LoopStep, Rule, SlotStep, UserStep
from assistant._project.problems import Problems


def reconcile_rules(
    rules: Sequence[RuleStep], graph: StoryGraph, digressions: Digressions, problems: Problems
) -> list[RuleStep]:
    """Reports contradictions, and returns the rules with `in_stories` set."""
    rule_index = RuleIndex(rules, digressions)
    for rule in rules:
        states = [_least_state(rule.tail, depth) for depth in range(len(rule.tail))]
        match = rule_index.match(states)
        if match and match.action != rule.action and not _loop_decides(states[0], rule.action):
            _report(problems, f"rule '{rule.origin.name}'", rule.origin, rule.action, match)

    exercised: set[tuple[Tail, str]] = set()
    overruled: set[RuleStep] = set()
    for node, match in rules_in_stories(graph, rule_index):
        if match.action == node.action:
            exercised.add((match.tail, match.action))
        elif _only_ends_rule(match):
            overruled.add(match)
        else:
            _report(problems, f"story '{node.origin.name}'", node.origin, node.action, match)
    return [
        replace(rule, in_stories=(rule.tail, rule.action) in exercised)
        for rule in rules
        if rule not in overruled
    ]


def rules_in_stories(graph: StoryGraph, index: RuleIndex) -> Iterator[tuple[StoryNode, RuleStep]]:
    """Each action of a story, with each rule that applies in its place."""
    for number, node in enumerate(graph.nodes):
        if node.target and not _loop_decides(graph.states[node.state], node.action):
            matches = map(index.match, _histories(graph, number, index))
            yield from ((node, match) for match in matches if match)


def _least_state(tail: Tail, depth: int) -> State:
    pattern = tail[depth]
    slots = tuple(slot for slot in pattern.slots if slot[1])
    return State(pattern.intent, pattern.entities, slots, pattern.previous_action, pattern.loop)


def _loop_decides(state: State, action: str) -> bool:
    """Whether the active loop chooses this action, so that no rule is asked."""
    return state.loop is not None and state.loop in (state.previous_action, action)


def _only_ends_rule(rule: RuleStep) -> bool:
    """Whether it only listens after an action. Stories may go on after that action."""
    return rule.action == LISTEN and len(rule.tail) == 1 and rule.tail[0].intent is None


def _histories(graph: StoryGraph, node: int, rule_index: RuleIndex) -> Iterator[list[State]]:
    """The histories that reach `node`, newest state first, as far back as any rule looks."""
    waiting = [([graph.state_at(node)], node)]
    seen = set()
    while waiting:
        states, oldest = waiting.pop()
        looks_further = any(
            len(rule.tail) > len(states) and tail_matches(rule.tail[: len(states)], states)
            for rule in rule_index.candidates(states[0])
        ) or (states[0].loop is not None and len(states) < 2)
        parents = graph.nodes[oldest].parents
        if not (looks_further and parents):
            yield states
            continue
        for parent in parents:
            if (key := (*states, parent)) not in seen:
                seen.add(key)
                waiting.append(([*states, graph.state_at(parent)], parent))


def _report(problems: Problems, what: str, origin: Origin, action: str, rule: RuleStep) -> None:
    problems.error(
        origin.place,
        f"{what} {describe(action)} here, but rule '{rule.origin.name}' ({rule.origin.place}) "
        f"{describe(rule.action)}. Change one of them, or give the rule a condition.",
    )


def describe(action: str) -> str:
    return "waits for the user" if action == LISTEN else f"runs '{action}'"


def warn_of_incomplete_rules(rules: Sequence[Rule], domain: Domain, problems: Problems) -> None:
    """Warns of an action that sets a slot or a form in one rule, but not in another."""
    runs: dict[str, list[tuple[Rule, ActionStep, set[str], set[str]]]] = defaultdict(list)
    for rule in rules:
        for step, effects, known in _action_effects(rule, domain):
            runs[step.name].append((rule, step, effects, known))
    for action, uses in runs.items():
        for rule, step, _, known in uses:
            others = ((other, effects - known) for _, other, effects, _ in uses if effects - known)
            if found := next(others, None):
                problems.warn(
                    step.place,
                    f"rule '{rule.name}' does not say that '{action}' sets "
                    f"{' and '.join(sorted(found[1]))}, as it does at {found[0].place}. "
                    "Add that step, or end the rule with 'wait_for_user_input: false'.",
                )


def _action_effects(rule: Rule, domain: Domain) -> Iterator[tuple[ActionStep, set[str], set[str]]]:
    """Each action with a step after it, with what it sets and all that is set by then."""
    known: set[str] = set()
    effects: set[str] = set()
    action: ActionStep | None = None
    for step in [*rule.conditions, *rule.steps]:
        if isinstance(step, ActionStep | UserStep):
            if action:
                yield action, effects, known.copy()
            action, effects = step if isinstance(step, ActionStep) else None, set()
            if isinstance(step, UserStep):
                known |= {f"slot '{entity.entity}'" for entity in step.entities}
        elif isinstance(step, LoopStep):
            effects.add("the active loop")
        elif isinstance(step, SlotStep):
            slot = domain.slots.get(step.name)
            if slot and slot.influence_conversation:
                effects.add(f"slot '{step.name}'")
        known |= effects
    if action and rule.wait_for_user_input:
        yield action, effects, known
