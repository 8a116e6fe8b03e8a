"""A model with its actions and its voice: what a turn needs, and what a swap replaces at once."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from assistant._plugins.namespace import Namespace
from assistant._project.model.config import Endpoints
from assistant._runtime.actions.custom import CustomActions, connect_actions
from assistant._runtime.actions.runner import ActionRunner
from assistant._runtime.model import Model
from assistant._runtime.responses import ResponseGenerator


@dataclass(frozen=True)
class Bot:
    model: Model
    actions: ActionRunner
    speech: ResponseGenerator
    custom: CustomActions


@dataclass(frozen=True)
class Surroundings:
    """All but the model, which stays the same from one model to the next."""

    folder: Path
    endpoints: Endpoints
    actions_module: str | None = None
    seed: int | None = None
    # Given the way to connect the real custom actions, it may wrap or replace them.
    intercept: Callable[[Callable[[], CustomActions]], CustomActions] = operator.call

    def load(self, archive: Path) -> Bot:
        model = Model.load(archive, Namespace(self.folder))
        custom = self.intercept(
            lambda: connect_actions(model, self.endpoints, self.actions_module, self.folder)
        )
        speech = ResponseGenerator(self.endpoints.nlg, self.seed)
        return Bot(model, ActionRunner(model, custom, speech), speech, custom)
