"""The settings of config.yml, endpoints.yml and credentials.yml."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from assistant._project.problems import Place, Placed


@dataclass(frozen=True)
class Component(Placed):
    """A pipeline component or a policy, under the name that the author used."""

    name: str
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Config(Placed):
    language: str = "en"
    pipeline: tuple[Component, ...] = ()  # templates are expanded; empty means the default
    policies: tuple[Component, ...] = ()  # empty means the default
    random_seed: int = 0  # a component's own `random_seed` takes precedence
    memoization_history: int | None = None  # for a memoization policy with no `max_history`
    encoder: str | None = None  # a model on the Hugging Face Hub, or a folder
    repair: bool = False
    language_place: Place | None = field(default=None, compare=False)  # None if it is left out


def language_code(locale: str) -> str:
    """The language of a name such as `pt_BR`."""
    return locale.lower().replace("_", "-").partition("-")[0].replace("english", "en")


@dataclass(frozen=True)
class HttpEndpoint(Placed):
    url: str
    params: dict[str, str] = field(default_factory=dict)  # holds the token too, under its name
    headers: dict[str, str] = field(default_factory=dict)
    basic_auth: tuple[str, str] | None = None
    cafile: str | None = None


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


@dataclass(frozen=True)
class StoreSettings(Placed):
    kind: str | None = None  # the name of its module in `_stores`; None for the default
    url: str | None = field(default=None, repr=False)  # a whole URL, in place of the next five
    host: str | None = None
    port: int | None = None
    db: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    options: dict[str, Any] = field(default_factory=dict)  # the keys that only this kind has
    keep_seconds: float | None = None


@dataclass(frozen=True)
class HandoffSettings:
    notify: HttpEndpoint | None = None
    timeout: float = 300  # seconds for an agent to claim a conversation
    idle_timeout: float = 1800  # seconds for which that agent may be silent


@dataclass(frozen=True)
class Endpoints:
    action_server: HttpEndpoint | None = None
    actions_module: str | None = None
    selective_domain: bool = False
    nlg: HttpEndpoint | None = None
    store: StoreSettings = field(default_factory=StoreSettings)
    handoff: HandoffSettings = field(default_factory=HandoffSettings)
