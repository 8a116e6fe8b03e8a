"""What the built-in channels add to the public `Channel`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from assistant._conversation.replies import Reply, replies_json
from assistant._conversation.routing import Routing
from assistant._conversation.serialisation import Json
from assistant._plugins.options import Options
from assistant.channels import Channel

if TYPE_CHECKING:
    from assistant._channels.hub import Hub


class BuiltInChannel(Channel):
    """A channel with checked options, a message format of its own, and connections to close."""

    methods: tuple[str, ...] = ("POST",)  # of its webhook
    answers_while_stopping = False

    def __init__(self, options: Options, hub: "Hub") -> None:
        super().__init__(options.given)
        self.hub = hub

    def format(self, reply: Reply, sender: str) -> Iterable[Json]:
        """The platform's messages for one reply. `respond` returns them, and `send` gets them."""
        return replies_json([reply], sender)

    def recipient(self, sender: str, routing: Routing) -> str:
        """What `send` gets as its sender."""
        return sender

    async def disconnect(self) -> None:
        """Ends the clients' connections, as the server begins to stop."""

    async def close(self) -> None:
        """Releases what is left, after the last reply has been sent."""
