"""`self-chat` and `render`."""

import argparse
import json
import logging
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from assistant._atomic import write_atomically
from assistant._cli.flags import is_quiet
from assistant._cli.sources.options import agent_options, all_options, limit, task_options
from assistant._errors import AssistantError
from assistant._project.readers.source_file import read_text
from assistant._terminal import show
from assistant.sources._agent import text_of
from assistant.sources._formats import Chat, read_any_format, read_entries
from assistant.sources._logs import ChatLog
from assistant.sources._render import render_page
from assistant.sources._self_chat import ChatRunner, SelfChatConfig, agent_arguments, run_chats
from assistant.sources._tasks.files import files_of
from assistant.sources._worlds import SECOND_SEED_OFFSET, episode_seed

if TYPE_CHECKING:
    from assistant.sources._simulation.report import Report

logger = logging.getLogger(__name__)

_RESULTS = Path("results/self_chat")


def self_chat(arguments: argparse.Namespace) -> int:
    with closing(ChatRunner(_config(arguments))) as runner:
        count = arguments.num_self_chats or (200 if runner.is_simulation else 1)
        report = _report(runner, arguments)
        outfile = arguments.outfile or _RESULTS / "chats"
        inputs = [*files_of(runner.tasks.tasks.values() if runner.tasks else ())]
        inputs += filter(None, [arguments.seed_messages_from_file])
        log = ChatLog(outfile, arguments.save_format, all_options(arguments), inputs)
        shown = count <= 10 if arguments.display_examples is None else arguments.display_examples
        chats = run_chats(runner, count, arguments.jobs)
        first = next(chats)  # so that a mistake in the flags leaves the last run's file alone
        hidden = shown or is_quiet(arguments) or count <= 10
        with log.opened(is_self_chat=True):
            tracked = tqdm(
                chain([first], chats), total=count, unit=" chats", disable=hidden, mininterval=1
            )
            for number, result in enumerate(tracked):
                log.write(result.chat, result.stories)
                if shown:
                    _show(result.chat, number)
                if report and result.findings:
                    bot_seed = episode_seed(arguments.seed, number) + SECOND_SEED_OFFSET
                    report.add(result.findings, bot_seed)
        print(f"Chats: {count}, in {log.path}.")
        for line in report.write(_RESULTS) if report else ():
            show("", line)
        if report and report.counts and arguments.stub_actions:
            print("Stubs validate and compute nothing, so some of these may be their doing.")
    return int(bool(arguments.fail_on_faults and report and report.counts))


def _config(arguments: argparse.Namespace) -> SelfChatConfig:
    for name, minimum in (("num_self_chats", 1), ("selfchat_max_turns", 2)):
        if (given := getattr(arguments, name)) is not None and given < minimum:
            raise AssistantError(f"--{name.replace('_', '-')} is {given}. Give {minimum} or more.")
    if arguments.jobs == 0:
        raise AssistantError("--jobs is 0. Give 1 or more, or -1 for one a core.")
    first = {"model": arguments.model, "model_file": arguments.model_file}
    second = {"model": arguments.partner_model, "model_file": arguments.partner_model_file}
    if arguments.partner_opt_file:
        second = _options_in(arguments.partner_opt_file) | {k: v for k, v in second.items() if v}
    openers = arguments.seed_messages_from_file
    return SelfChatConfig(
        agent_arguments(first, second, agent_options(arguments)),
        task=None if arguments.task == "self_chat" else arguments.task,
        task_options=task_options(arguments),
        datatype=arguments.datatype or "train",
        weights=arguments.multitask_weights,
        max_turns=arguments.selfchat_max_turns,
        uses_task_world=arguments.selfchat_task,
        includes_personas=arguments.include_personas,
        includes_initial_utterances=arguments.include_initial_utterances,
        opens_from_task=arguments.seed_messages_from_task,
        openers=read_entries(openers) if openers else (),
        seed=arguments.seed,
        wants_stories=arguments.save_format == "stories",
    )


def _options_in(path: Path) -> dict[str, Any]:
    try:
        options = {key.replace("-", "_"): v for key, v in json.loads(read_text(path)).items()}
    except (ValueError, AttributeError) as error:
        place = f"{path}:{getattr(error, 'lineno', 1)}"
        raise AssistantError(f'{place}: write a JSON object, as {{"inference": "topk"}}.') from None
    for key in ("model", "model_file"):
        if not isinstance(options.get(key), str | None):
            raise AssistantError(f"{path}: '{key}' must be text, in quotes.")
    return options


def _report(runner: ChatRunner, arguments: argparse.Namespace) -> "Report | None":
    """Returns a report to fill, if the simulated user talks to a trained assistant."""
    if not runner.is_simulation:
        return None
    from assistant.sources._agents.bot import Bot
    from assistant.sources._simulation.report import Report
    from assistant.sources._simulation.user import SimulatedUser

    user, bot = runner.agent(0), runner.agent(1)
    if not isinstance(user, SimulatedUser) or not isinstance(bot, Bot):
        logger.warning("Its real actions will run. Only a trained assistant gets a report.")
        return None
    if bot.model.ensemble is None:
        raise AssistantError(f"{bot.model.path}: it has no dialogue. Run 'assistant train'.")
    if not arguments.stub_actions:
        logger.warning("The bot's real actions will run. --stub-actions replaces them.")
    return Report(user.project, bot)


def _show(chat: Chat, number: int) -> None:
    show("", f"- - - CHAT {number + 1} - - -")
    for message in [*filter(text_of, chat.context), *chat.messages]:
        show(f"[{message['id']}] ", text_of(message))


def render(arguments: argparse.Namespace) -> None:
    if not (chats := read_any_format(arguments.input)):
        raise AssistantError(f"{arguments.input}: there are no chats in this file.")
    output = arguments.output or arguments.input.with_suffix(".html")
    if output.suffix.lower() not in (".html", ".htm"):
        raise AssistantError(f"{output}: name an .html file. A browser can print it as PDF.")
    chosen = chats[: limit(arguments.num_examples)]
    page = render_page(chosen, arguments.input.name, len(chats))
    write_atomically(output, page.encode(errors="replace"))
    print(f"{output} has {len(chosen)} of {len(chats)} chats.")
