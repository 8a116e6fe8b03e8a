"""The base class of channels. docs/channels.md has an example."""

import abc as _abc
import dataclasses as _dataclasses
import typing as _typing

__all__ = ["Channel", "Request", "Respond", "Response"]


@_dataclasses.dataclass(frozen=True, kw_only=True)
class Request:
    """An HTTP request as it arrived. The names of its headers are in lower case."""

    method: str
    headers: _typing.Mapping[str, str]
    query: _typing.Mapping[str, str]
    body: bytes


@_dataclasses.dataclass(frozen=True)
class Response:
    """An HTTP response. Bytes go as they are, a string as text, anything else as JSON."""

    body: _typing.Any = ""
    _: _dataclasses.KW_ONLY
    status: int = 200
    headers: _typing.Mapping[str, str] = _dataclasses.field(default_factory=dict)


class Respond(_typing.Protocol):
    async def __call__(
        self,
        text: str,
        sender: str,
        *,
        metadata: dict[str, _typing.Any] | None = None,
        message_id: str | None = None,
        deliver: bool = False,
    ) -> list[dict[str, _typing.Any]]:
        """Runs and stores a turn, and returns its replies: none, if `message_id` is a repeat.

        With `deliver`, they are queued for the channel's `send` instead, and none is returned.
        """


class Channel(_abc.ABC):
    """The base class of channels. Each is served at /webhooks/<name>/webhook."""

    name: str
    # Set it if `receive` checks who the sender is. No other channel can then enter their
    # conversation.
    verifies_sender: bool = False

    def __init__(self, settings: dict[str, _typing.Any]) -> None:
        self.settings = settings

    @_abc.abstractmethod
    async def receive(self, request: Request, respond: Respond) -> Response:
        """Answers a GET or a POST. This method must check who sent it."""

    async def send(  # noqa: B027
        self, sender: str, replies: list[dict[str, _typing.Any]], metadata: dict[str, _typing.Any]
    ) -> None:
        """Delivers replies that no request waits for, such as a reminder's. Optional."""
