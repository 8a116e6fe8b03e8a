"""A loaded model: its domain, its NLU pipeline and its policies."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from assistant._dialogue import model as dialogue
from assistant._dialogue.model import DialogueModel
from assistant._dialogue.policies.ensemble import Ensemble
from assistant._dialogue.policies.fallback import FallbackPolicy
from assistant._dialogue.policies.learned import LearnedPolicy, Network
from assistant._dialogue.policies.memoization import MemoizationPolicy
from assistant._dialogue.policies.prediction import Policy
from assistant._dialogue.policies.rules import RulePolicy
from assistant._dialogue.policies.triggers import TriggerPolicy
from assistant._model.archive import find_archive
from assistant._model.layout import Part, read_model
from assistant._model.nlu import load_interpreter
from assistant._nlu.interpreter import Interpreter, empty_parse
from assistant._plugins.namespace import Namespace
from assistant._project.model.domain import Domain
from assistant._runtime.custom_policy import CustomPolicy
from assistant._runtime.intent_messages import parse_intent_message
from assistant._runtime.settings import project_folder


@dataclass(frozen=True)
class Model:
    path: Path
    domain: Domain
    interpreter: Interpreter | None
    ensemble: Ensemble | None
    dialogue: DialogueModel | None
    id: str  # a digest of what it was trained from

    @classmethod
    def load(cls, path: Path, namespace: Namespace | None = None) -> "Model":
        """Opens an archive, or a folder's newest. Its custom classes come from `namespace`."""
        path = find_archive(path)
        namespace = namespace or Namespace(project_folder(path))
        stored, model_id = read_model(path)
        interpreter = load_interpreter(stored.nlu.files, namespace) if stored.nlu else None
        ensemble = None
        if stored.dialogue:
            policies = _policies(stored.dialogue, stored.policy, namespace)
            ensemble = Ensemble(stored.dialogue, policies)
        return cls(path, stored.domain, interpreter, ensemble, stored.dialogue, model_id)

    @property
    def extractors(self) -> list[str]:
        """The names of the entity extractors that learn from the examples."""
        return self.interpreter.extractors if self.interpreter else []

    @property
    def may_wait(self) -> bool:
        """Whether parsing may block on I/O."""
        return self.interpreter is not None and self.interpreter.may_wait

    def parse_batch(self, texts: list[str]) -> list[dict[str, Any]]:
        """Returns each text's parse data. It blocks, and is safe to call from any thread."""
        results = [parse_intent_message(text, self.domain) for text in texts]
        ordinary = [text for text, result in zip(texts, results, strict=True) if result is None]
        parsed = iter(
            self.interpreter.parse_batch(ordinary)
            if self.interpreter
            else map(empty_parse, ordinary)
        )
        return [self._with_responses(result or next(parsed)) for result in results]

    def _with_responses(self, parse_data: dict[str, Any]) -> dict[str, Any]:
        for selection in parse_data.get("response_selector", {}).values():
            if isinstance(selection, dict):
                response = selection["response"]
                variations = self.domain.responses.get(response["utter_action"], ())
                response["responses"] = msgspec.to_builtins([v.content for v in variations])
        return parse_data


def _policies(
    model: DialogueModel, learned: Part | None, namespace: Namespace
) -> Iterator[Policy[Any]]:
    for settings in model.policies:
        match settings:
            case dialogue.MemoizationSettings():
                yield MemoizationPolicy(settings, model)
            case dialogue.LearnedSettings() if learned:
                yield LearnedPolicy(settings, model, Network(learned.files))
            case dialogue.RuleSettings():
                yield RulePolicy(settings, model)
            case dialogue.TriggerSettings():
                yield TriggerPolicy(settings)
            case dialogue.FallbackSettings():
                yield FallbackPolicy(settings)
            case dialogue.CustomSettings():
                yield CustomPolicy(settings, namespace)
