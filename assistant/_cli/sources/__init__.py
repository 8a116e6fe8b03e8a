"""`assistant sources`: its commands and their flags, in ParlAI's spellings too."""

import argparse
from pathlib import Path
from typing import Any

from assistant._cli.flags import Commands, add_action_flags, add_group, add_parser, lazy_handler

_FORMATS = ["conversations", "parlai"]


def add_command(commands: Commands) -> None:
    group = add_group(commands, "sources", "dialogue tasks, other agents and self-chat")

    flags = _Flags(group, "display-data", ["dd"], "show a task's examples", "tasks")
    flags.tasks("train:ordered, or train with weights")
    flags.add("--num-examples", "-n", "-ne", type=int, default=10, help="default: 10; -1 for all")
    flags.add(
        "--display-add-fields", default="", metavar="NAME,...", help="such as label_candidates"
    )

    flags = _Flags(group, "display-model", ["dm"], "show an agent's replies to a task", "tasks")
    flags.tasks("valid")
    flags.agent()
    flags.add("--num-examples", "-n", "-ne", type=int, default=10, help="default: 10; -1 for all")

    flags = _Flags(group, "train-model", ["tm", "train"], "fit a retrieval model", "tasks")
    flags.tasks("train")
    flags.add("--model", "-m", choices=["retrieval"], help="the only kind that is trained here")
    flags.add("--model-file", "-mf", type=Path, default=Path("retrieval.tar.gz"), metavar="FILE")
    flags.add("--encoder", metavar="NAME", help="a sentence encoder (default: the English one)")

    flags = _Flags(group, "eval-model", ["em", "eval"], "score an agent on a task", "tasks")
    flags.tasks("valid")
    flags.agent()
    flags.add("--num-examples", "-n", "-ne", type=int, default=-1, help="of each task")
    flags.add("--metrics", "-mcs", help="accepted for ParlAI's sake: all are reported")
    flags.add("--report-filename", "-rf", type=Path, metavar="FILE", help="write the scores here")
    flags.add("--world-logs", type=Path, metavar="FILE", help="write the dialogues here")
    flags.add("--save-format", choices=_FORMATS, default=_FORMATS[0])

    _Flags(group, "interactive", ["i"], "talk to an agent", "talk").agent()
    flags = _Flags(group, "safe-interactive", [], "the same, screened for abuse", "talk")
    flags.agent()
    flags.add(
        "--safety",
        choices=["none", "string_matcher", "classifier", "all"],
        default="all",
        help="string_matcher is the word list; default: all, the list and the classifier",
    )
    flags.add("--blocklist", type=Path, metavar="FILE", help="more words or phrases, one a line")

    _add_self_chat(
        _Flags(group, "self-chat", ["sc"], "let two agents talk, or test a bot", "chats")
    )

    flags = _Flags(group, "render", ["convo_render", "convo-render"], "chats as a page", "chats")
    flags.add("--input", "-i", type=Path, required=True, metavar="FILE", help="in either format")
    flags.add("--output", "-o", type=Path, metavar="FILE", help="default: the input's, as .html")
    flags.add("--num-examples", "-n", "-ne", type=int, default=10, help="the first 10; -1 for all")


def _add_self_chat(flags: "_Flags") -> None:
    flags.tasks("train", required=False)
    flags.agent()
    add, switch = flags.add, flags.switch
    add("--partner-model", "-pm", metavar="SPEC", help="default: a twin of the first agent")
    add("--partner-model-file", "-pmf", metavar="PATH")
    add("--partner-opt-file", type=Path, metavar="FILE", help="JSON: the partner's own options")
    add("--num-self-chats", type=int, metavar="N", help="default: 1, or 200 to test a bot")
    add("--selfchat-max-turns", type=int, metavar="N", help="rounds, with that of the contexts")
    switch("--selfchat-task", "-st", default=True, help="use the task's contexts and partner")
    switch("--include-personas", default=True, help="tell each side its context")
    switch("--include-initial-utterances", default=False, help="begin with an exchange of the task")
    switch("--seed-messages-from-task", default=False, help="begin with an opener of the task")
    add("--seed-messages-from-file", type=Path, metavar="FILE", help="openers, one a line")
    switch("--display-examples", "-d", default=None, help="default: for up to 10 chats")
    add("--outfile", type=Path, metavar="FILE", help="default: results/self_chat/chats")
    add("--save-format", choices=[*_FORMATS, "stories"], default=_FORMATS[0])
    add("--jobs", "-j", type=int, metavar="N", help="processes (default: 1; -1 for one a core)")
    add("--stray-rate", type=float, metavar="CHANCE", help="of the simulated user (default: 0.15)")
    switch("--fail-on-faults", default=False, help="exit with 1 if the simulated user finds any")


class _Flags:
    def __init__(
        self, group: Commands, name: str, aliases: list[str], summary: str, module: str
    ) -> None:
        function = name.replace("-", "_")
        handler = lazy_handler(f"{__name__}.{module}:{function}")
        spellings = [alias for alias in (function, *aliases) if alias != name]
        self._parser = add_parser(group, name, summary, handler, spellings)
        self.add("--seed", type=int, default=42, help="default: 42")

    def add(self, name: str, *short: str, **settings: Any) -> None:
        action = self._parser.add_argument(*short, name, **settings)
        if (underscored := "--" + name[2:].replace("-", "_")) != name:
            hidden: dict[str, Any] = settings | {"dest": action.dest, "help": argparse.SUPPRESS}
            self._parser.add_argument(underscored, **hidden)

    def switch(self, name: str, *short: str, default: bool | None, help: str) -> None:
        settings = {"nargs": "?", "const": True, "type": _boolean, "metavar": "BOOL"}
        self.add(name, *short, default=default, help=help, **settings)

    def tasks(self, datatype: str, *, required: bool = True) -> None:
        self.add("--task", "-t", required=required, metavar="SPEC", help="as in a:key=value,b")
        self.add("--datatype", "-dt", help=f"train, valid or test (default: {datatype})")
        self.add("--multitask-weights", "-mtw", metavar="W,...", help="as in 1,10, or stochastic")
        for kind in ("fromfile", "jsonfile"):
            self.add(f"--{kind}-datapath", metavar="PATH", help=f"of the task {kind}")

    def agent(self) -> None:
        self.add("--model", "-m", metavar="SPEC", help="an agent's name, with any options")
        self.add("--model-file", "-mf", metavar="PATH", help="an archive, a URL, or hf:NAME")
        self.add("--inference", choices=["greedy", "topk", "nucleus"], help="default: greedy")
        self.add("--topk", type=int, metavar="K", help="default: 10")
        self.add("--topp", type=float, metavar="P", help="default: 0.9")
        self.add("--temperature", type=float, metavar="T", help="default: 1")
        self.switch("--stub-actions", default=None, help="run none of a bot's custom actions")
        add_action_flags(self._parser)


def _boolean(given: str) -> bool:
    if given.lower() not in ("true", "false", "yes", "no", "1", "0", "t", "f", "y", "n"):
        raise argparse.ArgumentTypeError(f"'{given}' is neither true nor false")
    return given[0] in "tTyY1"
