"""Replays a lesson on a model, and says where the bot does not do what was taught.

No custom action runs. Each returns what it returned in the chat.
"""

from collections.abc import Sequence
from itertools import zip_longest

from assistant._analysis.explanations import ChosenAction, explain
from assistant._analysis.requests import has_words, is_fallback
from assistant._analysis.similarity import SimilarityIndex
from assistant._conversation import events as ev
from assistant._conversation.history import sessions, split_turns, without_handoffs
from assistant._conversation.tracker import Tracker
from assistant._evaluation.comparison.recordings import Recording
from assistant._evaluation.comparison.replay import Outcome, Replayer, action_labels
from assistant._inspector.examples import TAUGHT, labelled_example, labelled_message
from assistant._inspector.review.turn_tags import FALLBACK, review_turns
from assistant._inspector.teaching.misreadings import misreadings
from assistant._project.model.domain import LISTEN, SESSION_START
from assistant._project.model.nlu_data import Example
from assistant._runtime.inference import Inference
from assistant._runtime.model import Model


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
        return misreadings(read, labelled_example(example), self._model, self._similarity)

    async def answer_fault(self, text: str, action: str) -> str | None:
        """Why `action` does not answer a message that opens a conversation, if it does not."""
        tracker = Tracker("", self._model.domain)
        outcome = await self._replayer.replay(tracker, ev.UserUttered(text), lambda *_: [])
        if action in (label.partition(" (")[0] for label in outcome.actions):
            return None
        did = next(map(_describe_choice, self._choices(tracker, outcome)), "does nothing")
        return f"For “{text}”, it {did}, where it should run {action}."

    async def chat_fault(self, events: Sequence[ev.Event], *, is_test: bool) -> str | None:
        """Says which replayed turn first differs from the chat, and why.

        A turn that fell back counts only if it was corrected, or if the chat `is_test`.
        """
        lost = {id(turn.message) for turn in review_turns(events) if FALLBACK in turn.troubles}
        for session in sessions(without_handoffs(events)):
            tracker = Tracker("", self._model.domain)
            for turn in filter(None, split_turns(session)):
                message = turn[0]
                is_idle = id(message) in lost and not (is_test or TAUGHT in message.metadata)
                if not isinstance(message, ev.UserUttered) or is_idle:
                    tracker.extend(turn)
                    continue
                recording = Recording(turn, [self._model.domain])
                parse = message.parse_data if message.is_external else None
                outcome = await self._replayer.replay(
                    tracker, message, recording.result, parse, recording.handbacks()
                )
                causes = self._misreadings(message, outcome)
                if TAUGHT in message.metadata and causes:
                    return " ".join(causes)
                if TAUGHT in message.metadata and id(message) in lost:
                    fault = _unanswered(message, outcome)
                else:
                    fault = self._action_fault(tracker, turn, outcome)
                if fault:
                    return " ".join([fault, *causes])
                tracker.extend(outcome.events)
        return None

    def _misreadings(self, message: ev.UserUttered, outcome: Outcome) -> list[str]:
        if not has_words(message):
            return []
        taught = labelled_message(message, self._model.extractors)
        read = ev.UserUttered(message.text, outcome.parse)
        return misreadings(read, taught, self._model, self._similarity)

    def _action_fault(
        self, before: Tracker, turn: Sequence[ev.Event], outcome: Outcome
    ) -> str | None:
        message = turn[0]
        assert isinstance(message, ev.UserUttered)
        taught, done = (
            [label for label in labels if label != SESSION_START]
            for labels in (action_labels(turn, before), outcome.actions)
        )
        if done == taught:
            return None
        pairs = enumerate(zip_longest(taught, done))
        at, wanted = next((n, one) for n, (one, other) in pairs if one != other)
        choices = [c for c in self._choices(before, outcome) if c.has_run]
        acted = [choice for choice in choices if choice.action != LISTEN]
        chosen = acted[at : at + 1] or choices[-1:]
        did = (
            _describe_choice(chosen[0], done[at] if done[at:] else None)
            if chosen
            else "does nothing"
        )
        instead = f"where it should run {wanted}" if wanted else "where it should wait for the user"
        return f"After “{message.text}”, it {did}, {instead}."

    def _choices(self, before: Tracker, outcome: Outcome) -> list[ChosenAction]:
        events = [*before.events, *outcome.events]
        turns = explain(self._model, self._similarity, events, len(before.events))
        return [choice for turn in turns for choice in turn.choices]


def _unanswered(message: ev.UserUttered, outcome: Outcome) -> str | None:
    if not any(is_fallback(e) for e in outcome.events if isinstance(e, ev.ActionExecuted)):
        return None
    return (
        f"It reads “{message.text}” as {message.metadata[TAUGHT]}, but nothing answers that "
        "there. Correct the action too, and save the story."
    )


def _describe_choice(choice: ChosenAction, label: str | None = None) -> str:
    """Says what the bot does, and which policy, story or rule chose it."""
    what = "waits for the user" if choice.action == LISTEN else f"runs {label or choice.action}"
    source = f", from {choice.source}, {choice.place}" if choice.source else ""
    return f"{what} (by {choice.policy}{source})"
