"""The stored dialogue model: the policies' settings, the story graph and the rules."""

from typing import Any

from msgspec import Struct, field

from assistant._dialogue.loops.interruptions import Digressions
from assistant._dialogue.loops.two_stage import NluFallback
from assistant._dialogue.rules import RuleStep
from assistant._dialogue.states import RuleOnly
from assistant._dialogue.story_graph import StoryGraph
from assistant._project.model.domain import DEFAULT_FALLBACK


class PolicySettings(Struct, frozen=True, kw_only=True, tag_field="kind"):
    name: str = field(name="name")  # as the config spells it
    priority: int = field(name="priority")


class MemoizationSettings(PolicySettings, frozen=True, tag="memoization"):
    max_history: int | None = field(default=None, name="max_history")
    augmented: bool = field(default=False, name="forgetful")  # retries without the oldest turns


class LearnedSettings(PolicySettings, frozen=True, tag="learned"):
    max_history: int = field(name="max_history")
    seed: int = field(default=0, name="seed")


class RuleSettings(PolicySettings, frozen=True, tag="rules"):
    fallback_action: str | None = field(default=DEFAULT_FALLBACK, name="fallback_action")
    fallback_threshold: float = field(default=0.3, name="fallback_threshold")
    check_contradictions: bool = field(default=True, name="check_contradictions")


class TriggerSettings(PolicySettings, frozen=True, tag="triggers"):
    pass


class FallbackSettings(PolicySettings, frozen=True, tag="fallback"):
    nlu: NluFallback = field(name="doubt")
    two_stage: bool = field(default=False, name="two_stage")
    core_action: str = field(default=DEFAULT_FALLBACK, name="core_action")
    core_threshold: float = field(default=0.3, name="core_threshold")


class CustomSettings(PolicySettings, frozen=True, tag="custom"):
    options: dict[str, Any] = field(name="options")


AnySettings = (
    MemoizationSettings
    | LearnedSettings
    | RuleSettings
    | TriggerSettings
    | FallbackSettings
    | CustomSettings
)


class DialogueModel(Struct):
    policies: list[AnySettings] = field(default_factory=list, name="policies")
    graph: StoryGraph = field(default_factory=StoryGraph, name="graph")
    rules: list[RuleStep] = field(default_factory=list, name="rules")
    rule_only: RuleOnly = field(default=RuleOnly(), name="rule_only")
    digressions: Digressions = field(default_factory=Digressions, name="detours")

    @property
    def nlu_fallback(self) -> NluFallback:
        given = (p.nlu for p in self.policies if isinstance(p, FallbackSettings))
        return next(given, NluFallback())
