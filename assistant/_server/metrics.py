"""The server's Prometheus metrics."""

from collections.abc import Iterator, Sequence

import prometheus_client as prometheus
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sanic import HTTPResponse, Request, raw
from sanic.response import BaseHTTPResponse

from assistant._conversation.events import ActionEvent, Event, is_sent_message
from assistant._http.peers import Peers
from assistant._project.model.domain import BUILT_IN_INTENTS, LISTEN, Domain
from assistant._runtime.engine import Engine

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0)
_OTHER = "other"  # for any name that a caller could have made up, so that labels stay few
_WEBSOCKET, _CLIENT_LEFT = 101, 499  # statuses; the second is nginx's
_PEER_SECONDS = 1


class ServerMetrics(Collector):
    """With workers, the counts are in shared files, so that they outlast a worker that dies."""

    def __init__(self, engine: Engine, peers: Peers) -> None:
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        registry = self._registry = prometheus.CollectorRegistry()
        registry.register(prometheus.PROCESS_COLLECTOR)
        if peers.folder:
            from prometheus_client.multiprocess import MultiProcessCollector

            self._registry = prometheus.CollectorRegistry()
            MultiProcessCollector(self._registry, str(peers.folder))  # type: ignore[no-untyped-call]

        def counter(name: str, meaning: str, *labels: str) -> prometheus.Counter:
            return prometheus.Counter(f"assistant_{name}", meaning, labels, registry=registry)

        self._requests = counter("http_requests", "HTTP requests answered.", "route", "status")
        self._messages = counter("messages", "Messages received.", "intent")
        self._actions = counter("actions", "Actions run.", "action", "outcome")
        swaps = counter("model_swaps", "Attempts to replace the model.", "outcome")
        self.accepted_swaps, self.refused_swaps = swaps.labels("ok"), swaps.labels("refused")
        self._turns = prometheus.Histogram(
            "assistant_turn_seconds",
            "From asking for a conversation's lock to having stored the turn.",
            buckets=_BUCKETS,
            registry=registry,
        )
        self._registry.register(self)
        peers.procedures["in_flight"] = self._count_in_flight
        self._in_flight = [0]  # in each worker, as of the latest scrape
        self._engine, self._peers = engine, peers
        self._domain: Domain | None = None
        self._intent_names: set[str] = set()
        self._action_names: set[str] = set()

    def count_request(self, request: Request, response: BaseHTTPResponse) -> None:
        status, has_left = int(response.status), request.conn_info and request.conn_info.lost
        if request.headers.get("upgrade", "").lower() == "websocket" and (
            has_left or status == 200
        ):
            status = _WEBSOCKET
        elif has_left:
            status = _CLIENT_LEFT
        if not self._peers.has_sent(request):
            self._requests.labels(request.uri_template or _OTHER, status).inc()

    def count_turn(self, events: Sequence[Event], seconds: float) -> None:
        if (domain := self._engine.model.domain) is not self._domain:
            self._domain = domain
            self._intent_names = {*domain.intents, *BUILT_IN_INTENTS}
            self._action_names = set(domain.action_names())
        self._turns.observe(seconds)
        for event in events:
            if is_sent_message(event):
                intent = event.intent if event.intent in self._intent_names else _OTHER
                self._messages.labels(intent).inc()
            elif isinstance(event, ActionEvent) and event.name != LISTEN:
                action = event.name if event.name in self._action_names else _OTHER
                self._actions.labels(action, "failed" if event.failed else "ok").inc()

    async def _count_in_flight(self, _: object) -> int:
        return self._engine.conversations.store.in_flight

    def collect(self) -> Iterator[GaugeMetricFamily]:
        meaning = "Turns that are running, or waiting for their conversation."
        yield GaugeMetricFamily("assistant_turns_in_flight", meaning, sum(self._in_flight))
        yield GaugeMetricFamily("assistant_workers", "Workers that answer.", len(self._in_flight))

    async def exposition(self) -> HTTPResponse:
        others = await self._peers.call("in_flight", None, _PEER_SECONDS)
        self._in_flight = [await self._count_in_flight(None), *others]
        kind = "text/plain; version=0.0.4; charset=utf-8"
        return raw(prometheus.generate_latest(self._registry), content_type=kind)
