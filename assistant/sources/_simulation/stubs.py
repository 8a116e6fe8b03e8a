"""Stand-ins for custom actions, which run none of the project's code."""

import random
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import Any

from assistant._conversation.tracker import Tracker
from assistant._project.model.stories import ActionStep, SlotStep
from assistant._runtime.actions.custom import CustomActions
from assistant.sources._simulation.scripts import read_project


class Stubs(CustomActions):
    """Each stub utters its name, and sets the slots that follow it in some story or rule."""

    def __init__(self, folder: Path) -> None:
        project = read_project(folder)
        self._outcomes: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._silent = {m.action for slot in project.domain.slots.values() for m in slot.mappings}
        for story in project.stories_and_rules:
            for at, step in enumerate(story.steps, 1):
                if isinstance(step, ActionStep):
                    after = takewhile(lambda s: isinstance(s, SlotStep), story.steps[at:])
                    slots = (s for s in after if isinstance(s, SlotStep))
                    outcome = {s.name: "filled" if s.bare else s.value for s in slots}
                    self._outcomes[step.name].append(outcome)

    async def call(self, request: dict[str, Any], tracker: Tracker) -> object:
        name = request["next_action"]
        if name in self._silent or name == "action_session_start" or "validate_" in name:
            return {}
        rng = random.Random(f"{tracker.sender} {len(tracker.events) - tracker.session_from}")
        slots = rng.choice(self._outcomes.get(name) or [{}])
        events = [{"event": "slot", "name": slot, "value": value} for slot, value in slots.items()]
        return {"events": events, "responses": [{"text": f"[{name}]"}]}
