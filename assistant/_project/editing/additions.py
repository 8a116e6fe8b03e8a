"""Adds examples, stories and names to a project, each in the file and dialect that fits."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.editing.edits import EditedFile, PendingEdits
from assistant._project.editing.yaml_sections import insertions
from assistant._project.loading import load_project
from assistant._project.model.domain import BUILT_IN_INTENTS, Domain, Variation
from assistant._project.model.nlu_data import Example, NluData
from assistant._project.model.project import Project
from assistant._project.model.stories import Rule, Step, Story, UserStep
from assistant._project.problems import Place, Placed, Problems
from assistant._project.readers.data_files import MARKDOWN_SUFFIXES, is_markdown
from assistant._project.readers.files import YAML_SUFFIXES, Files
from assistant._project.readers.story_tests import read_test_stories
from assistant._project.writers.annotations import annotated
from assistant._project.writers.markdown_stories import stories_to_markdown
from assistant._project.writers.nlu import nlu_items, nlu_to_markdown
from assistant._project.writers.yaml_stories import rule_item, story_item
from assistant._project.writers.yaml_text import dump


@dataclass(frozen=True)
class Additions:
    """Adds to a project's files in memory. Nothing is written until `edits.committed()`."""

    project: Project
    edits: PendingEdits
    data: Path  # the folder for a new file of training data
    tests: Path
    domain: Path | None

    def add_example(self, example: Example) -> None:
        known = self.project.nlu.examples
        related = [other for other in known if other.full_intent == example.full_intent]
        for draft in self._candidate_files(related or known, self.data / "nlu"):
            if draft.change(
                _with_example(draft, example),
                _examples_in,
                lambda old, new: _counted(new) == _counted([*old, example]),
            ):
                return
        raise AssistantError(
            f"'{example.text}' cannot be written so that it reads back the same. Leave out "
            "square brackets, backslashes and '<!--'."
        )

    def add_story(self, story: Story, *, as_test: bool) -> None:
        related: Sequence[Placed] = self.project.stories
        new = self.data / "stories"
        if as_test:
            related = self.test_stories()
            new = self.tests / ("conversation_tests" if self._is_markdown else "test_stories")
        markdown, item = stories_to_markdown([story], Problems()), story_item(story, Problems())
        for draft in self._candidate_files(related, new):
            if draft.change(
                _with_block(draft, "stories", markdown, [item]),
                _stories_in,
                lambda old, new: (
                    new[:-1] == old
                    and [outline(s.steps) for s in new[-1:]] == [outline(story.steps)]
                ),
            ):
                return
        raise AssistantError(f"The story '{story.name}' cannot be written so that it reads back.")

    def add_rule(self, rule: Rule) -> None:
        item = [rule_item(rule, Problems())]
        for draft in self._candidate_files(self.project.rules, self.data / "rules", ".yml"):
            if not is_markdown(draft.path) and draft.change(
                _with_block(draft, "rules", "", item),
                lambda path: load_project(Problems(), stories=[path]).rules,
                lambda old, new: new == (*old, rule),
            ):
                return
        raise AssistantError(f"The rule '{rule.name}' cannot be written so that it reads back.")

    def add_trigger(self, intent: str, action: str) -> bool:
        """Declares a new intent that triggers `action`. Returns whether it could."""
        return self._add_to_domain("intents", intent, dump([{intent: {"triggers": action}}]))

    def test_stories(self) -> list[Story]:
        return _stories_in(self.tests)

    def declare(self, examples: Sequence[Example], stories: Sequence[Story]) -> None:
        """Adds new intents and entities to the domain. If that fails, training adds and warns."""
        messages = [step for story in stories for step in story.steps if isinstance(step, UserStep)]
        intents = {str(e.intent) for e in examples} | {s.intent.partition("/")[0] for s in messages}
        entities = {mark.entity for example in examples for mark in example.entities}
        declared = _domain_in(self.domain) if self.domain else Domain()
        for intent in sorted(intents - {*declared.intents, *BUILT_IN_INTENTS}):
            self._add_to_domain("intents", intent, dump([intent]))
        for entity in sorted(entities - {*declared.entities}):
            self._add_to_domain("entities", entity, dump([entity]))

    def add_response(self, name: str, text: str) -> None:
        item = dump({name: [{"text": text}]})
        added = (Variation({"text": text}),)
        if not any(
            self._add_to_domain(key, name, item, added) for key in ("responses", "templates")
        ):
            raise AssistantError(f"'{name}' could not be added to the domain. Add it by hand.")

    def _add_to_domain(self, key: str, name: str, item: str, value: object = None) -> bool:
        section = "responses" if key == "templates" else key

        def is_expected(old: Domain, new: Domain) -> bool:
            items = dict(getattr(new, section))
            added = items.pop(name, None)
            return (
                bool(added) and value in (None, added) and vars(new) | {section: items} == vars(old)
            )

        files = Files(Problems()).under(self.domain) if self.domain else []
        edits = [
            self.edits.of(path)
            for path in files
            if path.suffix in YAML_SUFFIXES and self.edits.is_inside(path)
        ]
        with_section = [d for d in edits if any(line.startswith(f"{key}:") for line in d.lines)]
        return any(
            draft.change(insertions(draft, key, item, gap=bool(value)), _domain_in, is_expected)
            for draft in with_section or edits
        )

    def remove_example(self, example: Example) -> None:
        draft = self.edits.of(Path(example.place.path))
        for current in draft.read(_examples_in):  # its line may have moved
            at = current.place.line
            if _labels(current) == _labels(example) and draft.change(
                [draft.lines[: at - 1] + draft.lines[at:]],
                _examples_in,
                lambda old, new: _counted([*new, example]) == _counted(old),
            ):
                return
        raise AssistantError(
            f"{example.place}: '{example.text}' is an example of '{example.full_intent}' already, "
            "and could not be replaced. Change it there."
        )

    def _candidate_files(
        self, related: Sequence[Placed], new: Path, suffix: str | None = None
    ) -> Iterator[EditedFile]:
        """Yields the files that hold most of `related`, and then new files."""
        suffixes = (*MARKDOWN_SUFFIXES, *YAML_SUFFIXES)
        paths = [Path(path) for path, _ in Counter(k.place.path for k in related).most_common(2)]
        for path in paths:
            if path.suffix.lower() in suffixes and self.edits.is_inside(path):
                yield self.edits.of(path)
        suffix = suffix or (".md" if self._is_markdown else ".yml")
        yield self.edits.of(new.with_suffix(suffix))
        yield self.edits.of(new.with_name(f"{new.name}_taught{suffix}"))

    @property
    def _is_markdown(self) -> bool:
        written: Sequence[Placed] = self.project.stories or self.project.nlu.examples
        return bool(written) and is_markdown(Path(written[0].place.path))


