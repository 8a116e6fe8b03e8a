"""Tags the turns of a conversation that went badly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from assistant._analysis.requests import (
    full_intent,
    has_words,
    is_fallback,
    is_missed,
    is_taken_by_intent,
)
from assistant._conversation import events as ev
from assistant._conversation.history import split_turns, without_handoffs
from assistant._dialogue.model import DialogueModel
from assistant._project.model import domain as dm

FAILED, FALLBACK, SILENT = "failed action", "fallback", "no reply"
REPEATED, UNSURE, UNLIKELY = "repeated question", "low confidence", "unlikely intent"
WEIGHTS = {FAILED: 5, FALLBACK: 3, SILENT: 3, REPEATED: 2, UNSURE: 1, UNLIKELY: 1}

_LOW_CONFIDENCE = 0.5
_ALIKE = 0.8  # the share of two messages' characters that match
_PAUSES, _RESETS = (ev.Paused, ev.Resumed), (ev.Restarted, ev.SessionStarted)


@dataclass(slots=True)
class ReviewedTurn:
    """A turn with its troubles, but for `UNLIKELY`, which depends on the model."""

    message: ev.UserUttered
    after: str | None  # the bot's last action before it
    troubles: list[str] = field(default_factory=list)
    intents: list[str] = field(default_factory=list)  # those that the bot acted on
    was_not_understood: bool = False


class ExpectedIntents:
    """The intents that the stories expect after each action that never ends one."""

    def __init__(self, dialogue: DialogueModel | None) -> None:
        self._answers: dict[str | None, set[str | None]] = defaultdict(set)
        self._endings: set[str | None] = {None}
        self._any_time: set[str | None] = {*dm.BUILT_IN_INTENTS}
        if dialogue:
            graph = dialogue.graph
            self._any_time |= {rule.tail[0].intent for rule in dialogue.rules}
            for node, children in zip(graph.nodes, graph.children(), strict=True):
                if node.action == dm.LISTEN:
                    last = graph.states[node.state].previous_action
                    self._answers[last] |= {graph.state_at(child).intent for child in children}
                    self._endings |= set() if children else {last}

    def is_unlikely(self, intent: str, after: str | None) -> bool:
        awaits = after in self._answers and after not in self._endings
        return awaits and intent.partition("/")[0] not in self._answers[after] | self._any_time

    def troubles_of(self, turn: ReviewedTurn) -> list[str]:
        is_unlikely = bool(turn.intents) and self.is_unlikely(turn.intents[0], turn.after)
        return turn.troubles + [UNLIKELY] * is_unlikely


def review_turns(events: Sequence[ev.Event]) -> Iterator[ReviewedTurn]:
    """Reviews each turn that the bot was to answer."""
    last = _Turn([], None, is_paused=False)
    for part in split_turns(without_handoffs(events)):
        turn = _Turn(part, last.loop, is_paused=last.is_paused)
        if turn.messages and not last.is_paused:
            yield _reviewed(turn, last)
        last = turn


class _Turn:
    """What happened in a turn. It is read in one pass, since a store may have millions."""

    def __init__(self, events: Sequence[ev.Event], loop: str | None, *, is_paused: bool) -> None:
        self.loop, self.is_paused = loop, is_paused  # as they are after it
        self.messages: list[ev.UserUttered] = []  # the one that was sent, and its further parts
        self.actions: list[str] = []
        self.fallbacks: list[int] = []  # positions in `actions`
        self.rejected: list[str] = []
        self.replies: list[str | None] = []
        self.has_failure = False
        for event in events:
            if isinstance(event, ev.ActionEvent):
                self.has_failure |= event.failed
                if isinstance(event, ev.ActionRejected):
                    self.rejected.append(event.name)
                elif event.name != dm.LISTEN:
                    if is_fallback(event):
                        self.fallbacks.append(len(self.actions))
                    self.actions.append(event.name)
            elif isinstance(event, ev.BotUttered):
                if dm.SESSION_START not in self.actions:  # that greets the next message
                    self.replies.append(event.text)
            elif isinstance(event, ev.UserUttered):
                if not self.messages or event.is_part:
                    self.messages.append(event)
            elif isinstance(event, ev.ActiveLoop):
                self.loop = event.name
            elif isinstance(event, _PAUSES):
                self.is_paused = isinstance(event, ev.Paused)
            elif isinstance(event, _RESETS):
                self.loop, self.is_paused = None, False


def _reviewed(turn: _Turn, last: _Turn) -> ReviewedTurn:
    message, actions, fallbacks = turn.messages[0], turn.actions, turn.fallbacks
    # A loop that takes a message as its answer has no use for the intent.
    is_answer = actions[:1] == [last.loop] and last.loop not in turn.rejected
    has_given_up = False
    if is_answer and last.loop == dm.TWO_STAGE_FALLBACK:
        # It passes on a message that it understands, and the turn that asked has the fallback.
        is_answer, fallbacks = not (actions[1:] or is_missed(message)), fallbacks[1:]
        has_given_up = turn.loop is None and not actions[1:]
    heard = [] if is_answer and not message.commands else turn.messages
    requests = [part for part in heard if is_taken_by_intent(part)]
    is_lost = 0 in fallbacks or any(map(is_missed, heard))
    is_unsure = any(map(_is_unsure, requests))
    is_command = message.intent in dm.COMMAND_INTENTS
    owes_reply = not (turn.is_paused or message.is_external or is_command)
    # A repair move asks again on purpose, and two answers may well be alike.
    is_asked_again = _asks_again(turn, last) and (is_lost or len(requests) == len(heard))
    is_said_again = (is_lost or bool(requests)) and _repeats(message, last)
    found = {
        FAILED: turn.has_failure or (last.has_failure and not last.messages),  # in the opening
        FALLBACK: is_lost or has_given_up or bool(fallbacks),
        SILENT: owes_reply and not turn.replies,
        REPEATED: is_asked_again or is_said_again,
        UNSURE: is_unsure,
    }
    acted_on = [] if is_lost or message.is_external else requests
    return ReviewedTurn(
        message,
        last.actions[-1] if last.actions else None,
        [trouble for trouble, is_so in found.items() if is_so],
        [intent for part in acted_on if (intent := full_intent(part))],
        (is_lost or is_unsure) and has_words(message),
    )


def _is_unsure(message: ev.UserUttered) -> bool:
    confidence = (message.parse_data.get("intent") or {}).get("confidence")
    is_low = confidence is not None and confidence < _LOW_CONFIDENCE
    return is_low and message.intent != dm.NLU_FALLBACK


def _asks_again(turn: _Turn, last: _Turn) -> bool:
    """Whether the bot only repeats its question. After other words, it is coming back to it."""
    question = last.replies[-1] if last.replies else None
    return question is not None and "?" in question and turn.replies == [question]


def _repeats(message: ev.UserUttered, last: _Turn) -> bool:
    """Whether the user repeats a message. Short ones such as "yes" are often meant twice."""
    if not last.messages or len((message.text or "").split()) < 3 or not has_words(message):
        return False
    pair = message, last.messages[0]
    one, other = ((m.text or "").lower()[:300] for m in pair)
    if not set(one.split()) & set(other.split()):
        return False
    values = [[entity.get("value") for entity in m.entities] for m in pair]
    matcher = SequenceMatcher(None, one, other)
    ratios = matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio  # the cheapest first
    return values[0] == values[1] and all(ratio() >= _ALIKE for ratio in ratios)
