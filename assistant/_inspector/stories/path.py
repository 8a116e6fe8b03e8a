"""Finds the cards of the story map that a chat went through, from each action's source."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from assistant._analysis.explanations import ChosenAction, Explanation
from assistant._conversation.serialisation import Json
from assistant._dialogue.model import DialogueModel, MemoizationSettings
from assistant._inspector.stories.story_map import DrawnStory, Position, StoryMap
from assistant._project.model.domain import LISTEN


def stories_json(story_map: StoryMap) -> list[Json]:
    return [
        {
            "kind": drawn.kind,
            "name": drawn.name,
            "place": str(drawn.place),
            "cards": [card.id for card in drawn.cards],
            "steps": " ".join({line.name for card in drawn.cards for line in card.lines}),
        }
        for drawn in story_map.drawn
    ]


def path_of(
    story_map: StoryMap, turns: Sequence[Explanation], dialogue: DialogueModel | None
) -> Iterator[Json]:
    """Yields each run of a turn's actions that have one source, with the lines that show them."""
    # Without memoization, the learned policy decides even where a story is followed to the letter.
    can_recall = dialogue and any(isinstance(p, MemoizationSettings) for p in dialogue.policies)
    for number, turn in enumerate(turns, 1):
        ran = [choice for choice in turn.choices if choice.has_run]
        acted = [choice for choice in ran if choice.action != LISTEN] or ran
        for (source, policy), run in groupby(acted, lambda choice: (choice.source, choice.policy)):
            choices = [*run]
            found = [place for choice in choices if (place := _locate(story_map, choice))]
            is_guess = source is not None and source.kind == "closest story"
            yield {
                "turn": number,
                "actions": [choice.action for choice in choices],
                "policy": policy,
                "source": source and str(source),
                "is_guess": is_guess,
                "is_off": bool(is_guess and can_recall) or any(c.is_fallback for c in choices),
                "story": story_map.drawn.index(found[0][0]) if found else None,
                "lines": [(position.card.id, position.line) for _, position in found],
            }


def _locate(story_map: StoryMap, choice: ChosenAction) -> tuple[DrawnStory, Position] | None:
    """Where the step that an action comes from is drawn, if the files still have it."""
    if choice.source is None or choice.place is None or choice.source.kind == "form":
        return None
    kind = "rule" if choice.source.kind == "rule" else "story"
    path, _, line = choice.place.rpartition(":")
    candidates = [
        (drawn, position)
        for drawn in story_map.drawn
        if (drawn.kind, drawn.name) == (kind, choice.source.name)
        for position in drawn.positions
        if position.card.lines[position.line][:2] == ("action", choice.action)
    ]

    def distance(candidate: tuple[DrawnStory, Position]) -> tuple[bool, int]:
        place = candidate[1].place  # it differs once lines have been added above it
        return place.path != path, abs(place.line - int(line)) if line.isdecimal() else 0

    return min(candidates, key=distance, default=None)
