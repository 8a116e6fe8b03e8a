"""Writes whole YAML files. What YAML cannot hold is left out with a warning in `problems`."""

from collections.abc import Iterable

from assistant._project.model.config import Config
from assistant._project.model.domain import Domain, Variation
from assistant._project.model.nlu_data import NluData
from assistant._project.model.stories import Rule, Story
from assistant._project.problems import Problems
from assistant._project.writers.domain import domain_to_dict, responses_section
from assistant._project.writers.nlu import nlu_items
from assistant._project.writers.yaml_stories import rule_item, story_item
from assistant._project.writers.yaml_text import VERSION, Verbatim, document
from assistant._text import map_strings


def data_to_yaml(
    problems: Problems,
    *,
    nlu: NluData | None = None,
    stories: Iterable[Story] = (),
    rules: Iterable[Rule] = (),
    responses: dict[str, tuple[Variation, ...]] | None = None,
) -> str:
    """A file of training data. Stories that have the user's words are written as test stories."""
    return document(
        {
            "version": VERSION,
            "nlu": nlu and nlu_items(nlu, problems),
            "stories": [story_item(story, problems) for story in stories],
            "rules": [rule_item(rule, problems) for rule in rules],
            "responses": responses_section(responses or {}),
        }
    )


def domain_to_yaml(domain: Domain) -> str:
    return document(domain_to_dict(domain))


def config_to_yaml(config: Config, assistant_id: str | None = None) -> str:
    sections = {
        "recipe": "default.v1",
        "assistant_id": assistant_id,
        "language": config.language,
        "encoder": config.encoder,
        "random_seed": config.random_seed,
        "pipeline": [{"name": c.name} | c.options for c in config.pipeline],
        "policies": [{"name": c.name} | c.options for c in config.policies],
    }
    return document(map_strings(Verbatim, sections))
