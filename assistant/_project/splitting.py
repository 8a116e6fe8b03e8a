"""Splits NLU data for training and testing."""

import random
from dataclasses import replace
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.loading import load_project
from assistant._project.model.nlu_data import NluData
from assistant._project.problems import Place, Problems
from assistant._project.readers.data_files import is_markdown
from assistant._project.readers.files import real_path
from assistant._project.writers.nlu import nlu_to_markdown
from assistant._project.writers.yaml_files import data_to_yaml


def split_files(
    source: Path, folder: Path, training_fraction: float, seed: int, problems: Problems
) -> dict[Path, str]:
    """Writes training and test files under Rasa's names. Returns a summary for each file.

    Markdown stays Markdown, and all else becomes YAML. Nothing is written if there are errors.
    """
    project = load_project(problems, nlu=[source])
    if not project.nlu.examples and not problems.errors:
        problems.error(Place(str(source)), "there are no NLU examples here. Name them with --nlu.")
    if problems.errors:
        return {}
    paths = {Path(example.place.path) for example in project.nlu.examples}
    markdown = all(map(is_markdown, paths))
    parts = split_nlu(project.nlu, training_fraction, seed)
    files = {}
    for name, part in zip(("training_data", "test_data"), parts, strict=True):
        text = nlu_to_markdown(part, problems) if markdown else data_to_yaml(problems, nlu=part)
        path = folder / f"{name}.{'md' if markdown else 'yml'}"
        files[path] = text, f"examples: {len(part.examples):,}"
    if answers := project.domain.responses:
        text = data_to_yaml(problems, responses=answers)
        files[folder / "nlg_training_data.yml"] = text, f"responses: {len(answers):,}"
    if any(real_path(path).is_relative_to(real_path(source)) for path in files):
        raise AssistantError(
            f"Writing to {folder} would change the data in {source}. Give --out another folder."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, (text, _) in files.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise AssistantError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Give --out another folder."
        ) from None
    return {path: contents for path, (_, contents) in files.items()}


def split_nlu(
    nlu: NluData, training_fraction: float = 0.8, seed: int = 0
) -> tuple[NluData, NluData]:
    """Returns training and test data, stratified by intent.

    An intent with two different sentences or more is on both sides; with one, it is trained on.
    Copies of a sentence stay together, so that no test example of an intent is also trained on.
    Synonyms, regexes and lookups go with the training data.
    """
    if not 0 < training_fraction < 1:
        raise AssistantError(
            f"The training fraction is {training_fraction}. Give one between 0 and 1, such as 0.8."
        )
    sentences: dict[str | None, set[str]] = {}
    for example in nlu.examples:
        sentences.setdefault(example.full_intent, set()).add(example.text.casefold())
    held_out: set[tuple[str | None, str]] = set()
    for intent, texts in sentences.items():
        count = min(max(round(len(texts) * (1 - training_fraction)), 1), len(texts) - 1)
        # Each intent has its own generator, so editing one does not change the others' split.
        drawn = random.Random(f"{seed} {intent}").sample(sorted(texts), count)
        held_out.update((intent, text) for text in drawn)
    training, test = [], []
    for example in nlu.examples:
        if (example.full_intent, example.text.casefold()) in held_out:
            test.append(example)
        else:
            training.append(example)
    return replace(nlu, examples=tuple(training)), NluData(tuple(test))
