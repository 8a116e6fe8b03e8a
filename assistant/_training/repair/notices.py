"""What `train` tells an author about conversation repair."""

from collections.abc import Iterator

from assistant._project.model.config import language_code
from assistant._project.model.project import Project
from assistant._repair.wording import WORDINGS

_OUTSIDE_FORMS = ("utter_repair_clarify", "utter_default")  # all that a bot with no form can say


def repair_notices(project: Project) -> Iterator[str]:
    domain = project.domain
    if domain.repair is None:
        if domain.forms:
            yield (
                "Add 'repair: true' to config.yml, and users can correct, interrupt and cancel "
                "your forms with no story written."
            )
    elif not project.nlu.examples:
        yield "With no NLU examples, conversation repair understands only /intent messages."
    elif language_code(domain.repair.language) != "en":
        needed = WORDINGS if domain.forms else _OUTSIDE_FORMS
        if missing := [name for name in needed if name not in domain.responses]:
            yield "These built-in responses are in English. Add them to the domain, translated:"
            yield from (f'  {name}: "{WORDINGS[name]}"' for name in missing)
