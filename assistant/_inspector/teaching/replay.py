"""Replays a lesson on a model, and says where the bot does not do what was taught.

No custom action runs. Each returns what it returned in the chat.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from assistant._analysis.explanations import ChosenAction, explain
from assistant._analysis.requests import full_intent, has_words, is_fallback
from assistant._analysis.similarity import SimilarityIndex
from assistant._conversation import events as ev
from assistant._conversation.history import sessions, split_turns, without_handoffs
from assistant._conversation.tracker import Tracker
from assistant._evaluation.comparison.recordings import Recording
from assistant._evaluation.comparison.replay import Outcome, Replayer, action_labels
from assistant._inspector.examples import labelled_from
from assistant._inspector.review.turn_tags import FALLBACK, review_turns
from assistant._project.model.domain import LISTEN, NLU_FALLBACK, SESSION_START
from assistant._project.model.nlu_data import Example
from assistant._runtime.inference import Inference
from assistant._runtime.model import Model

TAUGHT = "taught"  # the key, in a corrected message's metadata, of the intent that was given


class LessonReplayer:
    def __init__(self, model: Model, similarity: SimilarityIndex, inference: Inference) -> None:
        self._model, self._similarity, self._inference = model, similarity, inference
        self._replayer = Replayer(model, inference)

    async def example_faults(self, example: Example) -> list[str]:
        """Why the model does not read an example as it is labelled, if it does not."""
        if self._model.interpreter is None:
            return ["The model has no NLU, so it reads only payloads such as /greet."]
        parse = await self._inference.parse(self._model, example.text)
        read = ev.UserUttered(example.text, parse)
        marks = [(mark.entity, example.text[mark.start : mark.end]) for mark in example.entities]
        return [*self._intent_faults(read, example.full_intent), *self._entity_faults(read, marks)]

    async def answer_fault(self, text: str, action: str) -> str | None:
        """Why `action` does not answer a message that opens a conversation, if it does not."""
        tracker = Tracker("", self._model.domain)
        outcome = await self._replayer.replay(tracker, ev.UserUttered(text), lambda *_: [])
        if action in (label.partition(" (")[0] for label in outcome.actions):
            return None
        first = self._choices(tracker, outcome)[:1]
        return f"For “{text}”, it {_deed(first[0]) if first else 'does nothing'}, not {action}."

    async def chat_fault(self, events: Sequence[ev.Event]) -> str | None:
        """The first turn that goes otherwise than in the chat, and why."""
        lost = {id(turn.message) for turn in review_turns(events) if FALLBACK in turn.troubles}
        for session in sessions(without_handoffs(events)):
            tracker = Tracker("", self._model.domain)
            for turn in filter(None, split_turns(session)):
                message = turn[0]
                is_left_out = id(message) in lost and TAUGHT not in message.metadata
                if not isinstance(message, ev.UserUttered) or is_left_out:
                    tracker.extend(turn)
                    continue
                recording = Recording(turn, [self._model.domain])
                parse = message.parse_data if message.is_external else None
                outcome = await self._replayer.replay(tracker, message, recording.result, parse)
                if fault := self._turn_fault(tracker, turn, outcome, id(message) in lost):
                    return fault
                tracker.extend(outcome.events)
        return None

    def _turn_fault(
        self, before: Tracker, turn: Sequence[ev.Event], outcome: Outcome, was_lost: bool
    ) -> str | None:
        message = turn[0]
        assert isinstance(message, ev.UserUttered)
        taught, done = (
            [label for label in labels if label != SESSION_START]
            for labels in (action_labels(turn, before), outcome.actions)
        )
        actions = (event for event in outcome.events if isinstance(event, ev.ActionExecuted))
        is_lost = any(map(is_fallback, actions))
        if not is_lost and (was_lost or done == taught):
            return None
        read = ev.UserUttered(message.text, outcome.parse)
        intent = message.metadata.get(TAUGHT) or full_intent(message)
        causes = [*self._intent_faults(read, intent)] if has_words(message) else []
        if not causes and was_lost:
            return (
                f"It reads “{message.text}” as {intent}, but nothing answers that there. Correct "
                "the action too, and save the story."
            )
        if not causes and has_words(message):
            causes += self._entity_faults(read, self._marks(message))
        pairs = enumerate(zip_longest(taught, done))
        at, wanted = next(((n, one) for n, (one, other) in pairs if one != other), (0, None))
        choices = [c for c in self._choices(before, outcome) if c.outcome in (None, "failed")]
        acted = [choice for choice in choices if choice.action != LISTEN]
        chosen = [*acted[at : at + 1], *choices[-1:]][:1] if done[at:] else choices[-1:]
        deed = _deed(chosen[0], done[at] if done[at:] else None) if chosen else "does nothing"
        instead = f"where it should run {wanted}" if wanted else "where it should wait for the user"
        return " ".join([f"After “{message.text}”, it {deed}, {instead}.", *causes])

    def _choices(self, before: Tracker, outcome: Outcome) -> list[ChosenAction]:
        events = [*before.events, *outcome.events]
        turns = explain(self._model, self._similarity, events, len(before.events))
        return [choice for turn in turns for choice in turn.choices]

    def _intent_faults(self, read: ev.UserUttered, intent: str | None) -> Iterator[str]:
        if (found := full_intent(read)) == intent or intent == read.intent:
            return
        ranking = read.parse_data.get("intent_ranking") or ()
        guesses = [guess for guess in ranking if guess["name"] != NLU_FALLBACK]
        fault = f"It reads “{read.text}” as {found}, not {intent}."
        if found == NLU_FALLBACK and guesses:
            name, confidence = guesses[0]["name"], guesses[0]["confidence"]
            fault = f"It is unsure of “{read.text}”: its best guess is {name}, at {confidence:.2f}."
        rivals = [guess["name"] for guess in guesses[:2] if guess["name"] != intent][:1]
        for example, _ in self._similarity.nearest(read.text or "", rivals, 1):
            fault += f" “{example.text}” is an example of {example.full_intent} ({example.place})."
        yield fault

    def _marks(self, message: ev.UserUttered) -> list[tuple[str, str]]:
        text = message.text or ""
        marks = labelled_from(text, None, message.entities, self._model.extractors).marks
        return [(mark.entity, text[mark.start : mark.end]) for mark in marks]

    def _entity_faults(self, read: ev.UserUttered, wanted: list[tuple[str, str]]) -> Iterator[str]:
        text = read.text or ""
        placed = ((e["entity"], ev.entity_offsets(e, text)) for e in read.entities)
        found = [(name, text[slice(*span)]) for name, span in placed if span]
        advice = "Mark it in a few more examples."
        if not self._model.extractors:
            advice = "The config's pipeline has nothing that learns entities."
        for name, words in wanted:
            if (name, words) not in found:
                yield f"It does not find “{words}” as {name} in “{text}”. {advice}"
        for name, words in self._marks(read):
            if (name, words) not in wanted:
                yield f"It takes “{words}” in “{text}” for {name}, which is not marked."


def _deed(choice: ChosenAction, label: str | None = None) -> str:
    """What the bot does, and what made it."""
    what = "waits for the user" if choice.action == LISTEN else f"runs {label or choice.action}"
    source = f", from {choice.source}, {choice.place}" if choice.source else ""
    return f"{what} (by {choice.policy}{source})"
