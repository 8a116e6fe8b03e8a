"""Explains each turn of a conversation: its intent, commands, slot changes and actions."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from assistant._analysis.requests import has_words, is_fallback, is_missed
from assistant._analysis.similarity import SimilarityIndex
from assistant._conversation import events as ev
from assistant._conversation.commands import Command
from assistant._conversation.history import turn_spans
from assistant._conversation.loops import REPAIR
from assistant._conversation.replies import replies_in, replies_json
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import DialogueModel, LearnedSettings
from assistant._dialogue.states import State, story_states
from assistant._dialogue.story_graph import Origin, StoryNode
from assistant._project.model.domain import BUILT_IN_SLOTS, LISTEN, NLU_FALLBACK, REQUESTED_SLOT
from assistant._runtime.model import Model

BY_HAND = "you"  # in place of a policy or an extractor
_SHOWN = 3  # runners-up and examples
_RANKED = 5
_WITHOUT_A_POLICY = {
    "followup_action": "a follow-up of the last action",
    "command": "a built-in intent",
    "active_loop": "the active form",
    REPAIR: "conversation repair",
    None: "default",
}


class Candidate(Struct):
    action: str
    policy: str
    confidence: float | None


class Source(Struct):
    """The rule, story or form that an action comes from."""

    kind: str  # "rule", "story", "closest story" or "form"
    name: str

    def __str__(self) -> str:
        return f"{self.kind} '{self.name}'"


class ChosenAction(Candidate):
    at: int  # its event's position
    outcome: str | None  # "failed", "declined" or "gave way"
    error: str | None
    is_fallback: bool
    source: Source | None
    place: str | None
    recalled: dict[str, str]  # the place in each story that matched as well as the source did
    runners_up: list[Candidate]
    part: str | None = None  # the words of the message's further part that it is first to answer

    @property
    def has_run(self) -> bool:
        return self.outcome in (None, "failed")


class ShownCommand(Struct):
    command: str  # such as "set_slot day = '2027-01-05'"
    text: str
    reason: str


class Neighbour(Struct):
    text: str
    intent: str | None
    similarity: float
    place: str


class SlotChange(Struct):
    name: str
    before: Any
    after: Any


class Explanation(Struct):
    at: int
    message: ev.UserUttered | None  # None for what the bot says before any message
    ranking: list[tuple[str, float]]
    is_missed: bool
    commands: list[ShownCommand]
    nearest: list[Neighbour]
    slots: list[SlotChange]
    form: str | None
    requested_slot: Any
    choices: list[ChosenAction]
    replies: list[Json]


def explain(
    model: Model, similarity: SimilarityIndex, events: Sequence[ev.Event], since: int = 0
) -> Iterator[Explanation]:
    """Explains the turns from position `since` on. The runners-up are `model`'s predictions."""
    tracker = Tracker("", model.domain)
    for start, stop in turn_spans(events):
        if start < since:
            continue
        tracker.extend(events[len(tracker.events) : start])
        before, choices, has_listened = tracker.current.slots, list[ChosenAction](), False
        part = None
        for event in events[start:stop]:
            if isinstance(event, ev.UserUttered) and event.is_part:
                part, has_listened = event.text, False
            elif isinstance(event, ev.UserUttered) and has_listened:  # an action returned both
                choices, has_listened = choices[:-1], False
            elif isinstance(event, ev.ActionEvent) and not has_listened:
                choices.append(replace(_chosen_action(model, tracker, event), part=part))
                part, has_listened = None, event.name == LISTEN
            tracker.append(event)
        first, current = events[start], tracker.current
        message = first if isinstance(first, ev.UserUttered) else None
        ranking = _ranking(message) if message else []
        yield Explanation(
            start,
            message,
            ranking,
            message is not None and is_missed(message),
            [_shown(command) for command in message.commands] if message else [],
            _nearest(similarity, message, ranking) if message else [],
            [
                SlotChange(name, before[name], value)
                for name, value in current.slots.items()
                if value != before[name] and name not in BUILT_IN_SLOTS
            ],
            current.loop_name,
            current.slots[REQUESTED_SLOT],
            choices,
            replies_json(replies_in(events[start:stop]), ""),
        )


