"""Compares two models on NLU examples and test stories, whose labels tell which one is right."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise

from assistant._conversation.events import UserUttered
from assistant._conversation.serialisation import Json
from assistant._dialogue.slot_mappings import implied_slot_events
from assistant._evaluation.comparison.changes import (
    Change,
    Tally,
    entity_changes,
    full_intent,
    intent_changes,
    judge,
)
from assistant._evaluation.stories import StepResult, run_test_stories
from assistant._project.model import stories as st
from assistant._project.model.domain import BUILT_IN_INTENTS
from assistant._project.model.nlu_data import Example
from assistant._project.problems import Problems
from assistant._runtime.model import Model

_BATCH = 64
_AFTER_NEW_NAME = (
    "whose actions were not compared, after an intent or action that the old model lacks"
)


def compare_examples(examples: Sequence[Example], old: Model, new: Model) -> Tally:
    tally = Tally("NLU examples")
    for start in range(0, len(examples), _BATCH):
        batch = examples[start : start + _BATCH]
        parses = (model.parse_batch([example.text for example in batch]) for model in (old, new))
        for example, before, after in zip(batch, *parses, strict=True):
            changes = _parse_changes(before, after, example.full_intent, example.entities)
            tally.add(str(example.place), example.text, changes)
    return tally


def compare_stories(
    stories: Sequence[st.Story],
    old: Model,
    new: Model,
    problems: Problems,
    *,
    check_words: bool,
    most: int | None,
) -> Tally:
    """Compares the models' predictions of each step, after the story as it is written."""

    def paths(model: Model) -> Iterator[tuple[str, tuple[StepResult, ...]]]:
        for result in islice(
            run_test_stories(stories, model, problems, check_words=check_words), most
        ):
            yield repr([(p.step, p.step.place) for p in result.played]), result.played

    tally, earlier = Tally("Test stories"), dict(paths(old))
    seen: dict[tuple[str, str], list[Change]] = {}
    known_names = {*old.domain.intents, *BUILT_IN_INTENTS, *old.domain.action_names()}
    cut: set[tuple[str, str]] = set()
    for key, played in paths(new):
        # After a name that it has never seen, the old model is lost, as it would not really be.
        new_names = (at for at, result in enumerate(played) if _is_new(result.step, known_names))
        last = next(new_names, len(played))
        starts = [at for at, result in enumerate(played) if isinstance(result.step, st.UserStep)]
        for start, end in pairwise([*starts, len(played)]) if key in earlier else ():
            step = played[start].step
            assert isinstance(step, st.UserStep)
            # Paths through ORs and checkpoints share turns, which count once.
            known = seen.setdefault(turn := (str(step.place), step.text or f"/{step.intent}"), [])
            if start >= last:
                cut.add(turn)
            part = slice(start, min(end, max(start, last) + 1))
            sides = earlier[key][part], played[part]
            for change in _turn_changes(step, *sides, old, new):
                known += [change] * (change not in known)
    for (where, text), changes in seen.items():
        tally.add(where, text, changes)
    tally.gaps.update([_AFTER_NEW_NAME] * len(cut))
    return tally


def _is_new(step: object, known: Collection[str]) -> bool:
    if isinstance(step, st.UserStep):
        return step.intent.partition("/")[0] not in known
    return isinstance(step, st.ActionStep) and step.name.partition("/")[0] not in known


def _turn_changes(
    step: st.UserStep,
    before: Sequence[StepResult],
    after: Sequence[StepResult],
    old: Model,
    new: Model,
) -> Iterator[Change]:
    pairs = [
        (one.comparison.expected, one.comparison.predicted, other.comparison.predicted)
        for one, other in zip(before, after, strict=True)
        if one.comparison and other.comparison
    ]
    if before[0].parse and after[0].parse:
        changes = _parse_changes(before[0].parse, after[0].parse, step.intent, step.entities)
        yield from changes
        if changes and pairs and "/" not in pairs[0][0]:  # the key of a response is in the intent
            pairs.insert(
                0, (pairs[0][0], _next_action(old, before[0]), _next_action(new, after[0]))
            )
    for expected, one, other in pairs:
        if one != other:
            yield Change("action", one, other, judge(one == expected, other == expected))


def _next_action(model: Model, heard: StepResult) -> str:
    """What the model would do after the message as it understood it, and not as it is labelled."""
    assert model.ensemble
    assert heard.parse
    assert heard.context
    message = UserUttered(heard.parse["text"], heard.parse)
    events = [message, *implied_slot_events(message, model.domain)]
    return model.ensemble.predict(heard.context.fork(events)).action


def _parse_changes(
    old: Json, new: Json, intent: str | None, entities: Sequence[object]
) -> list[Change]:
    return [
        *intent_changes(full_intent(old), full_intent(new), intent),
        *entity_changes(old["entities"], new["entities"], [*map(vars, entities)]),
    ]
