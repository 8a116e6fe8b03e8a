"""Plays test stories: predicts each step, compares, and goes on as written. Runs no action."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.policies.ensemble import Ensemble
from assistant._errors import AssistantError
from assistant._evaluation.parses import is_pretrained, selected_response
from assistant._evaluation.results import Comparison
from assistant._nlu.steps.base import ParseData
from assistant._project.model import stories as st
from assistant._project.model.domain import LISTEN
from assistant._project.problems import Place, Problems
from assistant._runtime.model import Model
from assistant._training.stories import expansion
from assistant._training.stories.events import PlainStep, closing_listen, events_of

MAX_PATHS = 1_000  # of one story


@dataclass(frozen=True)
class StepResult:
    """A step of a story, or a listen that it implies, and how the model did on it."""

    step: PlainStep
    comparison: Comparison | None = None
    mistake: str | None = None
    # Of a message whose words were checked: their parse data, and the conversation before them.
    parse: ParseData | None = None
    context: Tracker | None = None


@dataclass(frozen=True)
class StoryResult:
    """The result of one path through a story's choices and checkpoints."""

    story: st.Story
    played: tuple[StepResult, ...]

    @property
    def mistakes(self) -> list[StepResult]:
        return [played for played in self.played if played.mistake]


@dataclass(frozen=True)
class _Walk:
    tracker: Tracker
    played: list[StepResult]
    entered: frozenset[tuple[int, int]] = frozenset()  # so that a cycle is taken once

    def branch(self, *entered: tuple[int, int]) -> "_Walk":
        return _Walk(self.tracker.fork(), self.played.copy(), self.entered.union(entered))


def run_test_stories(
    stories: Sequence[st.Story], model: Model, problems: Problems, *, check_words: bool
) -> Iterator[StoryResult]:
    """With `check_words`, the user's words must also get the story's intent and entities."""
    if model.ensemble is None:
        raise AssistantError(f"{model.path}: this model has no dialogue. Run 'assistant train'.")
    tester = _StoryTester(
        stories, model, model.ensemble, check_words and model.interpreter is not None
    )
    for number, story in enumerate(stories):
        if expansion.opens_conversation(story):
            paths = tester.paths(number)
            yield from (StoryResult(story, played) for played in islice(paths, MAX_PATHS))
            if next(paths, None):
                problems.warn(
                    story.place, f"only {MAX_PATHS:,} ways through this story were tested."
                )


