"""Writes stories, rules and test stories as items of 3.x YAML."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from assistant._project.model import stories as st
from assistant._project.problems import Problems
from assistant._project.writers.annotations import annotate_step
from assistant._project.writers.yaml_text import without_blanks


def story_item(story: st.Story, problems: Problems) -> dict[str, Any]:
    return {"story": story.name, "steps": _steps(story.steps, problems)}


def rule_item(rule: st.Rule, problems: Problems) -> dict[str, Any]:
    return without_blanks(
        rule=rule.name,
        conversation_start=rule.conversation_start or None,
        condition=_steps(rule.conditions, problems),
        steps=_steps(rule.steps, problems),
        wait_for_user_input=None if rule.wait_for_user_input else False,
    )


def _steps(steps: Iterable[st.Step], problems: Problems) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    for are_slots, run in groupby(steps, lambda step: isinstance(step, st.SlotStep)):
        if are_slots:
            items.append({"slot_was_set": _slots(run)})
        else:
            items += filter(None, (_step(step, problems) for step in run))
    return items


def _step(step: st.Step, problems: Problems) -> dict[str, Any] | None:
    match step:
        case st.UserStep():
            words, listed = annotate_step(step, problems)
            return without_blanks(user=words, intent=step.intent, entities=[*map(_entity, listed)])
        case st.ActionStep():
            return {"action": step.name}
        case st.LoopStep():
            return {"active_loop": step.name}
        case st.Checkpoint():
            return without_blanks(checkpoint=step.name, slot_was_set=_slots(step.conditions))
        case st.Choice():
            return {"or": [item for option in step.options for item in _steps(option, problems)]}
        case st.EventStep():
            problems.warn(
                step.place,
                f"YAML stories cannot hold the event '{step.event}', so it is left out. "
                "If it changes slots, add a 'slot_was_set' step.",
            )
    return None


def _slots(steps: Iterable[st.Step]) -> list[Any]:
    slots = (step for step in steps if isinstance(step, st.SlotStep))
    return [slot.name if slot.bare else {slot.name: slot.value} for slot in slots]


def _entity(entity: st.StoryEntity) -> Any:
    details = without_blanks(role=entity.role, group=entity.group)
    if entity.value is None and not details:
        return entity.entity
    return {entity.entity: entity.value} | details
