"""Walks the steps of stories and rules."""

from collections.abc import Iterable, Iterator

from assistant._project.model.stories import Checkpoint, Choice, Rule, Step, Story


def every_step(dialogues: Iterable[Story | Rule]) -> Iterator[Step]:
    """Each step, condition and option of a choice."""
    for dialogue in dialogues:
        if isinstance(dialogue, Rule):
            yield from dialogue.conditions
        for step in dialogue.steps:
            yield step
            if isinstance(step, Choice):
                for option in step.options:
                    yield from option
            elif isinstance(step, Checkpoint):
                yield from step.conditions
