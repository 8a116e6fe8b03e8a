"""Generates a response's content, from the domain or by asking the NLG server."""

import logging
import random
from typing import Any

from assistant._conversation.serialisation import raw_tracker_json
from assistant._conversation.tracker import Tracker
from assistant._dialogue.display import shown_values
from assistant._dialogue.responses import Content, choose_variation, fill_content
from assistant._errors import AssistantError
from assistant._http.client import HttpClient
from assistant._project.model.config import HttpEndpoint

logger = logging.getLogger(__name__)


class ResponseGenerator:
    def __init__(self, nlg: HttpEndpoint | None, seed: int | None) -> None:
        self._server = HttpClient(nlg, "the NLG server") if nlg else None
        self._seed = seed
        self._rng = random.Random()

    @property
    def has_server(self) -> bool:
        return self._server is not None

    async def generate(
        self, response: str, tracker: Tracker, channel: str, arguments: dict[str, Any]
    ) -> Content | None:
        if self._server is None:
            return self.generate_from_domain(response, tracker, channel, arguments)
        chosen = choose_variation(
            response, tracker.domain, tracker.current.slots, channel, self._rng
        )
        status, content, _ = await self._server.post(
            {
                "response": response,
                "template": response,
                "id": chosen.id if chosen else None,
                "arguments": arguments,
                "tracker": await raw_tracker_json(tracker),
                "channel": {"name": channel},
            }
        )
        if status != 200 or not isinstance(content, dict | None):
            raise AssistantError(f"{self._server.title} gave no message (HTTP {status}).")
        return content | {"utter_action": response} if content else None

    def generate_from_domain(
        self, response: str, tracker: Tracker, channel: str, arguments: dict[str, Any]
    ) -> Content | None:
        slots, rng = tracker.current.slots, self._rng
        if self._seed is not None:
            # Seeded by place in the conversation, so that concurrent ones cannot affect it.
            rng = random.Random(f"{self._seed} {tracker.sender} {len(tracker.events)}")
        variation = choose_variation(response, tracker.domain, slots, channel, rng)
        if variation is None:
            logger.error("The domain has no response '%s' that fits. Add a plain one.", response)
            return None
        values = slots | arguments
        content = fill_content(variation.content, values, shown_values(values, tracker))
        return content | {"utter_action": response}

    async def close(self) -> None:
        if self._server:
            await self._server.close()
