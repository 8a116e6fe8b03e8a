"""A model archive, opened and ready to use."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from assistant._archive import Archive, damaged, read_archive
from assistant._dialogue import model as dialogue
from assistant._dialogue.model import DialogueModel
from assistant._dialogue.policies.ensemble import Ensemble
from assistant._dialogue.policies.learned import LearnedPolicy, Network
from assistant._dialogue.policies.memoization import MemoizationPolicy
from assistant._dialogue.policies.prediction import Policy
from assistant._dialogue.policies.reflexes import FallbackPolicy, TriggerPolicy
from assistant._dialogue.policies.rules import RulePolicy
from assistant._dialogue.two_stage import Doubt
from assistant._nlu.interpreter import Interpreter, unparsed
from assistant._project.domain import Domain
from assistant._runtime.custom_policy import CustomPolicy
from assistant._runtime.intent_messages import parse_intent_message
from assistant._runtime.project_code import importable

DOMAIN_FILE = "domain.json"
DIALOGUE_FILE = "dialogue.json"
NLU_PART = "nlu"
POLICY_PART = "policy"


@dataclass(frozen=True)
class Model:
    path: Path
    domain: Domain
    interpreter: Interpreter | None
    ensemble: Ensemble | None
    dialogue: DialogueModel | None
    doubt: Doubt
    id: str  # a digest of what it was trained from

    @classmethod
    def load(cls, path: Path, folder: Path) -> "Model":
        """`folder` is where the classes that the config named are imported from."""
        archive = read_archive(path)
        try:
            domain = msgspec.json.decode(archive.files[DOMAIN_FILE], type=Domain)
            stored = archive.files.get(DIALOGUE_FILE)
            learned = msgspec.json.decode(stored, type=DialogueModel) if stored else None
        except (KeyError, msgspec.DecodeError) as error:
            raise damaged(path, str(error)) from None
        with importable(folder):
            interpreter = Interpreter.load(nlu) if (nlu := archive.part(NLU_PART)) else None
            ensemble = Ensemble(learned, _policies(learned, archive)) if learned else None
        made_from = [archive.fingerprints, archive.files[DOMAIN_FILE], stored]
        digest = hashlib.sha256(msgspec.msgpack.encode(made_from)).hexdigest()[:32]
        doubt = learned.doubt if learned else Doubt()
        return cls(path, domain, interpreter, ensemble, learned, doubt, digest)

    @property
    def extractors(self) -> list[str]:
        """Those that learn from the examples."""
        return self.interpreter.extractors if self.interpreter else []

    @property
    def may_wait(self) -> bool:
        """Whether parsing can wait on something other than the processor."""
        return self.interpreter is not None and self.interpreter.may_wait

    def parse_batch(self, texts: list[str]) -> list[dict[str, Any]]:
        """Blocks while it computes; safe to call from any thread."""
        results = [parse_intent_message(text, self.domain) for text in texts]
        ordinary = [text for text, result in zip(texts, results, strict=True) if result is None]
        parsed = iter(
            self.interpreter.parse_batch(ordinary) if self.interpreter else map(unparsed, ordinary)
        )
        return [self._with_answers(result or next(parsed)) for result in results]

    def _with_answers(self, parse_data: dict[str, Any]) -> dict[str, Any]:
        for selection in parse_data.get("response_selector", {}).values():
            if isinstance(selection, dict):
                response = selection["response"]
                variations = self.domain.responses.get(response["utter_action"], ())
                response["responses"] = msgspec.to_builtins([v.content for v in variations])
        return parse_data


def _policies(model: DialogueModel, archive: Archive) -> list[Policy]:
    policies: list[Policy] = []
    for settings in model.policies:
        match settings:
            case dialogue.MemoizationSettings():
                policies.append(MemoizationPolicy(settings, model))
            case dialogue.LearnedSettings() if files := archive.part(POLICY_PART):
                network = Network(files["vocabulary.json"], files["weights.npz"])
                policies.append(LearnedPolicy(settings, model, network))
            case dialogue.RuleSettings():
                policies.append(RulePolicy(settings, model))
            case dialogue.TriggerSettings():
                policies.append(TriggerPolicy(settings))
            case dialogue.FallbackSettings():
                policies.append(FallbackPolicy(settings))
            case dialogue.CustomSettings():
                policies.append(CustomPolicy(settings))
    return policies
