"""Turns rules, as written, into patterns to match."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from msgspec.structs import replace

from assistant._conversation import events as ev
from assistant._conversation.slots import slot_features
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._dialogue.loops.interruptions import Digressions
from assistant._dialogue.rules import Pattern, RuleStep, Tail
from assistant._dialogue.states import RuleOnly, state_of
from assistant._dialogue.story_graph import Origin, StoryGraph
from assistant._errors import AssistantError
from assistant._project.model.domain import LISTEN, UNLIKELY_INTENT, Domain
from assistant._project.model.stories import ActionStep, Checkpoint, Choice, Rule
from assistant._project.problems import Problems
from assistant._training.stories.events import PlainStep, closing_listen, events_of

MAX_RULE_VARIANTS = 5_000
_ANYTHING = "..."


def compile_rules(rules: Sequence[Rule], domain: Domain, problems: Problems) -> list[RuleStep]:
    compiled: list[RuleStep] = []
    for rule in rules:
        if any(isinstance(s, ActionStep) and s.name == UNLIKELY_INTENT for s in rule.steps):
            problems.warn(
                rule.place,
                f"rule '{rule.name}' never applies, since {UNLIKELY_INTENT} is never predicted.",
            )
            continue
        try:
            for steps in _variants(rule):
                compiled += _compile(rule, steps, domain)
        except AssistantError as error:
            problems.error(rule.place, f"rule '{rule.name}': {error}")
    return list(dict.fromkeys(compiled))


def _variants(rule: Rule) -> list[list[PlainStep]]:
    alternatives: list[Sequence[Sequence[PlainStep]]] = []
    for step in rule.steps:
        if isinstance(step, Checkpoint):
            raise AssistantError("a rule cannot hold a checkpoint. Make it a story.")
        alternatives.append(step.options if isinstance(step, Choice) else [[step]])
    variants = list(islice(product(*alternatives), MAX_RULE_VARIANTS + 1))
    if len(variants) > MAX_RULE_VARIANTS:
        raise AssistantError(f"its ORs give over {MAX_RULE_VARIANTS:,} variants. Split the rule.")
    return [[step for option in variant for step in option] for variant in variants]


def _compile(rule: Rule, steps: list[PlainStep], domain: Domain) -> Iterator[RuleStep]:
    tracker = Tracker(rule.name, domain)
    if not rule.conversation_start:
        tracker.append(ev.ActionExecuted(_ANYTHING))
    place = rule.place
    for step in [*rule.conditions, *steps]:
        place = step.place
        for event in events_of(step, tracker):
            yield from _advance(tracker, event, Origin.at(rule.name, place))
    if rule.wait_for_user_input:
        for event in closing_listen(tracker):
            yield from _advance(tracker, event, Origin.at(rule.name, place))


def _advance(tracker: Tracker, event: ev.Event, origin: Origin) -> Iterator[RuleStep]:
    at = len(tracker.events)
    tracker.append(event)
    if not tracker.history or tracker.history[-1].at != at:
        return
    tail = []
    for step in reversed(tracker.history):
        if step.before.previous_action == _ANYTHING:
            break
        tail.append(_pattern(step.before, tracker.events[: step.at], tracker.domain))
    if tail and tail[0].previous_action is not None:
        yield RuleStep(tuple(tail), tracker.history[-1].action, origin)


def _pattern(snapshot: Snapshot, events: list[ev.Event], domain: Domain) -> Pattern:
    state = state_of(snapshot, domain)
    if state.previous_action is None:
        return Pattern()
    mentioned = tuple(
        (name, slot_features(slot, snapshot.slots[name]))
        for name, slot in domain.slots.items()
        if name in snapshot.slots_set_at and slot.influence_conversation
    )
    loop_ended = state.loop is None and any(isinstance(e, ev.ActiveLoop) for e in events)
    return replace(Pattern.from_state(state), slots=mentioned, no_loop=loop_ended)


def find_rule_only(rules: Sequence[RuleStep], graph: StoryGraph) -> RuleOnly:
    patterns = [pattern for rule in rules for pattern in rule.tail]
    slots = {name for pattern in patterns for name, _ in pattern.slots}
    slots -= {name for state in graph.states for name, _ in state.slots}
    loops = {p.loop for p in patterns if p.loop} - {state.loop for state in graph.states}
    return RuleOnly(tuple(sorted(slots)), tuple(sorted(loops)))


def find_digressions(rules: Sequence[RuleStep], graph: StoryGraph) -> Digressions:
    resumed: dict[Tail, None] = {}
    held: dict[Tail, None] = {}
    examples = [(rule.tail[:2], rule.action) for rule in rules] + [
        (
            (Pattern.from_state(graph.states[node.state]), Pattern.from_state(graph.state_at(p))),
            node.action,
        )
        for node in graph.nodes
        for p in node.parents
        if graph.states[node.state].loop
    ]
    for (latest, *earlier), action in examples:
        if latest.loop is None:
            continue
        # Of the state before, only the action matters: it is what the user was answering.
        tail = (latest, *(Pattern(p.previous_action) for p in earlier if p.previous_action))
        if latest.previous_action == LISTEN and action == latest.loop:
            resumed[tail] = None
        elif latest.previous_action != LISTEN and action != latest.loop:
            held[tail] = None
    return Digressions(list(resumed), list(held))
