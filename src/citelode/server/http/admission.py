"""Decide at once whether a request is worked on: the room on this replica, and its client's rate."""

import asyncio
import contextlib
import math
from collections import Counter
from collections.abc import Iterator

from starlette.types import ASGIApp, Receive, Scope, Send

from citelode.core.fairness import as_client
from citelode.server.http.authentication import client_name
from citelode.server.http.metrics import Metrics
from citelode.server.http.responses import ErrorReply
from citelode.settings import Settings
from citelode.store.base import Store, key_for

_REQUEST_SECONDS = 60  # a client that reads its reply slowly cannot keep its place for longer


class InFlight:
    """The requests that this replica is working on, by client.

    One client may use all the room, as a chat front end does for its many users. A running request cannot be taken
    back, so a client that is under its equal share still gets in past the limit, while the others drain to theirs.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._by_client: Counter[str] = Counter()

    @property
    def total(self) -> int:
        return self._by_client.total()

    def has_room_for(self, client: str) -> bool:
        if self.total < self._limit:
            return True
        if self.total >= 2 * self._limit:  # however many clients come, memory stays bounded
            return False
        clients = len(self._by_client.keys() | {client})
        return self._by_client[client] < self._limit // clients

    @contextlib.contextmanager
    def counting(self, client: str) -> Iterator[None]:
        self._by_client[client] += 1
        try:
            yield
        finally:
            self._by_client -= Counter([client])  # which drops a client at zero


class Admission:
    """ASGI middleware, for authenticated requests. Nothing queues: what cannot start now is told when to come back."""

    def __init__(self, app: ASGIApp, settings: Settings, store: Store, metrics: Metrics) -> None:
        self._app = app
        self._requests_a_minute = settings.client_rate_limit
        self._store = store
        self._metrics = metrics
        self._in_flight = InFlight(settings.max_in_flight)
        metrics.watch_in_flight(lambda: self._in_flight.total)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            # Clients open an event stream with GET, which the specification lets a server decline. Without sessions
            # nothing is ever sent on it, yet it would count as a request in flight and hold up a shutdown.
            await ErrorReply(405, "This server keeps no session. Use POST.", {"Allow": "POST"})(scope, receive, send)
            return
        client = client_name(scope)
        if not self._in_flight.has_room_for(client):
            self._metrics.refused("busy")
            await ErrorReply(503, "The server is busy. Try again.", {"Retry-After": "1"})(scope, receive, send)
            return
        # Marked with its client, the request's work also waits its fair turn for workers and ranking threads.
        with self._in_flight.counting(client), as_client(client), contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_REQUEST_SECONDS):
                rate_limited = await self._rate_limited(client)
                await (rate_limited or self._app)(scope, receive, send)

    async def _rate_limited(self, client: str) -> ErrorReply | None:
        limit = self._requests_a_minute
        if not limit:
            return None
        wait = await self._store.reserve(key_for("client", client), 60 / limit, burst=limit)
        if not wait:
            return None
        self._metrics.refused("rate")
        seconds = math.ceil(wait)
        message = f"More than {limit} requests a minute. Try again in {seconds} s."
        return ErrorReply(429, message, {"Retry-After": str(seconds)})
