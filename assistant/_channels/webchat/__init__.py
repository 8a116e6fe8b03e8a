"""The web chat: a page, a widget for other sites, and the private routes that both call."""

from assistant._channels.webchat.channel import WebChatChannel

__all__ = ["WebChatChannel"]
