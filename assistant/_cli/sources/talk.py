"""`interactive` and `safe-interactive`."""

import argparse
import sys
from collections.abc import Callable
from itertools import count

from assistant._cli.sources.options import agent_of
from assistant.sources._agent import text_of
from assistant.sources._agents.human import Person
from assistant.sources._formats import read_entries
from assistant.sources._safety import NOTICE, WordFilter
from assistant.sources._worlds import episode_seed


def interactive(arguments: argparse.Namespace) -> None:
    _talk(arguments, lambda _: False)


def safe_interactive(arguments: argparse.Namespace) -> None:
    if arguments.safety == "none":
        return interactive(arguments)
    blocklist = WordFilter(read_entries(arguments.blocklist) if arguments.blocklist else ())
    print(NOTICE, file=sys.stderr)
    return _talk(arguments, blocklist.matches)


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
