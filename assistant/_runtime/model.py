"""A loaded model: its domain, its NLU pipeline and its policies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from assistant._model.archive import find_archive, under
from assistant._model.layout import Part, read_model
from assistant._model.nlu import load_interpreter
from assistant._nlu.features.doc import Doc
from assistant._nlu.interpreter import Helper, Interpreter, empty_parse
from assistant._plugins.namespace import Namespace
from assistant._project.model.domain import HANDOFF, Domain
from assistant._repair.analysis.analyzer import Analysis, Analyzer
from assistant._repair.knowledge import Knowledge, knowledge_of
from assistant._repair.model import FOLDER as REPAIR_FOLDER
from assistant._repair.model import RepairSpec
from assistant._runtime.custom_policy import CustomPolicy
from assistant._runtime.intent_messages import parse_intent_message
from assistant._runtime.limits import MAX_ENTITIES
from assistant._runtime.settings import project_folder


@dataclass(frozen=True)
class Model:
    path: Path
    domain: Domain
    interpreter: Interpreter | None
    ensemble: Ensemble | None
    dialogue: DialogueModel | None
    id: str  # a digest of what it was trained from
    analyzer: Analyzer | None = None  # these two are set if conversation repair is on
    knowledge: Knowledge | None = None

    @property
    def hands_off(self) -> bool:
        """Whether a story or rule has the built-in `action_handoff`."""
        if self.dialogue is None or HANDOFF in self.domain.actions:
            return False
        in_stories = any(node.action == HANDOFF for node in self.dialogue.graph.nodes)
        return in_stories or any(rule.action == HANDOFF for rule in self.dialogue.rules)

    @classmethod
    def load(cls, path: Path, namespace: Namespace | None = None) -> "Model":
        """Opens an archive, or a folder's newest. Its custom classes come from `namespace`."""
        path = find_archive(path)
        namespace = namespace or Namespace(project_folder(path))
        stored, model_id = read_model(path)
        interpreter = load_interpreter(stored.nlu.files, namespace) if stored.nlu else None
        ensemble = None
        if stored.dialogue:
            policies = _policies(stored.dialogue, stored.policy, stored.domain, namespace)
            ensemble = Ensemble(stored.dialogue, policies)
        model = cls(path, stored.domain, interpreter, ensemble, stored.dialogue, model_id)
        if not (stored.domain.repair and stored.dialogue):
            return model
        analyzer = None
        if stored.nlu and interpreter:
            files = under(REPAIR_FOLDER, stored.nlu.files)
            analyzer = Analyzer(files, interpreter, stored.domain)
        spec = analyzer.spec if analyzer else RepairSpec()
        knowledge = knowledge_of(spec, stored.domain, stored.dialogue, interpreter)
        return replace(model, analyzer=analyzer, knowledge=knowledge)

    @property
    def extractors(self) -> list[str]:
        """The names of the entity extractors that learn from the examples."""
        return self.interpreter.extractors if self.interpreter else []

    @property
    def may_wait(self) -> bool:
        """Whether parsing may block on I/O."""
        return self.interpreter is not None and self.interpreter.may_wait

    def parse_batch(self, texts: list[str], helper: Helper | None = None) -> list[dict[str, Any]]:
        """Returns each text's parse data. It blocks, and is safe to call from any thread."""
        return [parse for _, parse in self._parsed(texts, helper)]

    def analyse_batch(self, texts: list[str], helper: Helper | None = None) -> list[Analysis]:
        """Like `parse_batch`, with what conversation repair can tell without the context."""
        return [
            self.analyzer.analyse(doc, parse) if self.analyzer and doc else Analysis(parse)
            for doc, parse in self._parsed(texts, helper)
        ]

    def _parsed(
        self, texts: list[str], helper: Helper | None
    ) -> Iterator[tuple[Doc | None, dict[str, Any]]]:
        named = [parse_intent_message(text, self.domain) for text in texts]
        worded = [text for text, result in zip(texts, named, strict=True) if result is None]
        parsed = iter(self.interpreter.parse_batch(worded, helper) if self.interpreter else ())
        for text, result in zip(texts, named, strict=True):
            doc, parse = (None, result) if result else next(parsed, (None, empty_parse(text)))
            del parse["entities"][MAX_ENTITIES:]
            yield doc, self.with_responses(parse)

    def with_responses(self, parse_data: dict[str, Any]) -> dict[str, Any]:
        """Adds the variations of each selected response, as Rasa's parse data has them."""
        for selection in parse_data.get("response_selector", {}).values():
            if isinstance(selection, dict):
                response = selection["response"]
                variations = self.domain.responses.get(response["utter_action"], ())
                response["responses"] = msgspec.to_builtins([v.content for v in variations])
        return parse_data


def _policies(
    model: DialogueModel, learned: Part | None, domain: Domain, namespace: Namespace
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
                yield CustomPolicy(settings, domain, namespace)
