"""Calls custom actions, in this process or on an action server. Both speak the same JSON."""

import asyncio
import logging
from pathlib import Path
from typing import Any, Protocol

from assistant._errors import AssistantError
from assistant._http.client import HttpClient, timeout_seconds
from assistant._plugins.namespace import Namespace
from assistant._project.model.config import Endpoints, HttpEndpoint
from assistant._project.model.domain import Domain
from assistant._runtime.actions.executor import ActionExecutor
from assistant._runtime.model import Model
from assistant.sdk import ActionExecutionRejection

logger = logging.getLogger(__name__)

DEFAULT_MODULE = "actions"


class CustomActions(Protocol):
    async def call(self, request: dict[str, Any]) -> object:
        """The reply's body, unchecked. A refusal to run is an `ActionExecutionRejection`."""

    async def close(self) -> None: ...


class LocalActions:
    def __init__(self, module: str, executor: ActionExecutor | None) -> None:
        self._module = module
        self._executor = executor
        self._seconds = timeout_seconds()
        self.names = executor.names if executor else frozenset()

    async def call(self, request: dict[str, Any]) -> object:
        if self._executor is None or request["next_action"] not in self.names:
            raise AssistantError(
                f"no code was found for it. Write it in the module '{self._module}', "
                "or name an action server in endpoints.yml."
            )
        try:
            async with asyncio.timeout(self._seconds) as limit:
                return await self._executor.run(request)
        except TimeoutError:
            if limit.expired():
                raise AssistantError(f"it did not end within {self._seconds:g} seconds.") from None
            raise
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise RuntimeError("The action awaited a task that was cancelled.") from error

    async def close(self) -> None:
        """There is no connection to close."""


class RemoteActions:
    def __init__(self, endpoint: HttpEndpoint, selective_domain: bool, domain: Domain) -> None:
        self._client = HttpClient(endpoint, "the action server")
        self._without_domain = {
            name
            for name, action in domain.actions.items()
            if selective_domain and not action.send_domain and not name.startswith("validate_")
        }

    async def call(self, request: dict[str, Any]) -> object:
        name, loop = request["next_action"], request["tracker"]["active_loop"]
        if name in self._without_domain:
            request = {key: value for key, value in request.items() if key != "domain"}
        # The 1.x SDK looks for the loop under this name.
        request["tracker"]["active_form"] = loop and loop | {"validate": not loop["is_interrupted"]}
        status, body = await self._client.post(request)
        if status == 200:
            return body
        if status == 400 and isinstance(body, dict) and "action_name" in body:
            raise ActionExecutionRejection(name)
        cause = "has no such action" if status == 404 else "reports a failure; see its log"
        raise AssistantError(f"{self._client.title} {cause} (HTTP {status}).")

    async def close(self) -> None:
        await self._client.close()


def connect_actions(
    model: Model, endpoints: Endpoints, module: str | None, folder: Path
) -> CustomActions:
    """A module named by the caller comes first, then endpoints.yml, then the `actions` module."""
    domain = model.domain
    named = module or endpoints.actions_module
    if named is None and endpoints.action_server:
        return RemoteActions(endpoints.action_server, endpoints.selective_domain, domain)
    remote_forms = [name for name, form in domain.forms.items() if form.filled_by == "action"]
    needed = dict.fromkeys([*domain.actions, *remote_forms]) if model.ensemble else {}
    present = (folder / DEFAULT_MODULE).is_dir() or (folder / f"{DEFAULT_MODULE}.py").is_file()
    module = named or DEFAULT_MODULE
    wanted = named or (needed and present)
    actions = LocalActions(
        module, ActionExecutor.load(module, Namespace(folder)) if wanted else None
    )
    if missing := [name for name in needed if name not in actions.names]:
        logger.warning(
            "These custom actions will fail, since the module '%s' has no code for them and "
            "no action server is configured: %s.",
            module,
            ", ".join(missing),
        )
    return actions
