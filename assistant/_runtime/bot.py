"""Loads a model together with what runs its actions."""

from dataclasses import dataclass
from pathlib import Path

from assistant._plugins.namespace import Namespace
from assistant._project.model.config import HandoffSettings
from assistant._runtime.actions.custom import CustomActions
from assistant._runtime.actions.runner import ActionRunner
from assistant._runtime.model import Model
from assistant._runtime.responses import ResponseGenerator


@dataclass(frozen=True)
class Bot:
    """A loaded model, with its action runner and response generator. A swap replaces it whole."""

    model: Model
    actions: ActionRunner
    responses: ResponseGenerator
    folder: Path  # that holds the author's code


class BotLoader:
    """Holds what outlasts a model swap: the author's code, and the connections to services."""

    def __init__(
        self,
        folder: Path,
        custom: CustomActions,
        responses: ResponseGenerator,
        handoff: HandoffSettings | None = None,
    ) -> None:
        self.handoff = handoff or HandoffSettings()
        self.namespace = Namespace(folder)  # that of the latest model
        self._custom = custom
        self._responses = responses

    def load(self, archive: Path, reload_actions: bool = False) -> Bot:
        # The model may have been trained on edited components, which are then imported afresh.
        is_fresh = reload_actions or self.namespace.is_outdated()
        namespace = Namespace(self.namespace.folder) if is_fresh else self.namespace
        model = Model.load(archive, namespace)
        self._custom.prepare(model, namespace, reload_actions)
        self.namespace = namespace
        actions = ActionRunner(model, self._custom, self._responses, self.handoff)
        return Bot(model, actions, self._responses, namespace.folder)

    async def close(self) -> None:
        await self._custom.close()
        await self._responses.close()
