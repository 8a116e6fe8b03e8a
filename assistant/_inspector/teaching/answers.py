"""Gives an intent its answer: a response, and the rule that leads to it."""

from collections.abc import Sequence

from msgspec import Struct

from assistant._dialogue.model import RuleSettings, TriggerSettings
from assistant._errors import AssistantError
from assistant._inspector.examples import checked_name
from assistant._project.editing.additions import Additions
from assistant._project.model import stories as st
from assistant._project.model.domain import Domain
from assistant._project.model.nlu_data import Example
from assistant._project.model.project import Project
from assistant._project.problems import Problems, suggest
from assistant._training.config.policies import plan_dialogue


class Answer(Struct):
    """What the bot does for an intent: says a new `text`, or runs an `action` that it has."""

    intent: str
    text: str = ""
    action: str = ""


def known_intents(project: Project) -> set[str]:
    examples = project.nlu.examples
    return {*project.domain.intents, *(e.full_intent for e in examples if e.full_intent)}


def answered_intents(project: Project) -> set[str]:
    """The intents that a story, a rule or a trigger has."""
    steps = st.iter_steps(project.stories_and_rules)
    told = {step.intent.partition("/")[0] for step in steps if isinstance(step, st.UserStep)}
    return told | {name for name, intent in project.domain.intents.items() if intent.triggers}


def check_answered(project: Project, examples: Sequence[Example], answer: Answer | None) -> None:
    """Refuses a new intent that would be understood, and then not answered."""
    new = {example.full_intent for example in examples} - known_intents(project)
    if unanswered := sorted(map(str, new - {answer and answer.intent})):
        raise AssistantError(f"'{unanswered[0]}' is a new intent. Say how the bot answers it.")


def check_response_key(project: Project, example: Example) -> None:
    """Refuses a retrieval intent without its key."""
    keyed = (e for e in project.nlu.examples if e.response_key and e.intent == example.intent)
    if not example.response_key and (other := next(keyed, None)):
        raise AssistantError(
            f"'{example.intent}' is a retrieval intent. Add a key, old or new, as in "
            f"{other.full_intent}."
        )


def check_selectable(project: Project, example: Example, answer: Answer | None) -> None:
    """Refuses a key of a retrieval intent that has no response, since the bot would be silent."""
    response = f"utter_{example.full_intent}"
    is_given = answer is not None and answer.intent == example.full_intent
    if example.response_key and response not in project.domain.responses and not is_given:
        raise AssistantError(
            f"'{example.full_intent}' has no response. Correct the turn's action to {response}, "
            "and give its text."
        )


def check_action(action: str, domain: Domain) -> None:
    if action not in (known := domain.action_names()):
        advice = suggest(action, known, "For a new response, give its text.")
        raise AssistantError(f"The domain has no action '{action}'. {advice}")


def add_response(edit: Additions, name: str, text: str) -> None:
    """Adds a response, unless the domain has it with this text already."""
    domain = edit.project.domain
    texts = [variation.content.get("text") for variation in domain.responses.get(name, ())]
    if text in texts:
        return
    if name in domain.action_names() or texts:
        says = f", and says '{texts[0]}'" if texts and texts[0] else ""
        raise AssistantError(
            f"'{name}' exists{says}. Your text was not saved. Choose a new name for it, or "
            f"clear it to use '{name}' as it is."
        )
    if not checked_name(name, "a response").startswith("utter_"):
        raise AssistantError(f"A response's name begins with 'utter_'. Try utter_{name}.")
    edit.add_response(name, text)


def add_answer(edit: Additions, answer: Answer) -> str:
    """Writes what answers an intent, and returns the action that should then run."""
    project, (intent, _, key) = edit.project, answer.intent.partition("/")
    if bool(answer.text) == bool(answer.action) or (key and answer.action):
        choice = "a text" if key else "either a text or an action"
        raise AssistantError(f"Give {choice} for the bot to answer '{answer.intent}' with.")
    if not key and intent in answered_intents(project):
        raise AssistantError(
            f"The bot answers '{intent}' already, so nothing was saved. Clear the answer, or "
            "choose a new name."
        )
    if answer.action:
        check_action(answer.action, project.domain)
    else:
        add_response(edit, f"utter_{answer.intent}", answer.text)
    action = answer.action or f"utter_{intent}"
    if intent in answered_intents(project):
        return action
    # The surest way that the config's policies have.
    policies = {type(policy) for policy in plan_dialogue(project, Problems()).policies}
    name, steps = f"answer {intent}", (st.UserStep(intent), st.ActionStep(action))
    can_trigger = TriggerSettings in policies and intent not in project.domain.intents
    if RuleSettings in policies:
        edit.add_rule(st.Rule(name, steps))
    elif not (can_trigger and edit.add_trigger(intent, action)):
        edit.add_story(st.Story(name, steps), as_test=False)
    return action
