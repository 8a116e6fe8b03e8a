"""The ways in which users reach the bot."""

from collections.abc import Sequence
from typing import Any

from sanic import Sanic

from assistant._project.config import Component
from assistant._project.problems import Problems
from assistant._runtime.engine import Engine
from assistant._server.channels.rest import add_rest_channel


def add_channels(
    app: "Sanic[Any, Any]", engine: Engine, channels: Sequence[Component], problems: Problems
) -> None:
    add_rest_channel(app, engine)
    for channel in channels:
        if channel.name != "rest":
            message = f"channel '{channel.name}' is not supported, so it is not served. Use 'rest'."
            problems.warn(channel.place, message)
