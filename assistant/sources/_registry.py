"""Finds agents and tasks by name: built in, in the private folder, or by an entry point."""

import importlib.util
import inspect
import os
import re
import sys
from functools import cache
from importlib.metadata import entry_points
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from assistant._errors import AssistantError
from assistant._plugins.class_paths import place_of_error
from assistant._project.problems import suggest
from assistant.sources._agent import Agent
from assistant.sources._specs import Spec
from assistant.sources._task import Mixture, Task

PRIVATE_FOLDER = "private_sources"

_BUILT_IN: dict[type, dict[str, str]] = {
    Agent: {
        "assistant": "_agents.bot:Bot",
        "rest": "_agents.rest:RestBot",
        "simulated_user": "_simulation.user:SimulatedUser",
        "retrieval": "_agents.retrieval:Retrieval",
        "hugging_face": "_agents.language_model:LanguageModel",
        "hf": "_agents.language_model:LanguageModel",
        "human": "_agents.human:Person",
        "local_human": "_agents.human:Person",
        "repeat_label": "_agents.baselines:RepeatLabel",
        "repeat_query": "_agents.baselines:RepeatQuery",
        "game": "games._players:GameHost",
        "random": "games._players:RandomPlayer",
        "walkthrough": "games._players:Walkthrough",
        "explorer": "games._players:Explorer",
        "nail": "games._nail.agent:Nail",
        "drrn": "games._players:LearnedPlayer",
        "tdqn": "games._players:LearnedPlayer",
    },
    Task: {
        "stories": "_tasks.project:Stories",
        "conversations": "_tasks.project:StoredConversations",
        "fromfile": "_tasks.files:TextFile",
        "jsonfile": "_tasks.files:ConversationsFile",
        "personas": "_tasks.personas:Personas",
        "game": "games._players:GameTask",
    },
}


def load_agent(
    model: str | None = None, model_file: str | PathLike[str] | None = None, **options: Any
) -> Agent:
    """Loads the agent that the spec `model` names, or else the one that `model_file` holds.

    `model_file` is an archive, a folder or a URL. Options that the agent lacks are ignored.
    """
    if model_file is not None:
        options["model_file"] = os.fspath(model_file)
    if model is None or "://" in model:
        options["model_file"] = model or options.get("model_file", "models")
        model = _kind_of(options["model_file"])
    spec = Spec.parse(model)
    agent: Agent = spec.make(_find(Agent, spec.name), options)
    agent.reset()
    return agent


def load_task(spec: str, **options: Any) -> Task:
    """Loads the task that `spec` names. That may also be a file in one of ParlAI's formats."""
    suffix = Path(spec).suffix.lower()
    if suffix in (".txt", ".jsonl") and ":" not in spec.removeprefix(Path(spec).drive):
        parsed = Spec("jsonfile" if suffix == ".jsonl" else "fromfile", (spec,), {})
    else:
        parsed = Spec.parse(spec)
    task: Task = parsed.make(_find(Task, parsed.name), options)
    return task


def load_mixture(specs: str, datatype: str, weights: str | None, **options: Any) -> Mixture:
    tasks = {spec: load_task(spec, **options) for spec in specs.split(",") if spec.strip()}
    if not tasks:
        raise AssistantError("--task names no task. Try 'personas', or a file.")
    return Mixture(tasks, datatype, weights)


def _kind_of(model_file: str) -> str:
    from assistant._model.archive import find_archive, peek_at_manifest

    if "://" in model_file:
        return "rest"
    if model_file.startswith("hf:") or Path(model_file, "config.json").is_file():
        return "hugging_face"
    parts = peek_at_manifest(find_archive(Path(model_file))).keys()
    return next((part for part in parts if part in _BUILT_IN[Agent]), "assistant")


def _find(base: type, name: str) -> Any:
    """Returns the class, or an entry point's factory, of the agent or task of that name."""
    if built_in := _BUILT_IN[base].get(name):
        return resolve_name(f"assistant.sources.{built_in}")
    kind = base.__name__.lower()
    folder = Path(os.environ.get("ASSISTANT_SOURCES_DIR") or PRIVATE_FOLDER)
    points = entry_points(group=f"assistant.{kind}s")
    private = {
        _name_of(found, base): found
        for path in sorted(folder.glob("[!_]*.py"))
        for found in _classes_in(path.resolve(), path.stat().st_mtime_ns)
        if issubclass(found, base)
    }
    if name not in (names := points.names | private.keys()):
        known = sorted([*_BUILT_IN[base], *names])
        advice = suggest(name, known, f"Use one of: {', '.join(known)}.")
        raise AssistantError(f"There is no {kind} '{name}'. {advice}")
    return private.get(name) or [*points.select(name=name)][-1].load()


def _name_of(found: type, base: type) -> str:
    """Returns the name in a spec: `long_orders` for `LongOrdersTask`."""
    name = found.__name__.removesuffix(base.__name__) or found.__name__
    return re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


@cache
def _classes_in(path: Path, _mtime: int) -> list[type]:
    """Runs the file anew after each edit. It stays off `sys.path`, so it can shadow no module."""
    spec = importlib.util.spec_from_file_location(f"{PRIVATE_FOLDER}.{path.stem}", path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        place = path.parent / (place_of_error(error, path.parent) or f"{path.name}:1")
        raise AssistantError(f"{place}: {type(error).__name__}: {error}") from error
    return [c for _, c in inspect.getmembers(module, inspect.isclass) if c.__module__ == spec.name]
