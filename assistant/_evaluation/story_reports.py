"""Reports on test stories: files in Rasa's shapes, and lines for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from assistant._evaluation.results import Results, accuracy, classification_report
from assistant._evaluation.stories import StepResult, StoryResult
from assistant._project.model.domain import LISTEN
from assistant._project.model.stories import ActionStep, Story
from assistant._project.problems import Problems
from assistant._project.writers.yaml_stories import story_item
from assistant._project.writers.yaml_text import VERSION, document

_MISTAKES_SHOWN = 30


def report_stories(outcomes: Sequence[StoryResult], results: Results) -> Iterator[str]:
    passed = [outcome for outcome in outcomes if not outcome.mistakes]
    failed = [outcome for outcome in outcomes if outcome.mistakes]
    comparisons = [
        played.comparison for outcome in outcomes for played in outcome.played if played.comparison
    ]
    conversations = {
        "accuracy": len(passed) / len(outcomes),
        "correct": len(passed),
        "with_warnings": 0,
        "total": len(outcomes),
    }
    report = classification_report(comparisons) if comparisons else {}
    results.write_json("story_report.json", report | {"conversation_accuracy": conversations})
    results.write("stories_with_warnings.yml", "# No story has a warning.\n")
    if results.errors:
        results.write("failed_test_stories.yml", _as_yaml(failed) or "# No story failed.\n")
    if results.successes:
        results.write("successful_test_stories.yml", _as_yaml(passed) or "# No story passed.\n")

    summary = f"Stories: {len(passed):,} of {len(outcomes):,} passed"
    if comparisons:
        results.plot("story", comparisons, histogram=False)
        summary += f", with {accuracy(comparisons):.1%} of {len(comparisons):,} actions right"
    yield summary + "."
    mistakes = dict.fromkeys(
        f"  {played.step.place}: story '{outcome.story.name}': {played.mistake}"
        for outcome in failed
        for played in outcome.mistakes
    )
    yield from list(mistakes)[:_MISTAKES_SHOWN]
    if len(mistakes) > _MISTAKES_SHOWN:
        yield f"  ... and {len(mistakes) - _MISTAKES_SHOWN:,} more in failed_test_stories.yml"


def _as_yaml(outcomes: Sequence[StoryResult]) -> str:
    stories = [
        "- "
        + document({"story": f"{outcome.story.name} ({outcome.story.place})"})
        + "  steps:\n"
        + textwrap.indent("".join(map(_step_yaml, outcome.played)), "  ")
        for outcome in outcomes
    ]
    return document({"version": VERSION}) + "stories:\n" + "\n".join(stories) if stories else ""


def _step_yaml(played: StepResult) -> str:
    """A step as YAML. A wrong one gets a comment with the model's prediction."""
    note = " ".join(f"# {played.step.place}: {played.mistake}".split()) if played.mistake else ""
    if played.step == ActionStep(LISTEN) and not note:
        return ""
    steps = story_item(Story("", (played.step,)), Problems())["steps"]
    return (note and f"{note}\n") + document({"steps": steps}).removeprefix("steps:\n")
