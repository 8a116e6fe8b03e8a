"""What the author's rules and stories do with each intent."""

from collections import defaultdict

from msgspec.structs import replace

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import CustomSettings, DialogueModel
from assistant._dialogue.rules import Pattern
from assistant._dialogue.states import State, state_of
from assistant._project.model.domain import LISTEN, Domain


class Routes:
    def __init__(self, dialogue: DialogueModel, domain: Domain) -> None:
        self.handled: set[str] = set()  # the intents that lead somewhere other than an open form
        self.forms: dict[str, list[str]] = defaultdict(list)  # that each intent may start
        # A form with an action after which the author waits for the user, and does not go back.
        self.holds: set[tuple[str | None, str | None]] = set()
        self._rules = [r.tail[0] for r in dialogue.rules if r.tail[0].previous_action == LISTEN]
        self._in_stories: set[tuple[str | None, str | None]] = set()  # a form, and an intent
        self._answers: set[tuple[str | None, str | None]] = set()  # an action, and the reply to it
        graph = dialogue.graph
        for rule in dialogue.rules:
            self._add(rule.tail[0], rule.action, domain)
        for node in graph.nodes:
            state = graph.states[node.state]
            self._add(state, node.action, domain)
            if state.previous_action == LISTEN:
                asked = {graph.state_at(parent).previous_action for parent in node.parents}
                self._answers |= {(action, state.intent) for action in asked}
                self._in_stories.add((state.loop, state.intent))
        for intent in domain.intents.values():
            if intent.triggers:
                self._add(State(intent.name, previous_action=LISTEN), intent.triggers, domain)
        if any(isinstance(policy, CustomSettings) for policy in dialogue.policies):
            self.handled.update(domain.intents)

    def _add(self, state: State | Pattern, action: str, domain: Domain) -> None:
        if state.loop and action == LISTEN and state.previous_action != state.loop:
            self.holds.add((state.loop, state.previous_action))
        if state.intent and action != state.loop:
            if state.previous_action == LISTEN:
                self.handled.add(state.intent)
            if action in domain.forms and action not in self.forms[state.intent]:
                self.forms[state.intent].append(action)

    def covers(self, intent: str, tracker: Tracker, *, in_general: bool) -> bool:
        """Whether a rule or story says what `intent` does in the open form.

        With `in_general`, a rule that names no form counts too.
        """
        state = state_of(tracker.current, tracker.domain)
        state = replace(state, intent=intent, entities=(), previous_action=LISTEN)
        rules = (rule for rule in self._rules if rule.intent == intent and rule.matches(state))
        if any(rule.loop or in_general for rule in rules):
            return True
        has_trigger = intent in tracker.domain.intents and tracker.domain.intents[intent].triggers
        return (state.loop, intent) in self._in_stories or bool(in_general and has_trigger)

    def expects(self, intent: str, after: str | None) -> bool:
        """Whether a story has `intent` as the reply to the action `after`."""
        return after is not None and (after, intent) in self._answers
