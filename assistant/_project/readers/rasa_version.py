"""Tells which major version of Rasa a project was written for, since defaults differ."""

from collections.abc import Sequence

from assistant._project.readers.data_files import TrainingData
from assistant._project.readers.nodes import Node


def infer_rasa_version(domain: Sequence[Node], config: Node | None, data: TrainingData) -> int:
    """Returns 1, 2 or 3, from the domain's declared version, or else from the files' syntax."""
    declared = {root.get("version").written[:1] for root in domain}
    if declared & {"2", "3"}:
        return 3 if "3" in declared else 2
    if "yaml" not in data.dialects and ("markdown" in data.dialects or _is_1x(domain, config)):
        return 1
    sections = [root.get("slots").value for root in domain]
    slots = [slot for section in sections if isinstance(section, dict) for slot in section.values()]
    if slots:
        return 3 if any("mappings" in slot for slot in slots) else 2
    if config is not None and ("recipe" in config or "assistant_id" in config):
        return 3
    versions = {version[:1] for version in data.versions}
    return 2 if "3" not in versions and ("2" in versions or "markdown" in data.dialects) else 3


def _is_1x(domain: Sequence[Node], config: Node | None) -> bool:
    if any("templates" in root or root.get("forms").is_list for root in domain):
        return True
    if config is None:
        return False
    policies = config.get("policies")
    names = {item.get("name").written for item in policies.items("")} if policies.is_list else set()
    old = {"KerasPolicy", "EmbeddingPolicy", "MappingPolicy", "FormPolicy"}
    return isinstance(config.get("pipeline").value, str) or bool(names & old)
