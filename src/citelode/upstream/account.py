"""Send requests to an API within its rate limit, and keep what its replies tell of its quota."""

import asyncio
import datetime
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx2

from citelode.core.gunzip import gunzip
from citelode.net.network import Network
from citelode.store.base import Store
from citelode.upstream.limits import Quota, RateLimit, quota_in_headers
from citelode.upstream.messages import HttpReply, HttpRequest, parse_json

T = TypeVar("T")

# Requests are spaced a little wider than the limit, since the network does not delay them all alike.
_INTERVAL_MARGIN = 1.15
# For a quota that does not say when it renews.
_QUOTA_KEPT_SECONDS = 3600
_MAX_UNZIPPED_BYTES = 10_000_000


class Account:
    """One API as one caller reaches it: with one key, or from this address if there is none.

    Its turns, its quota and whatever else it is told to `remember` are in the store, under `key`. So all of a user's
    processes, or a team's replicas, keep to its limits together.
    """

    def __init__(
        self, key: str, network: Network, store: Store, quota_in: Callable[[HttpReply], Quota | None] = quota_in_headers
    ) -> None:
        self._key = key
        self._network = network
        self._store = store
        self._quota_in = quota_in

    async def take_turn(self, limit: RateLimit, max_wait: float) -> float:
        """Wait for a turn, and return the seconds that took. If they are over `max_wait`, no turn was taken."""
        interval = limit.interval * _INTERVAL_MARGIN
        wait = await self._store.reserve(f"{self._key}:queue", interval, burst=limit.burst, patience=max_wait)
        if 0 < wait <= max_wait:
            await asyncio.sleep(wait)
        return wait

    async def send(self, request: HttpRequest, timeout: float) -> HttpReply:
        """Send a request now. Raises `TransportError`."""
        reply = await exchange(self._network, request, timeout)
        quota = self._quota_in(reply)
        if quota:
            await self.remember("quota", quota, quota.renews_in or _QUOTA_KEPT_SECONDS)
        return reply

    async def quota(self) -> Quota | None:
        return await self.recall("quota", Quota)

    async def remember(self, name: str, values: tuple[object, ...], seconds: float) -> None:
        await self._store.set(f"{self._key}:{name}", json.dumps(values).encode(), seconds)

    async def recall(self, name: str, shape: Callable[..., T]) -> T | None:
        """`shape` of the values that were remembered. None also if they are damaged, or another version's."""
        stored = await self._store.get(f"{self._key}:{name}")
        try:
            return shape(*json.loads(stored)) if stored else None
        except (ValueError, TypeError):
            return None


async def exchange(network: Network, request: HttpRequest, timeout: float) -> HttpReply:
    """One request and its reply, with no limit kept. Raises `TransportError`."""
    query = urlencode(_wire_values(request.params))
    encoded = httpx2.Request(
        "POST" if request.json or request.form else "GET",
        f"{request.url}{'&' if '?' in request.url else '?'}{query}" if query else request.url,
        headers=request.headers,
        json=_wire_values(request.json) if request.json else None,
        data=request.form,
    )
    status, headers, body = await network.ask(encoded, timeout)
    # Stack Exchange compresses every reply, and some proxies drop the header that says so.
    body, _ = gunzip(body, _MAX_UNZIPPED_BYTES)
    return HttpReply(request, status, headers, body, parse_json(body))


def _wire_values(values: Mapping[str, object]) -> dict[str, Any]:
    """Without the empty ones, and with dates as text."""
    kept = {}
    for name, value in values.items():
        if isinstance(value, dict):
            value = _wire_values(value)
        elif isinstance(value, datetime.date):
            value = value.isoformat()
        if value not in (None, "", [], {}):
            kept[name] = value
    return kept