def _with_example(draft: EditedFile, example: Example) -> Iterator[list[str]]:
    present, ignored = draft.read(_examples_in), Problems()
    related = [other.place.line for other in present if other.full_intent == example.full_intent]
    if related and (bullet := re.match(r"\s*[-*+] ", draft.lines[max(related) - 1])):
        written = annotated(example.text, example.entities, Place(), ignored)
        yield draft.inserted(max(related), bullet[0] + written)
    nlu = NluData((example,))
    yield from _with_block(draft, "nlu", nlu_to_markdown(nlu, ignored), nlu_items(nlu, ignored))


def _with_block(draft: EditedFile, key: str, markdown: str, items: object) -> Iterator[list[str]]:
    """Yields ways to add a block: at the end in Markdown, or as `items` under `key` in YAML."""
    if is_markdown(draft.path):
        gap = "\n" if draft.lines and draft.lines[-1].strip() else ""
        yield draft.inserted(len(draft.lines), gap + markdown)
    else:
        yield from insertions(draft, key, dump(items), gap=True)


def _labels(example: Example) -> str:
    return repr((example.text, example.full_intent, example.entities))


def _counted(examples: Sequence[Example]) -> Counter[str]:
    return Counter(map(_labels, examples))


def outline(steps: Sequence[Step]) -> list[object]:
    """Returns the type and name of each step, which both dialects can hold."""
    return [(type(s), getattr(s, "intent", None), getattr(s, "name", None)) for s in steps]


def _examples_in(path: Path) -> tuple[Example, ...]:
    return load_project(Problems(), nlu=[path]).nlu.examples


def _stories_in(path: Path) -> list[Story]:
    return read_test_stories(Files(Problems()), [path])


def _domain_in(path: Path) -> Domain:
    return load_project(Problems(), domain=path).domain
