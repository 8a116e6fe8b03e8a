"""One channel's entry in credentials.yml. No message quotes a value: any may be a secret."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from assistant._project.model.config import Component
from assistant._project.problems import Problems, suggest


class Settings:
    def __init__(self, channel: Component, problems: Problems) -> None:
        self._channel = channel
        self._problems = problems
        self._read: list[str] = []

    def error(self, message: str) -> None:
        self._problems.error(self._channel.place, f"channel '{self._channel.name}': {message}")

    def text(self, key: str, default: str = "", *, needed: str = "") -> str:
        """`needed` makes the key a required one, and says what to write there."""
        value = self._get(key)
        if isinstance(value, list | dict | bool):
            self.error(f"'{key}' must be text. Put it in quotes.")
            return default
        written = "" if value is None else str(value).strip()
        if needed and not written:
            self.error(f"'{key}' is missing. Set it to {needed}.")
        return written or default

    def url(self, key: str, default: str = "", *, needed: str = "") -> str:
        url = self.text(key, default, needed=needed)
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if url and not valid:
            self.error(f"'{key}' is not a web address. Write it like https://example.com/path.")
        return url

    def flag(self, key: str) -> bool:
        word = str(self._get(key)).lower()
        if word not in ("true", "yes", "on", "false", "no", "off", "none"):
            self.error(f"'{key}' must be true or false.")
        return word in ("true", "yes", "on")

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        chosen = self.text(key, choices[0])
        if chosen not in choices:
            self.error(f"'{key}' must be one of: {', '.join(choices)}.")
        return chosen

    def pairs(self, key: str) -> dict[str, str]:
        value = self._get(key) or {}
        if not isinstance(value, dict):
            self.error(f"'{key}' must be 'key: value' lines.")
            return {}
        return {name: str(item) for name, item in value.items()}

    def check_keys(self, *needless: str) -> None:
        """Warns of each key that has not been read, other than Rasa's `needless` ones."""
        for key in self._channel.options:
            if key not in (*self._read, *needless):
                advice = suggest(key, self._read, "docs/channels.md lists the keys.")
                name = key.partition(":")[0]  # with no space after the colon, the value follows
                self._problems.warn(
                    self._channel.place,
                    f"channel '{self._channel.name}': unknown key '{name}' is ignored. {advice}",
                )

    def _get(self, key: str) -> object:
        self._read.append(key)
        return self._channel.options.get(key)
