"""The failure of an action that trying again will not mend."""

from assistant._errors import AssistantError


class MissingCodeError(AssistantError):
    """The domain lists a custom action, but neither this process nor the action server has it."""
