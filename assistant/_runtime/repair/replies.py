"""What the bot says for conversation repair: the author's responses, or else built-in wordings."""

import logging
from collections.abc import Mapping
from typing import Any

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.display import shown_values
from assistant._dialogue.responses import fill_text, utterance
from assistant._errors import AssistantError
from assistant._project.model.domain import Form
from assistant._repair.context import Context
from assistant._repair.wording import WORDINGS, way_out
from assistant._runtime.turn import Turn

logger = logging.getLogger(__name__)


class RepairReplies:
    def __init__(self, turn: Turn, context: Context) -> None:
        self._turn, self._context = turn, context
        self._domain = turn.tracker.domain

    async def say(self, name: str, seen: Tracker | None = None, **values: Any) -> list[ev.Event]:
        turn, content = self._turn, None
        if name in self._domain.responses:
            try:
                content = await turn.bot.responses.generate(
                    name, seen or turn.tracker, turn.channel, values
                )
            except AssistantError as error:
                logger.error("Response '%s' failed: %s", name, error)
        if content is None and name in WORDINGS:
            content = {"text": fill_text(WORDINGS[name], values), "utter_action": name}
        return [utterance(content)] if content else []

    async def corrected(self, before: Mapping[str, Any], after: Tracker) -> list[ev.Event]:
        """Names the values that replaced those of `before`, as the validator left them."""
        slots = after.current.slots
        changed = {n: slots[n] for n, old in before.items() if slots[n] not in (None, old)}
        shown = changed | shown_values(changed, after)
        words = ", ".join(_in_words(name, shown[name]) for name in changed)
        return await self.say("utter_repair_corrected", after, changes=words) if changed else []

    async def why(self, form: Form, slot: str | None) -> list[ev.Event]:
        return await self._about("why", form, slot) or await self.say("utter_repair_why")

    async def options(self, form: Form, slot: str | None) -> list[ev.Event]:
        declared = self._domain.slots.get(slot or "")
        listed = [button.title for button in self._context.buttons]
        listed = listed or [str(value) for value in (declared.values if declared else ())]
        options = ", ".join(listed)
        own = await self._about("options", form, slot, options=options)
        return own or (await self.say("utter_repair_options", options=options) if listed else [])

    async def stuck(self, handoff_intent: str | None) -> list[ev.Event]:
        if "utter_repair_stuck" in self._domain.responses:
            return await self.say("utter_repair_stuck")
        return [utterance(way_out(handoff_intent) | {"utter_action": "utter_repair_stuck"})]

    async def clarify(self, buttons: list[dict[str, str]]) -> list[ev.Event]:
        said = await self.say("utter_repair_clarify")
        for event in said:
            if isinstance(event, ev.BotUttered):
                event.data["buttons"] = [*buttons, *(event.data.get("buttons") or ())]
        return said

    def repetition(self) -> list[ev.Event]:
        """The bot's last words again. A custom payload is left out, since clients act on it."""
        said = [event for event in self._context.said if event.text or event.data.get("buttons")]
        return [
            ev.BotUttered(e.text, e.data | {"custom": None}, metadata=dict(e.metadata))
            for e in said
        ]

    async def _about(
        self, topic: str, form: Form, slot: str | None, **values: str
    ) -> list[ev.Event]:
        names = (f"utter_{topic}_{form.name}_{slot}", f"utter_{topic}_{slot}")
        name = next((name for name in names if name in self._domain.responses), None)
        return await self.say(name, None, **values) if name else []


def _in_words(slot: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"{'' if value else 'not '}{slot.replace('_', ' ')}"
    return ", ".join(map(str, value)) or "-" if isinstance(value, list) else str(value)
