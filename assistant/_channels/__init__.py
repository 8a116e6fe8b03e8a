"""The ways in which users reach the bot. A channel's code is imported only if it is configured."""

import importlib
from collections.abc import Sequence
from typing import Any

from sanic import Sanic

from assistant._channels import rest
from assistant._channels.hub import BUILT_IN, Hub
from assistant._channels.settings import Settings
from assistant._project.model.config import Component
from assistant._project.problems import Problems, suggest
from assistant._runtime.engine import Engine

_ONLY_IN_RASA = (
    "botframework",
    "facebook",
    "hangouts",
    "mattermost",
    "rocketchat",
    "twilio",
    "twilio_voice",
    "webexteams",
)


def add_channels(
    app: "Sanic[Any, Any]",
    engine: Engine,
    channels: Sequence[Component],
    problems: Problems,
    cors: Sequence[str] = (),
) -> None:
    hub = Hub(app, engine, cors)
    rest.add(hub)
    for channel in channels:
        name = channel.name
        if name in BUILT_IN:
            importlib.import_module(f"{__name__}.{name}").add(hub, Settings(channel, problems))
        elif name == "rest":
            Settings(channel, problems).check_keys()
        elif "." not in name:
            problems.warn(channel.place, _why_not_served(name))
    if own := [channel for channel in channels if "." in channel.name]:
        from assistant._channels.custom import add_own_channels

        add_own_channels(hub, own, problems)


def _why_not_served(name: str) -> str:
    if name == "rasa":
        return "'rasa' connects to Rasa X, and is ignored. You can remove it."
    if name in _ONLY_IN_RASA:
        return (
            f"channel '{name}' is not supported, so it is not served. "
            "docs/channels.md shows how to write your own."
        )
    known = ("rest", *BUILT_IN)
    advice = suggest(name, known, f"Use one of: {', '.join(known)}, or a class path.")
    return f"unknown channel '{name}' is not served. {advice}"
