"""Reads an author's files into the typed model.

Nothing here raises for bad input. Every error and warning goes to `problems`, in one pass, and
what could be read is returned.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from assistant._project import retrieval
from assistant._project.checks.dialogues import check_checkpoints, check_names, check_rules
from assistant._project.checks.domain import check_domain
from assistant._project.checks.nlu import check_coverage, check_examples, check_retrieval_responses
from assistant._project.checks.undeclared import with_undeclared
from assistant._project.model.config import Config
from assistant._project.model.domain import Domain, Repair
from assistant._project.model.nlu_data import NluData
from assistant._project.model.project import Project
from assistant._project.model.stories import Story
from assistant._project.problems import Problems
from assistant._project.readers.data_files import TrainingData, read_training_data
from assistant._project.readers.domain import sections
from assistant._project.readers.files import collect_problems, real_path
from assistant._project.readers.rasa_pro import rasa_pro_error
from assistant._project.readers.rasa_version import infer_rasa_version
from assistant._project.readers.settings.config import open_config, read_config
from assistant._project.readers.settings.variables import with_variables
from assistant._project.readers.story_tests import read_test_stories


def load_project(
    problems: Problems,
    *,
    config: Path | None = None,
    domain: Path | None = None,
    nlu: Sequence[Path] = (),
    stories: Sequence[Path] = (),
    expand_variables: bool = True,
) -> Project:
    """Reads and checks the parts that are given.

    `nlu` and `stories` are files or folders, often the same. The first gives only NLU data, the
    second only stories and rules, and responses in either join the domain. `domain` may be a
    folder. Without `expand_variables`, `${NAME}` stays in the config as it was written.
    """
    with collect_problems(problems) as files:
        settings = None
        if config is not None and files.exists(config, "the config", "--config"):
            settings = open_config(config, files)
            if expand_variables:
                settings = with_variables(settings, typed=True)
        roots = [] if domain is None else sections.find_domain_files(domain, files)
        claimed = {real_path(root.source.path) for root in (*roots, settings) if root is not None}
        data = read_training_data(files, nlu, stories, claimed)
        rasa_version = infer_rasa_version(roots, settings, data)

        options = Config(memoization_history=None if rasa_version == 3 else 5)
        if settings is not None:
            options = read_config(settings, rasa_version)
        # A command that reads no config must accept the domain of a bot that has repair on.
        draft = sections.read_domain(
            roots, rasa_version, options.repair or not config, files.problems
        )
        # A project that has stories too may do without its flows.
        flows = data.flows if stories and not (data.stories or data.rules) else ()
        if refusal := rasa_pro_error(options, roots, flows):
            files.problems.errors[:], files.problems.warnings[:] = [refusal], []
            return Project(Config(), Domain(), NluData(), (), ())
        if not roots:
            draft.incomplete |= sections.NAME_KINDS
        if "responses" in data.incomplete:
            draft.incomplete.add("action")
        # As in Rasa, a response in the training data takes the place of the domain's.
        responses = dict(data.responses)
        sections.merge_responses(responses, draft.domain.responses, files.problems)
        draft.domain.responses.update(responses)
        renamed = retrieval.old_retrieval_actions(draft.domain, even_if_declared=rasa_version == 1)
        repair = Repair(options.language) if options.repair else None
        project = Project(
            options,
            replace(retrieval.settle_actions(draft.domain, renamed), repair=repair),
            NluData.from_items(data.nlu.items),
            retrieval.rename_actions(data.stories, renamed),
            retrieval.rename_actions(data.rules, renamed),
        )
        config_read = config is None or (settings is not None and not settings.source.failures)
        check_rules(project.rules, project.config if config_read else None, files.problems)
        check_examples(project.nlu, files.problems)
        if "stories" not in data.incomplete:
            check_checkpoints(project.stories, files.problems)
        return _checked_against_domain(project, draft, data, files.problems) if roots else project


def load_test_stories(
    paths: Sequence[Path], domain: Domain, problems: Problems
) -> tuple[Story, ...]:
    """Reads and checks the test stories in these files and folders, whatever their names."""
    with collect_problems(problems) as files:
        renamed = retrieval.old_retrieval_actions(domain, even_if_declared=False)
        stories = retrieval.rename_actions(read_test_stories(files, paths), renamed)
        check_names(stories, domain, (), files.problems, testing=True)
        if not files.problems.errors:
            check_checkpoints(stories, files.problems)
        return stories


def _checked_against_domain(
    project: Project, draft: sections.ParsedDomain, data: TrainingData, problems: Problems
) -> Project:
    if "nlu" not in data.incomplete:
        check_coverage(project.nlu, project.domain, problems)
    domain = with_undeclared(project, draft.incomplete, problems)
    check_domain(domain, draft.incomplete, problems)
    if "action" not in draft.incomplete:
        check_retrieval_responses(project.nlu, domain, problems)
    domain = retrieval.with_unanswered_retrieval_actions(domain, project.nlu)
    check_names(project.stories_and_rules, domain, draft.incomplete, problems)
    return replace(project, domain=domain)
