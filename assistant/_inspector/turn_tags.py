"""Tags the turns of a stored conversation that went badly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from assistant._analysis.explanations import has_words
from assistant._analysis.requests import is_missed, is_taken_by_intent
from assistant._conversation import events as ev
from assistant._conversation.history import turn_spans, without_handoffs
from assistant._dialogue.model import DialogueModel
from assistant._project.model import domain as dm

FALLBACK, UNSURE = "fallback", "low confidence"
WEIGHTS = {"failed action": 5, FALLBACK: 3, "repeated question": 2, UNSURE: 1, "unlikely intent": 1}

_LOW_CONFIDENCE = 0.5
_FALLBACKS = (dm.DEFAULT_FALLBACK, dm.TWO_STAGE_FALLBACK, dm.ASK_AFFIRMATION)


@dataclass(frozen=True)
class ReviewedTurn:
    message: ev.UserUttered
    troubles: list[str]

    @property
    def was_not_understood(self) -> bool:
        is_unsure = is_missed(self.message) or UNSURE in self.troubles
        return is_unsure and has_words(self.message)


class ExpectedIntents:
    """The intents that the stories expect after each action that never ends one."""

    def __init__(self, dialogue: DialogueModel | None) -> None:
        self._answers: dict[str | None, set[str | None]] = defaultdict(set)
        self._endings: set[str | None] = {None}
        self._any_time: set[str | None] = {None, *dm.BUILT_IN_INTENTS}
        if dialogue:
            graph = dialogue.graph
            self._any_time |= {rule.tail[0].intent for rule in dialogue.rules}
            for node, children in zip(graph.nodes, graph.children(), strict=True):
                if node.action == dm.LISTEN:
                    last = graph.states[node.state].previous_action
                    self._answers[last] |= {graph.state_at(child).intent for child in children}
                    self._endings |= set() if children else {last}

    def is_unlikely(self, intent: str | None, after: str | None) -> bool:
        awaits = after in self._answers and after not in self._endings
        return awaits and intent not in self._answers[after] | self._any_time


def review_turns(events: Sequence[ev.Event], expected: ExpectedIntents) -> Iterator[ReviewedTurn]:
    last_message, last_action, last_question = None, None, None
    events = without_handoffs(events)
    for start, stop in turn_spans(events):
        message, turn = events[start], events[start:stop]
        if not isinstance(message, ev.UserUttered):
            continue
        actions = [e.name for e in turn if isinstance(e, ev.ActionExecuted) and e.name != dm.LISTEN]
        said = [event.text for event in turn if isinstance(event, ev.BotUttered) and event.text]
        # After something else was said, asking again is only coming back to the question.
        question = said[-1] if said and "?" in said[-1] else None
        parts = [message, *(e for e in turn if isinstance(e, ev.UserUttered) and e.is_part)]
        requests = [part for part in parts if is_taken_by_intent(part)]
        missed = any(map(is_missed, parts))
        # A repair move asks again on purpose, and two answers may well be alike.
        is_repeat = said == [last_question] or _repeats(message, last_message)
        is_unlikely = expected.is_unlikely(message.intent, last_action)
        found = {
            "failed action": any(isinstance(e, ev.ActionEvent) and e.failed for e in turn),
            FALLBACK: missed or any(a in _FALLBACKS for a in actions),
            "repeated question": is_repeat and (missed or len(requests) == len(parts)),
            UNSURE: any(map(_is_unsure, requests)),
            "unlikely intent": is_unlikely and is_taken_by_intent(message),
        }
        yield ReviewedTurn(message, [trouble for trouble, is_so in found.items() if is_so])
        last_message, last_question = message, question
        last_action = actions[-1] if actions else None


def _is_unsure(message: ev.UserUttered) -> bool:
    confidence = (message.parse_data.get("intent") or {}).get("confidence")
    is_low = confidence is not None and confidence < _LOW_CONFIDENCE
    return is_low and message.intent != dm.NLU_FALLBACK


def _repeats(message: ev.UserUttered, last: ev.UserUttered | None) -> bool:
    """Whether the user repeats a message. Short ones such as "yes" are often meant twice."""
    if last is None or not has_words(message) or len((message.text or "").split()) < 3:
        return False
    one, other = ((m.text or "").lower()[:300] for m in (message, last))
    values = [[entity.get("value") for entity in m.entities] for m in (message, last)]
    return values[0] == values[1] and SequenceMatcher(None, one, other).ratio() >= 0.8
