"""What config.yml, endpoints.yml and credentials.yml say."""

from dataclasses import dataclass, field
from typing import Any

from assistant._project.problems import Placed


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


@dataclass(frozen=True)
class HttpEndpoint(Placed):
    url: str
    params: dict[str, str] = field(default_factory=dict)  # holds the token too, under its name
    headers: dict[str, str] = field(default_factory=dict)
    basic_auth: tuple[str, str] | None = None
    cafile: str | None = None


@dataclass(frozen=True)
class Endpoints:
    action_server: HttpEndpoint | None = None
    actions_module: str | None = None
    selective_domain: bool = False
    nlg: HttpEndpoint | None = None


@dataclass(frozen=True)
class Credentials:
    channels: tuple[Component, ...] = ()
