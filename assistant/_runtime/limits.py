"""The limits on what one message may hold. docs/operations.md lists them."""

from collections.abc import Sized

from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._json import MAX_NESTING, decode_json, encode_json, is_too_deep

MAX_MESSAGE_LENGTH = 10_000
MAX_METADATA_BYTES = 2**16
MAX_ENTITIES = 500

_TOO_DEEP = f"The metadata must be at most {MAX_NESTING} levels deep."


def check_message(text: str) -> None:
    if len(text) > MAX_MESSAGE_LENGTH:
        raise AssistantError(
            f"The message has {len(text):,} characters. Send at most {MAX_MESSAGE_LENGTH:,}."
        )


def check_entities(entities: Sized) -> None:
    if len(entities) > MAX_ENTITIES:
        raise AssistantError(
            f"The message has {len(entities):,} entities. Send at most {MAX_ENTITIES}."
        )


def checked_metadata(metadata: object) -> Json:
    """A message's metadata, as it will read once it is stored."""
    try:
        written = encode_json(metadata)
    except RecursionError:
        raise AssistantError(_TOO_DEEP) from None
    except (TypeError, ValueError, OverflowError):
        written = b""
    if not written.startswith(b"{"):
        raise AssistantError("The metadata must be a JSON object.")
    if len(written) > MAX_METADATA_BYTES:
        raise AssistantError(
            f"The metadata has {len(written):,} bytes. Send at most {MAX_METADATA_BYTES:,}, and "
            "a link in place of a file."
        )
    if is_too_deep(written):
        raise AssistantError(_TOO_DEEP)
    return dict(decode_json(written))