def with_followed_stories(turns: Sequence[Explanation]) -> list[Explanation]:
    """Sets each action's source to the matching story that the later turns went on to follow."""
    revised, later = [], None
    for turn in reversed(turns):
        choices = []
        for choice in reversed(turn.choices):
            if later and later.name in choice.recalled:
                choice = replace(choice, source=later, place=choice.recalled[later.name])
            elif choice.recalled:
                later = choice.source
            choices.append(choice)
        revised.append(replace(turn, choices=choices[::-1]))
    return revised[::-1]


def _shown(command: Command) -> ShownCommand:
    # The value of these is a count of misses, or the buttons that the reply shows.
    brief = replace(command, value=None) if command.kind in ("unclear", "clarify") else command
    return ShownCommand(str(brief), command.text, command.reason)


def _ranking(message: ev.UserUttered) -> list[tuple[str, float]]:
    data = message.parse_data
    ranked = data.get("intent_ranking") or [data.get("intent") or {}]
    named = [(item["name"], item.get("confidence") or 0.0) for item in ranked if item.get("name")]
    return [item for item in named if item[0] != NLU_FALLBACK][:_RANKED]


def _nearest(
    similarity: SimilarityIndex, message: ev.UserUttered, ranking: list[tuple[str, float]]
) -> list[Neighbour]:
    if not has_words(message):
        return []
    found = similarity.nearest(message.text or "", [name for name, _ in ranking], _SHOWN)
    return [Neighbour(e.text, e.full_intent, cosine, str(e.place)) for e, cosine in found]


def _chosen_action(model: Model, tracker: Tracker, event: ev.ActionEvent) -> ChosenAction:
    is_contested = tracker.history and event.policy != REPAIR  # repair asks no policy
    predictions = model.ensemble.predict_all(tracker) if model.ensemble and is_contested else []
    others: dict[str, Candidate] = {}
    for other in predictions:
        if other.action != event.name and other.confidence >= 0.005:
            others.setdefault(
                other.action, Candidate(other.action, str(other.policy), other.confidence)
            )
    own = next((b for b in predictions if (b.action, b.policy) == (event.name, event.policy)), None)
    source, place = _source(model, tracker, event, own.origin if own else None)
    refusal = "gave way" if event.policy == REPAIR else "declined"
    declined = refusal if isinstance(event, ev.ActionRejected) else None
    return ChosenAction(
        event.name,
        _WITHOUT_A_POLICY.get(event.policy) or str(event.policy),
        None if event.policy == REPAIR else event.confidence,
        len(tracker.events),
        "failed" if event.failed else declined,
        event.error,
        is_fallback(event),
        source,
        place,
        {n.origin.name: str(n.origin.place) for n in reversed(own.recalled)} if own else {},
        list(others.values())[:_SHOWN],
    )


def _source(
    model: Model,
    tracker: Tracker,
    event: ev.ActionEvent,
    followed: Origin | None,
) -> tuple[Source | None, str | None]:
    dialogue, form = model.dialogue, model.domain.forms.get(tracker.current.loop_name or "")
    if dialogue and followed:
        kind = "rule" if any(rule.origin == followed for rule in dialogue.rules) else "story"
        return Source(kind, followed.name), str(followed.place)
    if form and event.policy == "active_loop":
        return Source("form", form.name), str(form.place)
    learned = dialogue and [p.name for p in dialogue.policies if isinstance(p, LearnedSettings)]
    if dialogue and learned and event.policy in learned:
        closest = _closest_story(dialogue, tracker, event.name)
        if closest:
            return Source("closest story", closest.name), str(closest.place)
    return None, event.metadata.get("source")  # an earlier model's


def _closest_story(dialogue: DialogueModel, tracker: Tracker, action: str) -> Origin | None:
    """The story that takes `action` after the states most similar to the conversation's."""
    graph, states = dialogue.graph, list(islice(story_states(tracker, dialogue.rule_only), 4))

    def similarity_to(node: StoryNode, back: int = 0) -> float:
        earlier = node.parents[:8] if back + 1 < len(states) else []
        further = max((similarity_to(graph.nodes[at], back + 1) for at in earlier), default=0)
        return _state_similarity(graph.states[node.state], states[back]) + further / 2

    closest = max((n for n in graph.nodes if n.action == action), key=similarity_to, default=None)
    return closest.origin if closest else None


def _state_similarity(one: State, other: State) -> float:
    alike = 2 * (one.intent == other.intent) + 2 * (one.previous_action == other.previous_action)
    unlike = len({*one.slots} ^ {*other.slots}) + len({*one.entities} ^ {*other.entities})
    return alike + (one.loop == other.loop) + 1 / (1 + unlike)
