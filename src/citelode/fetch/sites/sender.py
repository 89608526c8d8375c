"""Send one API's requests: within its quota and its pauses, and with its secret to no other host."""

import asyncio
import json
import math
import time
import zlib
from dataclasses import dataclass, field
from typing import TypeVar

import httpx2

from citelode.core.fairness import FairSlots
from citelode.errors import ReadError
from citelode.fetch.cache.freshness import cache_policy
from citelode.fetch.sites.account import Account
from citelode.fetch.sites.api import Get, Reply, Steps, contract_error
from citelode.net.failures import TransportError
from citelode.net.network import Network
from citelode.store.base import key_for
from citelode.store.storage import Storage

T = TypeVar("T")

_REQUEST_SECONDS = 10
_MAX_REQUESTS_AT_ONCE = 4  # as for any host
# Stack Exchange bans an address that sends more than 30 in a second. These allow 20 at most.
_REQUEST_INTERVAL = 0.1
_REQUEST_BURST = 10
_MAX_REDIRECTS = 3
_REDIRECT_STATUSES = (301, 302, 307, 308)
# Quotas are small, so a reply also serves a read of the same thread by another address, or with other options.
_REUSE_SECONDS = 60
# Search results may not take the end of a quota, so that an address that the caller names can still be read.
_RESERVED_SHARE = 1 / 6
_MAX_RESERVED_REQUESTS = 30
_GZIP_MAGIC = b"\x1f\x8b"
_MAX_UNZIPPED_BYTES = 10_000_000


@dataclass(slots=True, kw_only=True)
class ApiCall:
    """The requests of one read."""

    deadline: float
    max_wait: float = 0.0
    """The longest pause that is waited out. A longer one fails the request."""
    refresh: bool = False
    picked: bool = False
    reply_headers: list[httpx2.Headers] = field(default_factory=list)
    """Those of each reply that was used, so far."""


