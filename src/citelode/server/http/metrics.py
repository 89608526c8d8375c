"""Prometheus metrics. Every label comes from a closed set."""

import functools
from collections.abc import Callable
from typing import Literal

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.process_collector import ProcessCollector
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from citelode.core.meter import Meter, Stage

_BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 45)


class Metrics(Meter):
    """The meter behind `/metrics`, with one replica's figures."""

    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        counter = functools.partial(Counter, namespace="citelode", registry=registry)
        histogram = functools.partial(Histogram, namespace="citelode", registry=registry, buckets=_BUCKET_SECONDS)

        self._calls = counter("calls", "Tool calls.", ["tool", "outcome"])
        self._refusals = counter("refusals", "Requests refused before any work.", ["reason"])
        self._provider_errors = counter("provider_errors", "Failed requests to providers.", ["provider", "kind"])
        self._lookups = counter("cache_lookups", "Looks into a cache.", ["cache", "result"])
        self._call_seconds = histogram("call_seconds", "Time of a tool call.", ["tool"])
        self._stage_seconds = histogram("stage_seconds", "Time of one run of a stage.", ["stage"])

    def call_ended(self, tool: str, outcome: str, seconds: float) -> None:
        self._calls.labels(tool, outcome).inc()
        self._call_seconds.labels(tool).observe(seconds)

    def refused(self, reason: Literal["host", "origin", "token", "issuer", "busy", "rate"]) -> None:
        self._refusals.labels(reason).inc()

    def watch_in_flight(self, count: Callable[[], int]) -> None:
        Gauge("citelode_in_flight", "Requests being worked on.", registry=self._registry).set_function(count)

    def stage_took(self, stage: Stage, seconds: float) -> None:
        self._stage_seconds.labels(stage).observe(seconds)

    def cache_asked(self, cache: Literal["search", "page"], *, hit: bool) -> None:
        self._lookups.labels(cache, "hit" if hit else "miss").inc()

    def provider_failed(self, provider: str, kind: str) -> None:
        self._provider_errors.labels(provider, kind).inc()

    async def expose(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The ASGI application of `/metrics`."""
        await Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)(scope, receive, send)
