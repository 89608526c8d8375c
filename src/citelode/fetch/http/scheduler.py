"""Decide when a request may go to its host."""

import asyncio
import contextlib
import json
import math
import time
import weakref
from collections.abc import AsyncIterator
from typing import NamedTuple

import httpx2

from citelode.core.fairness import FairSlots
from citelode.errors import ReadError, RefusedError
from citelode.fetch.http import REQUESTS_FOR_EACH_HOST
from citelode.fetch.http.download import MAX_PAUSE_SECONDS, too_many_requests
from citelode.store.base import Store, key_for

# Bounds the open connections. One call alone cannot take the reserved ones.
_MAX_REQUESTS = 192
_RESERVED_REQUESTS = 64
_RESERVED_FOR_CLIENTS = 32

# A pause this short is waited out. A longer one is an error at once, so that the caller can turn elsewhere.
_WAIT_FOR_PAUSE_SECONDS = 3
_WAIT_FOR_TURN_SECONDS = 10  # a longer wait would leave too little of the call to read the page in
_SLOWED_INTERVAL_SECONDS = 1  # between the named requests to a host of which one address drew a 429
# Read the Docs asks for under four requests a second. The burst holds a site's maps and a first batch of its pages.
_PACE_SECONDS = 0.26
_PACE_BURST = 12


class Pace(NamedTuple):
    """How far apart a host's requests must be. The default is for pages that the caller names."""

    crawl_delay: float = 0.0
    is_limited: bool = False
    """They keep to the pace of a polite crawler, even if the site asks for none."""


class _Pause(NamedTuple):
    """What a host's 429 has asked for."""

    until: float
    lone_address: str
    """The key of the address that drew the 429, or "" once a second address has drawn one."""

    def seconds_left(self) -> float:
        return self.until - time.time()

    def spares(self, url: httpx2.URL) -> bool:
        """Whether the limit may be on another address alone. Sites often limit a costly one, such as their search."""
        return bool(self.lone_address) and self.lone_address != _address_key(url)


class HostScheduler:
    """Limits the requests at once to each host, and obeys its 429 and `Crawl-delay`.

    Pauses and turns are kept in the store, so they hold for every process and replica that shares it.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._all_hosts = FairSlots(
            _MAX_REQUESTS, reserved=_RESERVED_REQUESTS, reserved_for_clients=_RESERVED_FOR_CLIENTS
        )
        self._hosts: weakref.WeakValueDictionary[str, FairSlots] = weakref.WeakValueDictionary()

    @contextlib.asynccontextmanager
    async def turn(self, url: httpx2.URL, pace: Pace, *, named: bool) -> AsyncIterator[None]:
        """Wait until a request may be sent, and hold its place for the length of the body.

        `named` says that the caller chose the address, and not Citelode.
        """
        crawl_delay = pace.crawl_delay
        host = _host_of(url)
        if crawl_delay and (seconds := await self._wait_for_turn("crawl", host, min(crawl_delay, MAX_PAUSE_SECONDS))):
            cause = f"robots.txt allows one request every {crawl_delay:g} s"
            raise RefusedError(cause, advice=f"Try again in {math.ceil(seconds)} s", kind="robots")
        slots = self._hosts.setdefault(host, FairSlots(REQUESTS_FOR_EACH_HOST))
        async with slots.hold():
            # A turn is booked only with a place in hand, so that the queue stays fair and few bookings go unused.
            if pace.is_limited and (seconds := await self._wait_for_turn("pace", host, _PACE_SECONDS, _PACE_BURST)):
                raise ReadError(
                    "too many pages of its site are waiting",
                    advice=f"Try again in {math.ceil(seconds)} s",
                    kind="rate_limited",
                )
            # Only now, since a request ahead in the queue may have drawn a 429.
            await self._obey_pause(url, named=named)
            async with self._all_hosts.hold():
                yield

    async def pause(self, url: httpx2.URL, seconds: float) -> None:
        """Hold back the requests to a host for as long as its 429 asks."""
        host = _host_of(url)
        pause = _Pause(time.time() + seconds, _address_key(url))
        earlier = await self._pause_of(host)
        if earlier:
            is_same_address = earlier.lone_address == pause.lone_address
            pause = _Pause(max(earlier.until, pause.until), pause.lone_address if is_same_address else "")
        await self._store.set(key_for("429", host), json.dumps(pause).encode(), pause.seconds_left())
        # The refused request counts as the first of the slowed ones.
        await self._store.reserve(key_for("slowed", host), _SLOWED_INTERVAL_SECONDS)

    async def _pause_of(self, host: str) -> _Pause | None:
        record = await self._store.get(key_for("429", host))
        return _Pause(*json.loads(record)) if record else None

    async def _obey_pause(self, url: httpx2.URL, *, named: bool) -> None:
        host = _host_of(url)
        pause = await self._pause_of(host)
        if pause and named and pause.spares(url) and pause.seconds_left() > _WAIT_FOR_PAUSE_SECONDS:
            if seconds := await self._wait_for_turn("slowed", host, _SLOWED_INTERVAL_SECONDS):
                raise too_many_requests(seconds)
            pause = await self._pause_of(host)  # the request before this one may have drawn the second 429
            if pause and pause.spares(url):
                return
        if not pause:
            return
        seconds = pause.seconds_left()
        if seconds > _WAIT_FOR_PAUSE_SECONDS:
            raise too_many_requests(seconds)
        await asyncio.sleep(seconds)

    async def _wait_for_turn(self, limit: str, host: str, interval: float, burst: int = 1) -> float:
        """Wait for a turn under a rate limit and return 0. If it is too far off, return the seconds until it."""
        key = key_for(limit, host)
        seconds = await self._store.reserve(key, interval, burst=burst, patience=_WAIT_FOR_TURN_SECONDS)
        if seconds > _WAIT_FOR_TURN_SECONDS:
            return seconds
        await asyncio.sleep(seconds)
        return 0.0


def _host_of(url: httpx2.URL) -> str:
    """http and https on their usual ports are one host. Another port is another server."""
    return f"{url.host.rstrip('.')}:{url.port or ''}"


def _address_key(url: httpx2.URL) -> str:
    """Another query string asks the same thing of the server."""
    return key_for("path", url.path)