class _StoryTester:
    def __init__(
        self, stories: Sequence[st.Story], model: Model, ensemble: Ensemble, check_words: bool
    ) -> None:
        self._stories = stories
        self._entries = expansion.checkpoint_entries(stories)
        self._domain = model.domain
        self._ensemble = ensemble
        self._check_words = check_words
        self._parse = cache(lambda text: model.parse_batch([text])[0])

    def paths(self, first: int) -> Iterator[tuple[StepResult, ...]]:
        waiting = [(_Walk(Tracker(self._stories[first].name, self._domain), []), first, 0)]
        while waiting:
            walk, number, position = waiting.pop()
            if onward := self._play_until_branch(walk, number, position):
                waiting += reversed(onward)
            else:
                end = walk.played[-1].step.place if walk.played else Place()
                self._apply(walk, closing_listen(walk.tracker), end)
                yield tuple(walk.played)

    def _play_until_branch(
        self, walk: _Walk, number: int, start: int
    ) -> list[tuple[_Walk, int, int]]:
        for position, step in enumerate(self._stories[number].steps[start:], start):
            if isinstance(step, st.Checkpoint):
                ways = expansion.continuations(
                    self._stories, self._entries, (number, position), walk.tracker
                )
                return [(walk.branch(way), *way) for way in ways if way not in walk.entered]
            if isinstance(step, st.Choice):
                branches = [walk.branch() for _ in step.options]
                for branch, option in zip(branches, step.options, strict=True):
                    for part in option:
                        self._play(branch, part)
                return [(branch, number, position + 1) for branch in branches]
            self._play(walk, step)
        return []

    def _play(self, walk: _Walk, step: PlainStep) -> None:
        context = None
        try:
            if isinstance(step, st.UserStep) and self._check_words and step.text:
                self._apply(walk, closing_listen(walk.tracker), step.place)
                context = walk.tracker.fork()
            self._apply(walk, events_of(step, walk.tracker), step.place)
        except AssistantError as error:
            raise AssistantError(f"{step.place}: {error}") from None
        if isinstance(step, st.UserStep):
            parsed = self._parse(step.text) if context else None
            mistake = _message_mistake(step, parsed) if parsed else None
            walk.played.append(StepResult(step, mistake=mistake, parse=parsed, context=context))
        elif not isinstance(step, st.ActionStep):
            walk.played.append(StepResult(step))

    def _apply(self, walk: _Walk, events: list[ev.Event], place: Place) -> None:
        for event in events:
            if isinstance(event, ev.ActionExecuted) and walk.tracker.events:
                self._judge_action(walk, st.ActionStep(event.name, place=place))
            else:
                walk.tracker.append(event)

    def _judge_action(self, walk: _Walk, step: st.ActionStep) -> None:
        tracker = walk.tracker
        action = step.name.partition("/")[0] if step.name in self._domain.responses else step.name
        prediction = self._ensemble.predict(tracker)
        if prediction.action != action and prediction.action == tracker.current.loop_name:
            # Only running the form could tell whether it takes the message; the story says not.
            tracker.append(ev.ActionRejected(prediction.action))
            prediction = self._ensemble.predict(tracker, [prediction.action])
        followed = prediction.action == action
        if followed and action != step.name:
            prediction = replace(prediction, action=self._answer(walk, step.name))
        comparison = Comparison(step.name, prediction.action, prediction.confidence)
        wanted = "to wait for the user" if action == LISTEN else step.name
        mistake = None if comparison.right else f"expected {wanted}, got {prediction}"
        walk.played.append(StepResult(step, comparison, mistake))
        tracker.append(ev.ActionExecuted(action, hide_rule_turn=followed and prediction.rule_only))

    def _answer(self, walk: _Walk, expected: str) -> str:
        """The response of a retrieval action, where the story has words to choose it by."""
        asked = [played.step for played in walk.played if isinstance(played.step, st.UserStep)]
        if not (self._check_words and asked and asked[-1].text):
            return expected
        intent = expected.removeprefix("utter_").partition("/")[0]
        return "utter_" + selected_response(self._parse(asked[-1].text), intent)[0]


def _message_mistake(step: st.UserStep, parsed: ParseData) -> str | None:
    intent, confidence = parsed["intent"]["name"] or "", parsed["intent"]["confidence"]
    if step.intent.startswith(f"{intent}/"):
        intent, confidence = selected_response(parsed, intent)
    if intent != step.intent:
        return f"expected intent {step.intent}, got {intent or 'none'} at {confidence:.2f}"
    return _entity_mistake(step, parsed)


def _entity_mistake(step: st.UserStep, parsed: ParseData) -> str | None:
    found = parsed["entities"]
    missing = [e for e in step.entities if not any(_agree(e, other) for other in found)]
    extra = [
        other
        for other in found
        if not is_pretrained(other) and not any(_agree(e, other) for e in step.entities)
    ]
    faults = [f"missed {_described(vars(e), parsed['text'])}" for e in missing]
    faults += [f"found {_described(e, parsed['text'])}" for e in extra]
    return "; ".join(faults) or None


def _described(entity: dict[str, Any], text: str) -> str:
    details = "".join(f" with {key} {entity[key]}" for key in ("role", "group") if entity.get(key))
    words = text[entity.get("start") or 0 : entity.get("end") or 0]
    source = f" in {words!r}" if words and words != entity.get("value") else ""
    return f"entity {entity['entity']}={entity.get('value')!r}{source}{details}"


def _agree(expected: st.StoryEntity, found: dict[str, Any]) -> bool:
    """Whether `found` has every field that the story gives for `expected`."""
    return all(
        wanted is None or str(wanted) == str(found.get(key))
        for key, wanted in vars(expected).items()
    )
