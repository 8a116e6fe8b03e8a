"""`interactive` and `safe-interactive`."""

import argparse
import logging
import sys
from collections.abc import Callable
from itertools import count

from assistant._cli.flags import is_quiet
from assistant._cli.sources.options import agent_of
from assistant._errors import AssistantError
from assistant._training.progress import Progress
from assistant.sources._agent import text_of
from assistant.sources._agents.human import Person
from assistant.sources._formats import read_entries
from assistant.sources._safety import NOTICE, WordFilter, load_classifier
from assistant.sources._worlds import episode_seed

logger = logging.getLogger(__name__)


def interactive(arguments: argparse.Namespace) -> None:
    _talk(arguments, lambda _: False)


def safe_interactive(arguments: argparse.Namespace) -> None:
    if arguments.safety == "none":
        return interactive(arguments)
    screens: dict[str, Callable[[str], bool]] = {}
    if arguments.safety != "classifier":
        more = read_entries(arguments.blocklist) if arguments.blocklist else ()
        screens["a short word list"] = WordFilter(more).matches
    elif arguments.blocklist:
        raise AssistantError("--safety classifier uses no --blocklist. Give --safety all.")
    if arguments.safety != "string_matcher":
        progress = Progress(not is_quiet(arguments))
        try:
            classifier = load_classifier(arguments.model_file or "models", progress)
            screens["a small classifier"] = classifier.matches
        except AssistantError as error:
            if not screens:
                raise
            logger.warning("%s", error)
    print(NOTICE.format(" and ".join(screens)), file=sys.stderr)
    return _talk(arguments, lambda text: any(matches(text) for matches in screens.values()))


def _talk(arguments: argparse.Namespace, is_flagged: Callable[[str], bool]) -> None:
    person, seeds = Person(), (episode_seed(arguments.seed, number) for number in count())
    with agent_of(arguments) as agent:
        person.terminal.hint("[DONE] begins a new episode, and [EXIT] leaves.")
        person.reset()
        agent.reset(next(seeds))
        while not person.has_left:
            if (message := person.act()).get("episode_done"):
                agent.reset(next(seeds))
            elif is_flagged(text_of(message)):
                person.terminal.aside(
                    "[That was flagged, and not sent. Please say it another way.]"
                )
            else:
                agent.observe(message)
                reply = agent.act()
                titles = [button["title"] for button in reply.get("buttons") or ()]
                if is_hidden := any(map(is_flagged, [text_of(reply), *titles])):
                    person.terminal.aside("[The reply was flagged, and the chat begins anew.]")
                person.observe({} if is_hidden else reply)
                if is_hidden or reply.get("episode_done"):
                    agent.reset(next(seeds))
