"""Walks the steps of stories and rules."""

from collections.abc import Iterable, Iterator

from assistant._project.model.stories import Checkpoint, Choice, Rule, Step, Story, UserStep


def iter_steps(dialogues: Iterable[Story | Rule]) -> Iterator[Step]:
    """Yields every step, including conditions and the options of each OR."""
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


def user_steps(step: Step) -> list[UserStep]:
    """Returns the step itself if it is a user step, or the user steps among an OR's options."""
    options = step.options if isinstance(step, Choice) else [[step]]
    return [each for option in options for each in option if isinstance(each, UserStep)]
