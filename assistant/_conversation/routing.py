"""Which channel owns a conversation, and where its replies go."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, field

from assistant._conversation.events import Event, UserUttered

# A message from one of these shows the owner, even if it was imported or Rasa stored it.
_VERIFYING_CHANNELS = ("slack", "telegram")


class ReplyAddress(Struct, frozen=True):
    """The channel of the user's last message, and the metadata by which it finds the user."""

    channel: str | None = field(default=None, name="channel")
    metadata: dict[str, Any] = field(default_factory=dict, name="metadata")


class Routing(Struct, frozen=True):
    """A conversation's owner and reply address. They outlast sessions and rewinds."""

    # The channel that verified who the user is. No other may speak in the conversation.
    owner: str | None = field(default=None, name="owner")
    reply_address: ReplyAddress = field(default_factory=ReplyAddress, name="reply_address")
    # For an owner whose users choose their conversations' ids: a digest of who the user is.
    user: str | None = field(default=None, name="user")
    # A channel that takes the client's word has spoken here. Earlier releases did not record it.
    is_unverified: bool = field(default=False, name="unverified")

    def after(self, events: Iterable[Event]) -> "Routing":
        """The routing once `events` are added: each message from a channel moves the address."""
        owner, address = self.owner, self.reply_address
        for event in events:
            if isinstance(event, UserUttered) and (channel := event.input_channel):
                owner = owner or (channel if channel in _VERIFYING_CHANNELS else None)
                address = address if event.is_external else ReplyAddress(channel, event.metadata)
        return Routing(owner, address, self.user, self.is_unverified)
