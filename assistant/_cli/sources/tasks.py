"""`display-data`, `display-model`, `train-model` and `eval-model`."""

import argparse
import json
import logging
import random
import time
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import islice, tee
from pathlib import Path

from assistant._atomic import write_atomically
from assistant._cli.flags import is_quiet
from assistant._cli.sources.options import agent_of, all_options, limit, tasks_of
from assistant._errors import AssistantError
from assistant._terminal import show
from assistant._training.progress import Progress
from assistant.sources._agent import Message, labels_of, text_of
from assistant.sources._formats import Chat
from assistant.sources._logs import ChatLog
from assistant.sources._metrics import Metrics, combined
from assistant.sources._tasks.files import files_of
from assistant.sources._worlds import TaskWorld

logger = logging.getLogger(__name__)


def display_data(arguments: argparse.Namespace) -> None:
    tasks = tasks_of(arguments, "train" if arguments.multitask_weights else "train:ordered")
    stream = tasks.stream(random.Random(arguments.seed), endless=arguments.num_examples >= 0)
    examples = ((n, at, e) for n, episode in stream for at, e in enumerate(episode))
    for name, at, example in islice(examples, limit(arguments.num_examples)):
        _show_example(name if at == 0 else None, example)
        for field in filter(example.__contains__, arguments.display_add_fields.split(",")):
            show(f"  [{field}] ", str(example[field]))
    for name in tasks.tasks:
        episodes = tasks.episodes(name)
        logger.info("%s: %d episodes, %d examples", name, len(episodes), sum(map(len, episodes)))


def display_model(arguments: argparse.Namespace) -> None:
    tasks = tasks_of(arguments, "valid")
    stream = tasks.stream(random.Random(arguments.seed), endless=arguments.num_examples >= 0)
    names, episodes = tee(stream)
    with agent_of(arguments) as agent:
        world = TaskWorld((episode for _, episode in episodes), agent, seed=arguments.seed)
        is_first = True
        for example, reply in islice(world, limit(arguments.num_examples)):
            _show_example(next(names)[0] if is_first else None, example)
            show("   model: ", text_of(reply))
            is_first = example["episode_done"]


def _show_example(task: str | None, example: Message) -> None:
    if task:
        show("", f"- - - NEW EPISODE: {task} - - -")
    show("", text_of(example))
    show("  labels: ", " | ".join(labels_of(example)))


def train_model(arguments: argparse.Namespace) -> None:
    started, tasks = time.perf_counter(), tasks_of(arguments, "train")
    from assistant._model.archive import peek_at_manifest
    from assistant._training.config.pretrained_models import EncoderChoice, named_encoder
    from assistant.sources._agents.retrieval import PART
    from assistant.sources._agents.retrieval_training import train_retrieval

    path = arguments.model_file
    has_content = path.is_file() and path.stat().st_size
    if path.is_dir() or (has_content and PART not in peek_at_manifest(path)):
        raise AssistantError(
            f"{path}: this exists, and is no retrieval model. Choose another name."
        )
    encoder = named_encoder(arguments.encoder, Path()) if arguments.encoder else None
    if arguments.encoder and encoder is None:
        raise AssistantError(f"--encoder is '{arguments.encoder}'. Give a folder, or owner/name.")
    encoder = encoder or EncoderChoice()
    train_retrieval(tasks, path, encoder, arguments.seed, Progress(not is_quiet(arguments)))
    print(f"The model is {path} ({time.perf_counter() - started:.1f} s).")


def eval_model(arguments: argparse.Namespace) -> None:
    tasks, options, reports = tasks_of(arguments, "valid"), all_options(arguments), {}
    inputs, path = files_of(tasks.tasks.values()), arguments.world_logs
    log = path and ChatLog(path, arguments.save_format, options, inputs)
    with agent_of(arguments) as agent, log.opened(is_self_chat=False) if log else nullcontext():
        for name in tasks.tasks:
            episodes = Progress(not is_quiet(arguments)).track(tasks.episodes(name), name)
            world = TaskWorld(episodes, agent, seed=arguments.seed)
            reports[name] = _score(islice(world, limit(arguments.num_examples)), name, log)
    report = combined(reports)
    width = max(map(len, report))
    for name, value in report.items():
        print(f"{name:<{width}}  {value:.{0 if name.endswith('exs') else 4}f}")
    if arguments.report_filename:
        content = json.dumps({"opt": options, "report": report}, indent=2, default=str)
        write_atomically(arguments.report_filename, content.encode())


def _score(
    rounds: Iterable[tuple[Message, Message]], task: str, log: ChatLog | None
) -> dict[str, float]:
    metrics, dialog = Metrics(), []
    for example, reply in rounds:
        metrics.add(example, reply)
        dialog.append([{"id": task} | example, reply])
        if example["episode_done"]:
            if log:
                log.write(Chat(dialog))
            dialog = []
    if log and dialog:
        log.write(Chat(dialog))
    return metrics.report()
