"""Which channel owns a conversation, and where its replies go."""

from typing import Any

from msgspec import Struct, field

from assistant._conversation.events import UserUttered


class ReplyAddress(Struct, frozen=True):
    """The channel of the user's last message, and the metadata by which it finds the user."""

    channel: str | None = field(default=None, name="channel")
    metadata: dict[str, Any] = field(default_factory=dict, name="metadata")


class Routing(Struct, frozen=True):
    """Lasts over all of a conversation's sessions, and is not undone with a message."""

    # The channel that verified who the user is. No other may speak in the conversation.
    owner: str | None = field(default=None, name="owner")
    reply_address: ReplyAddress = field(default_factory=ReplyAddress, name="reply_address")

    def after(self, message: UserUttered) -> "Routing":
        """Moves the reply address to `message`, if the user sent that through a channel."""
        if not message.input_channel or message.is_external:
            return self
        return Routing(self.owner, ReplyAddress(message.input_channel, message.metadata))
