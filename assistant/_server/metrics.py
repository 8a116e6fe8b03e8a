"""Prometheus metrics. Counting is plain arithmetic; the library is imported at the first scrape."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from sanic import HTTPResponse, Request, raw
from sanic.response import BaseHTTPResponse

from assistant._conversation.events import ActionExecuted, ActionRejected, Event, UserUttered
from assistant._project.model.domain import BUILT_IN_INTENTS, LISTEN, Domain
from assistant._runtime.engine import Engine

if TYPE_CHECKING:
    from prometheus_client import Metric

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0)
_OTHER = "other"  # for any name that a caller could have made up, so that labels stay few

Counts = Counter[tuple[str, ...]]


class Metrics:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._requests = Counts()
        self._messages = Counts()
        self._actions = Counts()
        self._swaps = Counts({("ok",): 0, ("refused",): 0})
        self._turns = [0] * (len(_BUCKETS) + 1)
        self._turn_seconds = 0.0
        self._domain: Domain | None = None
        self._intent_names: set[str] = set()
        self._action_names: set[str] = set()

    def count_request(self, request: Request, response: BaseHTTPResponse) -> None:
        self._requests[request.uri_template or _OTHER, str(int(response.status))] += 1

    def count_swap(self, *, accepted: bool) -> None:
        self._swaps["ok" if accepted else "refused",] += 1

    def count_turn(self, events: Sequence[Event], seconds: float) -> None:
        if (domain := self._engine.model.domain) is not self._domain:
            self._domain = domain
            self._intent_names = {*domain.intents, *BUILT_IN_INTENTS}
            self._action_names = set(domain.action_names())
        self._turns[bisect_left(_BUCKETS, seconds)] += 1
        self._turn_seconds += seconds
        for event in events:
            if isinstance(event, UserUttered):
                intent = event.intent or _OTHER
                self._messages[intent if intent in self._intent_names else _OTHER,] += 1
            elif isinstance(event, ActionExecuted | ActionRejected) and event.name != LISTEN:
                action = event.name if event.name in self._action_names else _OTHER
                self._actions[action, "failed" if event.metadata.get("failed") else "ok"] += 1

    def exposition(self) -> HTTPResponse:
        from prometheus_client import PROCESS_COLLECTOR, CollectorRegistry, generate_latest

        registry = CollectorRegistry()
        registry.register(self)
        registry.register(PROCESS_COLLECTOR)
        kind = "text/plain; version=0.0.4; charset=utf-8"
        return raw(generate_latest(registry), content_type=kind)

    def collect(self) -> "Iterator[Metric]":
        from prometheus_client import core

        for name, meaning, labels, counts in (
            ("http_requests", "HTTP requests answered.", ["route", "status"], self._requests),
            ("messages", "Messages heard.", ["intent"], self._messages),
            ("actions", "Actions run.", ["action", "outcome"], self._actions),
            ("model_swaps", "Attempts to replace the model.", ["outcome"], self._swaps),
        ):
            family = core.CounterMetricFamily(f"assistant_{name}", meaning, labels=labels)
            for values, count in counts.items():
                family.add_metric(values, count)
            yield family
        yield core.HistogramMetricFamily(
            "assistant_turn_seconds",
            "From asking for a conversation's lock to having stored the turn.",
            buckets=list(zip([*map(str, _BUCKETS), "+Inf"], accumulate(self._turns), strict=True)),
            sum_value=self._turn_seconds,
        )
        yield core.GaugeMetricFamily(
            "assistant_turns_in_flight",
            "Turns that are running, or waiting for their conversation.",
            value=self._engine.conversations.in_flight,
        )
