"""Intents, calibration, fallback and entities through `/model/parse`, and the next action."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assistant._evaluation.nlu_reports import ParsedExample
from assistant._evaluation.results import Comparison, accuracy
from benchmarks.frameworks import OURS, Framework
from benchmarks.setting import DEFAULT_CONFIG, Setting, show

FEW_SHOT = ("hwu64-10shot/train.yml", "banking77-10shot/train.yml", "clinc150-10shot/train.yml")
WITH_ENTITIES = ("snips/train_70.yml", "hwu64/train.yml", "snips/train.yml")
ACCURACY_FIRST = "sentence-transformers/all-mpnet-base-v2"


def understanding(setting: Setting) -> None:
    for framework in setting.frameworks:
        for training in FEW_SHOT + WITH_ENTITIES:
            _corpus(setting, framework, training, DEFAULT_CONFIG)
        folder = setting.folder(framework, "starter")
        (folder / "config.yml").unlink()
        framework.run(folder, "init", "--no-prompt", "--init-dir", ".")
        refused = _fallback_share(_parse_all(framework, folder, _out_of_scope(setting)))
        show(f"{framework.name}, its starter bot", f"out of scope falls back {refused:.1%}")


def accuracy_first(setting: Setting) -> None:
    for training in FEW_SHOT:
        _corpus(setting, OURS, training, f"encoder: {ACCURACY_FIRST}\n", " with mpnet")


def next_action(setting: Setting) -> None:
    corpus, folder = setting.corpora / "multiwoz", setting.folder(OURS, "multiwoz")
    OURS.run(folder, "train", "core", "-d", corpus / "domain.yml", "-s", corpus / "train.md")
    OURS.run(folder, "test", "core", "-s", corpus / "test.md", "--no-plot")
    report = json.loads((folder / "results/story_report.json").read_text())
    count = report["micro avg"]["support"]
    show("assistant, multiwoz", f"next action {report['accuracy']:.1%} of {count:,}")


def _corpus(
    setting: Setting, framework: Framework, training: str, config: str, note: str = ""
) -> None:
    folder = setting.folder(framework, training)
    (folder / "config.yml").write_text(config)
    framework.run(folder, "train", "nlu", "-u", setting.corpora / training)
    examples = setting.examples(str(Path(training).with_name("test.yml")))
    strangers = _out_of_scope(setting) if training.startswith("clinc") else []
    parses = _parse_all(framework, folder, [example.text for example in examples] + strangers)
    parsed_examples = [*map(ParsedExample, examples, parses)]
    guesses = [each.intent for each in parsed_examples]
    figures = {
        "intents": accuracy(guesses),
        "calibration error": _calibration_error(guesses),
        "in scope falls back": _fallback_share(parses[: len(examples)]),
    }
    if strangers:
        figures["out of scope falls back"] = _fallback_share(parses[len(examples) :])
    if training in WITH_ENTITIES:
        figures["entity F1"] = _entity_f1(parsed_examples)
    result = ", ".join(f"{name} {value:.1%}" for name, value in figures.items())
    show(f"{framework.name}{note}, {training}", result)


def _out_of_scope(setting: Setting) -> list[str]:
    return (setting.corpora / "clinc150-10shot/out_of_scope.txt").read_text().splitlines()


def _parse_all(framework: Framework, folder: Path, texts: list[str]) -> list[dict[str, Any]]:
    async def ask() -> list[dict[str, Any]]:
        await server.first_answer("/model/parse", {"text": "hello"})
        parses = []
        for start in range(0, len(texts), 8):
            batch = texts[start : start + 8]
            parses += await asyncio.gather(
                *(server.post("/model/parse", {"text": t}) for t in batch)
            )
        return parses

    with framework.serving(folder, "--enable-api") as server:
        return asyncio.run(ask())


def _fallback_share(parses: Sequence[dict[str, Any]]) -> float:
    return sum(parsed["intent"]["name"] == "nlu_fallback" for parsed in parses) / len(parses)


def _calibration_error(guesses: Sequence[Comparison]) -> float:
    gaps = [0.0] * 10
    for guess in guesses:
        gaps[min(int(guess.confidence * 10), 9)] += guess.confidence - guess.right
    return sum(map(abs, gaps)) / len(guesses)


def _entity_f1(parsed_examples: Sequence[ParsedExample]) -> float:
    """Unlike `assistant test`, it counts every entity that was found, whatever found it."""
    agreed = total = 0
    for example, parsed in parsed_examples:
        marked = {(e.entity, e.start, e.end) for e in example.entities}
        found = {(e["entity"], e["start"], e["end"]) for e in parsed["entities"]}
        agreed, total = agreed + len(marked & found), total + len(marked) + len(found)
    return 2 * agreed / total
