"""A whole project, whichever dialects it was written in."""

from dataclasses import dataclass, field

from assistant._project.model.config import Config
from assistant._project.model.domain import Domain
from assistant._project.model.nlu_data import NluData
from assistant._project.model.stories import Rule, Story


@dataclass(frozen=True)
class Project:
    config: Config = field(default_factory=Config)
    domain: Domain = field(default_factory=Domain)
    nlu: NluData = field(default_factory=NluData)
    stories: tuple[Story, ...] = ()
    rules: tuple[Rule, ...] = ()

    @property
    def stories_and_rules(self) -> list[Story | Rule]:
        return [*self.stories, *self.rules]
