"""`assistant export`."""

import argparse
import json
import logging
import math
import sys
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from assistant._cli.flags import Commands, add_parser
from assistant._errors import AssistantError

if TYPE_CHECKING:
    from assistant._conversation.events import Event
    from assistant._project.model.domain import Domain

logger = logging.getLogger(__name__)

# Of other slots, the policies see only whether they are set.
_STEERING = ("bool", "categorical", "float")
_Conversations = list[tuple[str, Sequence["Event"]]]


def add_command(commands: Commands) -> None:
    parser = add_parser(commands, "export", "write out the stored conversations", _export)
    add = parser.add_argument
    add(
        "--format",
        choices=["stories", "test-stories", "jsonl"],
        help="default: jsonl for such a file, otherwise stories",
    )
    add("--out", type=Path, metavar="FILE", help="a .md, .yml or .jsonl file (default: print)")
    add("--force", action="store_true", help="replace that file if it exists")
    add("--redact", action="store_true", help="mask personal numbers, e-mail and sensitive slots")
    add("-d", "--domain", type=Path, metavar="PATH", help="a file or folder (default: domain.yml)")
    add("--endpoints", type=Path, metavar="FILE", help="default: endpoints.yml, if there is one")
    add("--conversation-ids", metavar="ID,...", help="only these")
    for bound, default, side in (("minimum", 0, "since"), ("maximum", math.inf, "before")):
        meaning = f"only conversations whose last event is {side} this Unix time"
        add(f"--{bound}-timestamp", type=float, default=default, metavar="TIME", help=meaning)


def _export(arguments: argparse.Namespace) -> None:
    import asyncio

    import msgspec

    from assistant._atomic import write_atomically

    out: Path | None = arguments.out
    if out and out.is_file() and not arguments.force:
        raise AssistantError(f"{out}: this file exists. Choose another, or give --force.")
    kind = arguments.format or ("jsonl" if out and out.suffix == ".jsonl" else "stories")
    domain = _domain_for_redaction(arguments.domain) if arguments.redact else None
    conversations = asyncio.run(_read(arguments))
    if domain:
        conversations = _redacted(conversations, domain)
        _warn_of_steering(domain)
    if kind == "jsonl":
        records = ({"sender_id": sender, "events": events} for sender, events in conversations)
        text = "".join(f"{json.dumps(msgspec.to_builtins(record))}\n" for record in records)
    else:
        with_words = kind == "test-stories"
        text = _as_stories(conversations, out, arguments.domain, with_words=with_words)
    if out:
        write_atomically(out, text.encode(errors="replace"))
        logger.info("Conversations written to %s: %d.", out, len(conversations))
    else:
        sys.stdout.buffer.write(text.encode(errors="replace"))


async def _read(arguments: argparse.Namespace) -> _Conversations:
    from assistant._runtime.settings import read_endpoints
    from assistant._stores.opening import open_existing_store

    store = open_existing_store(read_endpoints(arguments.endpoints, Path()).store, Path())
    wanted = None if arguments.conversation_ids is None else arguments.conversation_ids.split(",")
    period = {"since": arguments.minimum_timestamp, "before": arguments.maximum_timestamp}
    async with aclosing(store):
        stored = await store.read_all(senders=wanted, **period)
    found = {summary.sender: events for summary, events in reversed(stored)}
    if missing := [sender for sender in wanted or () if sender not in found]:
        raise AssistantError(f"No such conversation in {store.title}: {', '.join(missing)}.")
    return [(sender, found[sender]) for sender in wanted or found]


def _domain_for_redaction(named: Path | None) -> "Domain":
    """The project's domain, or where only the model was deployed, that of the model."""
    from assistant._model.archive import newest_archive
    from assistant._model.layout import read_model
    from assistant._project.loading import load_project
    from assistant._project.problems import Problems
    from assistant._project.readers.files import DOMAIN_NAMES, first_existing

    if source := named or first_existing(Path(), *DOMAIN_NAMES):
        problems = Problems()
        domain = load_project(problems, domain=source).domain
        problems.report(logger.warning)
    elif source := newest_archive(Path("models")):
        domain = read_model(source)[0].domain
    else:
        raise AssistantError(
            "--redact needs the domain, which says what slots are sensitive, and there is neither "
            "a domain.yml nor a model here. Run it in the bot's folder, or give --domain."
        )
    if sensitive := [name for name, slot in domain.slots.items() if slot.sensitive]:
        logger.info("Sensitive slots in %s: %s.", source, ", ".join(sensitive))
    else:
        logger.warning(
            "%s: no slot has 'sensitive: true', so only numbers and e-mail addresses are masked.",
            source,
        )
    return domain


def _redacted(conversations: _Conversations, domain: "Domain") -> _Conversations:
    from assistant._analysis.redaction.conversations import redacted
    from assistant._conversation.events import SlotSet
    from assistant._project.model.domain import BUILT_IN_SLOTS

    masked = list(redacted(conversations, domain))
    filled = {e.name for _, events in masked for e in events if isinstance(e, SlotSet)}
    if unknown := sorted(filled - {*domain.slots, *BUILT_IN_SLOTS}):
        logger.warning(
            "The domain lacks these stored slots, so they were not taken to be sensitive: %s. "
            "If one is, declare it again with 'sensitive: true'.",
            ", ".join(map(repr, unknown)),
        )
    return masked


def _warn_of_steering(domain: "Domain") -> None:
    slots = domain.slots.values()
    if names := [
        s.name for s in slots if s.sensitive and s.influence_conversation and s.type in _STEERING
    ]:
        logger.warning(
            "The values of these sensitive slots steer the dialogue: %s. The bot's next action "
            "may give one away, and a story that lacks it may fail or contradict another.",
            ", ".join(names),
        )


def _as_stories(
    conversations: _Conversations, out: Path | None, named: Path | None = None, *, with_words: bool
) -> str:
    from assistant._analysis.transcripts import as_stories
    from assistant._conversation.history import sessions
    from assistant._project.problems import Problems
    from assistant._project.readers.data_files import is_markdown
    from assistant._project.writers.markdown_stories import stories_to_markdown
    from assistant._project.writers.yaml_files import data_to_yaml
    from assistant._training.preparation import ProjectPaths, prepare

    paths, problems = ProjectPaths.whole(Path(), None, named, [Path("data")]), Problems()
    known = prepare(replace(paths, nlu=()), Problems())
    domain = known.project.domain if paths.domain else None
    stories = [
        story
        for sender, events in conversations
        for story in as_stories(
            sender, sessions(events), with_words=with_words, domain=domain, dialogue=known.dialogue
        )
    ]
    if out and is_markdown(out):
        text = stories_to_markdown(stories, problems)
    else:
        text = data_to_yaml(problems, stories=stories)
    problems.report(logger.warning)
    return text
