"""Calls custom actions, in this process or on an action server. Both speak the same JSON."""

import asyncio
import logging
from abc import ABC, abstractmethod
from typing import Any
from urllib.parse import unquote

from assistant._conversation.serialisation import lazy_tracker_json, raw_tracker_json
from assistant._conversation.tracker import Tracker
from assistant._errors import AssistantError
from assistant._http.client import HttpClient, timeout_seconds
from assistant._plugins.namespace import Namespace
from assistant._project.model.config import Endpoints, HttpEndpoint
from assistant._project.model.domain import HANDOFF
from assistant._runtime.actions.discovery import DEFAULT_MODULE, has_default_module
from assistant._runtime.actions.errors import PLACE_HEADER, MissingCodeError, RemoteActionError
from assistant._runtime.actions.executor import ActionExecutor
from assistant._runtime.model import Model
from assistant.sdk import ActionExecutionRejection

logger = logging.getLogger(__name__)


class CustomActions(ABC):
    @abstractmethod
    async def call(self, request: dict[str, Any], tracker: Tracker) -> object:
        """Returns the action's result, unchecked, or raises `ActionExecutionRejection`.

        `request` is the webhook's body, but for the tracker.
        """

    def prepare(self, model: Model, namespace: Namespace, reload: bool) -> None:  # noqa: B027
        """Gets ready for a model that is about to be used. It may block."""

    async def close(self) -> None:  # noqa: B027
        """Closes any connections."""


def connect_actions(endpoints: Endpoints, module: str | None) -> CustomActions:
    """Uses `module` if it is given, or else what endpoints.yml says, or else `actions`."""
    named = module or endpoints.actions_module
    if named is None and endpoints.action_server:
        return RemoteActions(endpoints.action_server, endpoints.selective_domain)
    return LocalActions(named)


class LocalActions(CustomActions):
    def __init__(self, module: str | None) -> None:
        self._is_named = module is not None
        self._module = module or DEFAULT_MODULE
        self._executor: ActionExecutor | None = None
        self._seconds = timeout_seconds()

    def prepare(self, model: Model, namespace: Namespace, reload: bool) -> None:
        """Imports the code when a model first needs it, and again only with `reload`."""
        needed = model.domain.actions if model.ensemble else {}
        is_present = has_default_module(namespace.folder)
        if (self._is_named or (needed and is_present)) and (reload or self._executor is None):
            self._executor = ActionExecutor.load(self._module, namespace)
        known = self._executor.names if self._executor else ()
        if missing := [name for name in needed if name not in known]:
            logger.warning(
                "These custom actions will fail, since the module '%s' has no code for them and "
                "no action server is configured: %s.",
                self._module,
                ", ".join(missing),
            )
        if HANDOFF in missing:
            logger.warning("For the built-in %s, take it out of the domain's 'actions'.", HANDOFF)

    async def call(self, request: dict[str, Any], tracker: Tracker) -> object:
        if self._executor is None or request["next_action"] not in self._executor.names:
            raise MissingCodeError(
                f"no code was found for it. Write it in the module '{self._module}', "
                "or name an action server in endpoints.yml."
            )
        try:
            async with asyncio.timeout(self._seconds) as limit:
                return await self._executor.run(request | {"tracker": lazy_tracker_json(tracker)})
        except TimeoutError:
            if limit.expired():
                raise AssistantError(f"it did not end within {self._seconds:g} seconds.") from None
            raise
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise RuntimeError("The action awaited a task that was cancelled.") from error


class RemoteActions(CustomActions):
    def __init__(self, endpoint: HttpEndpoint, selective_domain: bool) -> None:
        self._client = HttpClient(endpoint, "the action server")
        self._selective_domain = selective_domain
        self._without_domain: set[str] = set()

    def prepare(self, model: Model, namespace: Namespace, reload: bool) -> None:
        domain = model.domain
        self._without_domain = {
            name
            for name, action in domain.actions.items()
            if self._selective_domain
            and not (action.send_domain or name.startswith("validate_") or name in domain.forms)
        }

    async def call(self, request: dict[str, Any], tracker: Tracker) -> object:
        name, state = request["next_action"], await raw_tracker_json(tracker)
        loop = state["active_loop"]
        if name in self._without_domain:
            request = {key: value for key, value in request.items() if key != "domain"}
        # The 1.x SDK looks for the loop under this name.
        state["active_form"] = loop and loop | {"validate": not loop["is_interrupted"]}
        status, body, headers = await self._client.post(request | {"tracker": state})
        if status == 200:
            return body
        if status == 400 and isinstance(body, dict) and "action_name" in body:
            raise ActionExecutionRejection(name)
        if status == 404:
            raise MissingCodeError(f"{self._client.title} has no such action (HTTP 404).")
        message = f"{self._client.title} reports a failure; see its log (HTTP {status})."
        if isinstance(body, dict) and isinstance(cause := body.get("error"), str):
            raise RemoteActionError(message, cause, unquote(headers.get(PLACE_HEADER, "")))
        raise AssistantError(message)

    async def close(self) -> None:
        await self._client.close()
