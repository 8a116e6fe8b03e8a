"""Compiles the parts of the dialogue model that need no learning: the story graph and the rules."""

from assistant._dialogue.model import DialogueModel, RuleSettings
from assistant._project.model.project import Project
from assistant._project.problems import Problems
from assistant._training.config.policies import DialoguePlan
from assistant._training.stories.expansion import expand_stories
from assistant._training.stories.rule_checks import reconcile_rules, warn_of_incomplete_rules
from assistant._training.stories.rules import compile_rules, find_digressions, find_rule_only


def compile_dialogue(project: Project, plan: DialoguePlan, problems: Problems) -> DialogueModel:
    graph = expand_stories(project.stories, project.domain, problems)
    rule_settings = next((p for p in plan.policies if isinstance(p, RuleSettings)), None)
    written = project.rules if rule_settings else ()
    rules = compile_rules(written, project.domain, problems)
    digressions = find_digressions(rules, graph)
    checked = problems if rule_settings and rule_settings.check_contradictions else Problems()
    warn_of_incomplete_rules(written, project.domain, checked)
    rules = reconcile_rules(rules, graph, digressions, checked)
    return DialogueModel(plan.policies, graph, rules, find_rule_only(rules, graph), digressions)
