"""What training learns about dialogue, apart from the weights of the learned policy."""

from typing import Any

from msgspec import Struct, field

from assistant._dialogue.loops.two_stage import NluFallback
from assistant._dialogue.rules import RuleStep, Tail
from assistant._dialogue.states import RuleOnly
from assistant._dialogue.story_graph import StoryGraph
from assistant._project.model.domain import DEFAULT_FALLBACK


class PolicySettings(Struct, frozen=True, kw_only=True, tag_field="kind"):
    name: str  # as the config spells it
    priority: int


class MemoizationSettings(PolicySettings, frozen=True, tag="memoization"):
    max_history: int | None = None
    augmented: bool = field(
        default=False, name="forgetful"
    )  # tries again while dropping the oldest turns


class LearnedSettings(PolicySettings, frozen=True, tag="learned"):
    max_history: int
    seed: int = 0


class RuleSettings(PolicySettings, frozen=True, tag="rules"):
    fallback_action: str | None = DEFAULT_FALLBACK
    fallback_threshold: float = 0.3
    check_contradictions: bool = True


class TriggerSettings(PolicySettings, frozen=True, tag="triggers"):
    pass


class FallbackSettings(PolicySettings, frozen=True, tag="fallback"):
    doubt: NluFallback
    two_stage: bool = False
    core_action: str = DEFAULT_FALLBACK
    core_threshold: float = 0.3


class CustomSettings(PolicySettings, frozen=True, tag="custom"):
    options: dict[str, Any]


AnySettings = (
    MemoizationSettings
    | LearnedSettings
    | RuleSettings
    | TriggerSettings
    | FallbackSettings
    | CustomSettings
)


class LoopDetours(Struct):
    """What the stories and rules show of leaving a loop and coming back."""

    resumed: list[Tail] = field(default_factory=list)  # it goes on, but was not being answered
    held: list[Tail] = field(default_factory=list)  # it does not go on yet


class DialogueModel(Struct):
    policies: list[AnySettings] = field(default_factory=list)
    graph: StoryGraph = field(default_factory=StoryGraph)
    rules: list[RuleStep] = field(default_factory=list)
    rule_only: RuleOnly = RuleOnly()
    detours: LoopDetours = field(default_factory=LoopDetours)

    @property
    def doubt(self) -> NluFallback:
        return next(
            (p.doubt for p in self.policies if isinstance(p, FallbackSettings)), NluFallback()
        )
