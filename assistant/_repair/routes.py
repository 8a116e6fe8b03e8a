"""What the author's rules and stories do with each intent."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain, pairwise

from msgspec.structs import replace

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import CustomSettings, DialogueModel
from assistant._dialogue.rules import Pattern, Tail, tail_matches
from assistant._dialogue.states import State, state_of
from assistant._dialogue.story_graph import StoryGraph
from assistant._project.model.domain import LISTEN, Domain
from assistant._repair.context import last_action


class Routes:
    def __init__(self, dialogue: DialogueModel, domain: Domain) -> None:
        self.handled: set[str] = set()  # the intents that lead somewhere other than an open form
        self.forms: dict[str, list[str]] = defaultdict(list)  # that each intent may start
        self.informing: set[str] = set()  # the intents that have entities in a story or rule
        # A form with an action after which the author waits for the user, and does not go back.
        self.holds: set[tuple[str | None, str | None]] = set()
        self._rules = [r for r in dialogue.rules if r.tail[0].previous_action == LISTEN]
        # An action and the reply to it, with the actions that follow in that turn.
        self._replies: dict[tuple[str | None, str | None], set[str]] = defaultdict(set)
        # A form and a reply to its question, with the first action that a story then takes.
        self._in_stories: dict[tuple[str | None, str | None], set[str]] = defaultdict(set)
        self._returns: set[tuple[str | None, str | None]] = set()  # a form, and the action before
        self._first_actions: dict[str, set[str]] = defaultdict(set)  # by intent
        heads = {name: intent.variant_of or name for name, intent in domain.intents.items()}
        self._variants = {a: {b for b in heads if b != a and heads[b] == heads[a]} for a in heads}
        self._domain = domain
        for rule in dialogue.rules:
            self._add(rule.tail[0], rule.action, domain)
            for heard, asked in pairwise(rule.tail):
                if heard.previous_action == LISTEN:
                    self._replies[asked.previous_action, heard.intent].add(rule.action)
                    break
        self._add_stories(dialogue.graph, domain)
        # The intents that no rule or story begins with.
        self._mere_replies = self.handled.difference(
            (intent for after, intent in self._replies if after is None),
            (rule.tail[0].intent for rule in self._rules if not rule.tail[1:]),
        )
        for intent in domain.intents.values():
            if intent.triggers:
                self._add(State(intent.name, previous_action=LISTEN), intent.triggers, domain)
        if any(isinstance(policy, CustomSettings) for policy in dialogue.policies):
            self.handled.update(domain.intents)

    def _add_stories(self, graph: StoryGraph, domain: Domain) -> None:
        children = graph.children()
        for index, node in enumerate(graph.nodes):
            state = graph.states[node.state]
            self._add(state, node.action, domain)
            if state.previous_action != LISTEN:
                continue
            following = _rest_of_turn(graph, children, index)
            for asked in {graph.state_at(parent).previous_action for parent in node.parents}:
                self._replies[asked, state.intent] |= following
                if asked in (state.loop, None):
                    self._in_stories[state.loop, state.intent].add(node.action)

    def _add(self, state: State | Pattern, action: str, domain: Domain) -> None:
        if state.loop and action == LISTEN and state.previous_action != state.loop:
            self.holds.add((state.loop, state.previous_action))
        if state.intent and state.entities:
            self.informing.add(state.intent)
        if action == state.loop:
            self._returns.add((action, state.previous_action))
        if state.intent and action != state.loop:
            if state.previous_action == LISTEN:
                self.handled.add(state.intent)
                self._first_actions[state.intent].add(action)
            if action in domain.forms and action not in self.forms[state.intent]:
                self.forms[state.intent].append(action)

    def variants(self, intent: str) -> set[str]:
        """The other intents that put the same request, by the domain's `variant_of`."""
        return self._variants.get(intent, set())

    def runs_code(self, intent: str) -> bool:
        """Whether a custom action is always the first to answer the intent."""
        return self._first_actions.get(intent, {""}) <= self._domain.actions.keys()

    def covers(self, intent: str, tracker: Tracker, *, in_general: bool) -> bool:
        """Whether a rule or story says what `intent` does at this point of the open form.

        With `in_general`, a rule that names no form counts too.
        """
        if self._next_actions(intent, tracker, in_general):
            return True
        has_trigger = intent in tracker.domain.intents and tracker.domain.intents[intent].triggers
        return bool(in_general and has_trigger)

    def steps_in(self, intent: str, tracker: Tracker) -> bool:
        """Whether the author does more than start a task, when it is asked for in the open form."""
        return not self._next_actions(intent, tracker, False) <= self._domain.forms.keys()

    def _next_actions(self, intent: str, tracker: Tracker, in_general: bool) -> set[str]:
        domain, after = tracker.domain, last_action(tracker)
        state = state_of(tracker.current, domain)
        state = replace(state, intent=intent, entities=(), previous_action=LISTEN)

        def applies(tail: Tail) -> bool:
            earlier = (state_of(entry.before, domain) for entry in reversed(tracker.history))
            is_meant = tail[0].intent == intent and (in_general or tail[0].loop)
            return bool(is_meant) and tail_matches(tail, chain([state], earlier))

        actions = {rule.action for rule in self._rules if applies(rule.tail)}
        if after == state.loop:
            return actions.union(self._in_stories.get((state.loop, intent), ()))
        return actions.union(self._replies.get((after, intent), ()))

    def expects(self, intent: str, after: str | None) -> bool:
        """Whether a story or rule has `intent` as the reply to the action `after`."""
        return after is not None and (after, intent) in self._replies

    def actions_for(self, replies: Collection[str], after: str | None) -> set[str]:
        """The actions of the turn in which one of the intents `replies` answers `after`."""
        return {action for reply in replies for action in self._replies.get((after, reply), ())}

    def awaits_answer(self, action: str | None, yes: Collection[str], no: Collection[str]) -> bool:
        """Whether `action` asks a yes-or-no question on which something depends.

        Stories have a yes after anything, as "ok", but a no only after a question. Where answers
        lead only to responses, as after "Anything else?", the bot can do without one.
        """
        if action is None or action in self._domain.forms or not self.actions_for(no, action):
            return False
        following = self.actions_for([*yes, *no, *self._mere_replies], action)
        return bool(following.difference([LISTEN], self._domain.responses))

    def returns_to(self, form: str | None, after: str | None) -> bool:
        """Whether a story or rule goes back to the open `form` straight after an action."""
        return (form, after) in self._returns


def _rest_of_turn(graph: StoryGraph, children: list[list[int]], first: int) -> set[str]:
    """The actions from the node `first` on, until the bot listens."""
    reached, waiting = set(), [first]
    while waiting:
        if (index := waiting.pop()) not in reached:
            reached.add(index)
            waiting += children[index] if graph.nodes[index].action != LISTEN else ()
    return {graph.nodes[index].action for index in reached}