class ApiSender:
    def __init__(self, account: Account, network: Network, storage: Storage) -> None:
        self.account = account
        self._api = account.api
        self._network = network
        self._storage = storage
        self._slots = FairSlots(_MAX_REQUESTS_AT_ONCE)

    async def run(self, steps: Steps[T], call: ApiCall) -> T:
        """Send a reader's requests, one after another, and return what it makes of the replies."""
        try:
            request = next(steps)
            while True:
                try:
                    reply = await self._reply_to(request, call)
                except ReadError as error:
                    request = steps.throw(error)
                else:
                    call.reply_headers.append(reply.headers)
                    request = steps.send(reply)
        except StopIteration as finished:
            result: T = finished.value
            return result
        finally:
            steps.close()

    async def _reply_to(self, request: Get, call: ApiCall) -> Reply:
        key = key_for("api", self._api.name, request.path, dict(request.params))
        if not call.refresh or self._api.no_repeat_seconds:
            kept = await self._storage.private.get(key)
            if kept:
                headers, _, body = kept.partition(b"\n")
                return Reply.decode(200, json.loads(headers), body)

        for _ in range(_MAX_REDIRECTS + 1):
            reply, body = await self._send(request, call)
            if reply.status not in _REDIRECT_STATUSES or "location" not in reply.headers:
                break
            request = Get(reply.headers["location"], method=request.method)  # a repository or an issue has moved
        error = self._api.error_in(reply)
        if error and error.kind == "rate_limited":
            raise await self._limited(await self.account.quota.pause_left(request.method))
        if error:
            raise error

        ttl = self._reuse_seconds(reply)
        if ttl:
            await self._storage.private.set(key, json.dumps(dict(reply.headers)).encode() + b"\n" + body, ttl)
        return reply

    def _reuse_seconds(self, reply: Reply) -> float:
        if not self._storage.caching:
            return 0.0
        lifetime = cache_policy(reply.headers, shared=False).lifetime
        allowed = _REUSE_SECONDS if lifetime is None else min(lifetime, _REUSE_SECONDS)
        return max(allowed, self._api.no_repeat_seconds)

    async def _send(self, request: Get, call: ApiCall) -> tuple[Reply, bytes]:
        built = self._built(request)
        try:
            async with asyncio.timeout(call.deadline - time.monotonic()):
                await self._wait_for_quota(request.method, call)
                async with self._slots.hold():
                    await self._wait_for_rate_limit()
                    await self._wait_for_quota(request.method, call)  # another reply may have come meanwhile
                    response = await self._network.ask(built, _REQUEST_SECONDS)
                    body = _unzipped(response.body)
                    reply = Reply.decode(response.status, response.headers, body)
                    await self.account.quota.record(self._api.limits_in(reply), request.method)
        except TimeoutError:
            raise ReadError("the API did not answer in the time that was left", kind="timeout") from None
        except TransportError as error:
            raise ReadError(f"the API failed: {error.cause}", advice=error.advice, kind=error.kind) from None
        return reply, body

    def _built(self, request: Get) -> httpx2.Request:
        url = httpx2.URL(self.account.origin + self._path_from_root(request.path)).copy_merge_params(request.params)
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip", **self._api.headers}
        if self.account.secret and self._api.secret_parameter:
            url = url.copy_set_param(self._api.secret_parameter, self.account.secret)
        elif self.account.secret:
            headers["Authorization"] = f"Bearer {self.account.secret}"
        return httpx2.Request("GET", url, headers=headers)

    def _path_from_root(self, address: str) -> str:
        """Every request goes to the configured origin, whatever address a reply gives."""
        for origin in ("", self.account.origin, self._api.origin):
            if address.startswith(f"{origin}/") and address.isprintable():
                return address.removeprefix(origin)
        raise contract_error("it points to another host")

    async def _wait_for_quota(self, method: str, call: ApiCall) -> None:
        balance = await self.account.quota.balance()
        wait = max(balance.wait_seconds, await self.account.quota.pause_left(method))
        if wait > min(call.max_wait, call.deadline - time.monotonic()):
            raise await self._limited(wait)
        starts_a_read = not call.reply_headers
        if call.picked and starts_a_read and balance.remaining is not None and balance.limit:
            reserved = min(balance.limit * _RESERVED_SHARE, _MAX_RESERVED_REQUESTS)
            if balance.remaining <= reserved:
                cause = f"the API's last {balance.remaining} requests are kept for addresses that you name"
                raise ReadError(cause, advice="read_page gets the whole thread", kind="rate_limited")
        if wait:
            await asyncio.sleep(wait)

    async def _wait_for_rate_limit(self) -> None:
        key = key_for("rate", self.account.origin, self._api.name)
        wait = await self._storage.shared.reserve(key, _REQUEST_INTERVAL, burst=_REQUEST_BURST, patience=math.inf)
        if wait:
            await asyncio.sleep(wait)

    async def _limited(self, wait: float) -> ReadError:
        balance = await self.account.quota.balance()
        if balance.remaining != 0:
            cause = f"the API takes no requests for {_in_words(wait)}"
        elif balance.resets_in is None:
            cause = "the API's quota is spent"
        else:
            cause = f"the API's quota is spent for {_in_words(wait)}"
        variable = self.account.secret_variable
        advice = f"Set {variable} for a larger quota" if variable and not self.account.secret else "Try again later"
        return ReadError(cause, advice=advice, kind="rate_limited")


def _unzipped(body: bytes) -> bytes:
    """Stack Exchange compresses every reply, and some proxies drop the header that says so."""
    if not body.startswith(_GZIP_MAGIC):
        return body
    try:
        return zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(body, _MAX_UNZIPPED_BYTES)
    except zlib.error:
        return body


def _in_words(seconds: float) -> str:
    if seconds <= 90:
        return f"{math.ceil(seconds)} s"
    if seconds <= 90 * 60:
        return f"{math.ceil(seconds / 60)} min"
    return f"{math.ceil(seconds / 3600)} h"
