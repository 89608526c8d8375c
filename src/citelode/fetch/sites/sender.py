"""Send a site's API a reader's requests: within its quota and its pauses, and with its secret to no other host."""

import asyncio
import json
import math
import re
import time
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import httpx2

from citelode.core.fairness import FairSlots
from citelode.errors import ReadError
from citelode.fetch.cache.freshness import cache_policy
from citelode.fetch.sites import hackernews
from citelode.fetch.sites.api import SiteApi, Steps, contract_error
from citelode.fetch.sites.github import api as github
from citelode.fetch.sites.stackexchange import api as stackexchange
from citelode.net.failures import TransportError
from citelode.net.headers import retry_after
from citelode.net.network import Network
from citelode.settings import Settings
from citelode.store.base import key_for
from citelode.store.storage import Storage
from citelode.upstream.account import Account
from citelode.upstream.limits import Quota, RateLimit, duration_in_words
from citelode.upstream.messages import HttpReply, HttpRequest, parse_json

T = TypeVar("T")

APIS = (github.API, stackexchange.API, hackernews.API)

_REQUEST_SECONDS = 10
_MAX_REQUESTS_AT_ONCE = 4  # as for any host
# Stack Exchange bans an address that sends more than 30 in a second. This allows 20 at most.
_RATE_LIMIT = RateLimit(0.1, burst=10)
_MAX_REDIRECTS = 3
_REDIRECT_STATUSES = (301, 302, 307, 308)
# Quotas are small, so a reply also serves a read of the same thread by another address, or with other options.
_REUSE_SECONDS = 60
# Search results may not take the end of a quota, so that an address that the caller names can still be read.
_RESERVED_SHARE = 1 / 6
_MAX_RESERVED_REQUESTS = 30
_DEFAULT_PAUSE_SECONDS = 60  # GitHub's advice for a refusal that names no time
# Stack Exchange tells when its quota renews only by refusing a request. So when it is spent, one is sent this often.
_SPENT_RECHECK_SECONDS = 600
_MAX_PAUSE_SECONDS = 86_400  # no site's quota has a longer window
# A method is a sort of request, and its name is the path without the ids.
_IDS = re.compile("[0-9;]+")
_EVERY_METHOD = ""


@dataclass(slots=True, kw_only=True)
class ApiCall:
    """The requests of one read."""

    deadline: float
    max_wait: float = 0.0
    """The longest pause that is waited out. A longer one fails the request."""
    refresh: bool = False
    picked: bool = False
    replies: list[HttpReply] = field(default_factory=list)
    """Those that were used, so far."""


class SiteApiStatus(NamedTuple):
    """How an API stands, as its last reply to any of the user's processes told."""

    name: str
    label: str
    authenticated: bool
    unset_variable: str
    """The setting for its token or key, if it takes one and has none."""
    quota: Quota | None
    wait_seconds: float
    """Until it takes requests again. 0 means ready."""


class ApiSender:
    """The only way to one site's API."""

    def __init__(self, api: SiteApi, settings: Settings, network: Network, storage: Storage) -> None:
        self.api = api
        self.secret = settings.secret(api.secret_setting)
        lacks_secret = api.secret_setting and not self.secret
        self._unset_variable = Settings.variables(api.secret_setting)[0] if lacks_secret else ""
        self._origin = getattr(settings, f"{api.name}_url") or api.origin
        key = key_for("api", api.name, self._origin, self.secret)
        self._account = Account(key, network, storage.shared, api.quota_in)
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
                    call.replies.append(reply)
                    request = steps.send(reply)
        except StopIteration as finished:
            result: T = finished.value
            return result

    async def probe(self) -> None:
        """Make one request. Raises `ReadError`, of the kind `contract` if the reply has changed its shape."""
        await self.run(self.api.probe(), ApiCall(deadline=time.monotonic() + _REQUEST_SECONDS, refresh=True))

    async def status(self) -> SiteApiStatus:
        quota = await self._account.quota()
        wait = await self._pause_left(_EVERY_METHOD)
        return SiteApiStatus(self.api.name, self.api.label, bool(self.secret), self._unset_variable, quota, wait)

    async def _reply_to(self, request: HttpRequest, call: ApiCall) -> HttpReply:
        key = key_for("api", self.api.name, request.url, request.params)
        if not call.refresh or self.api.no_repeat_seconds:
            kept = await self._storage.private.get(key)
            if kept:
                headers, _, body = kept.partition(b"\n")
                return HttpReply(request, 200, httpx2.Headers(json.loads(headers)), body, parse_json(body))

        for _ in range(_MAX_REDIRECTS + 1):
            reply = await self._send(request, call)
            if reply.status not in _REDIRECT_STATUSES or "location" not in reply.headers:
                break
            request = HttpRequest(reply.headers["location"])  # a repository or an issue has moved
        if self.api.is_throttled(reply):
            raise await self._limited(await self._pause_left(_EVERY_METHOD))
        error = self.api.error_in(reply)
        if error:
            raise error

        lifetime = cache_policy(reply.headers, shared=False).lifetime
        seconds = max(_REUSE_SECONDS if lifetime is None else min(lifetime, _REUSE_SECONDS), self.api.no_repeat_seconds)
        if seconds and self._storage.caching:
            await self._storage.private.set(key, json.dumps(dict(reply.headers)).encode() + b"\n" + reply.body, seconds)
        return reply

    async def _send(self, request: HttpRequest, call: ApiCall) -> HttpReply:
        addressed = self._addressed(request)
        method = _IDS.sub("", request.url)
        try:
            async with asyncio.timeout(call.deadline - time.monotonic()), self._slots.hold():
                await self._account.take_turn(_RATE_LIMIT, math.inf)
                await self._wait_for_quota(method, call)
                reply = await self._account.send(addressed, _REQUEST_SECONDS)
                await self._note_pauses(reply, method)
        except TimeoutError:
            raise ReadError("the API did not answer in the time that was left", kind="timeout") from None
        except TransportError as error:
            raise ReadError(f"the API failed: {error.cause}", advice=error.advice, kind=error.kind) from None
        return reply

    def _addressed(self, request: HttpRequest) -> HttpRequest:
        """Every request goes to the configured origin, whatever address a reply gave."""
        path = request.url.removeprefix(self._origin).removeprefix(self.api.origin)
        if not (path.startswith("/") and path.isprintable()):
            raise contract_error("it points to another host")
        params = dict(request.params)
        headers = {"Accept": "application/json", **self.api.headers}
        if self.api.secret_parameter:
            params[self.api.secret_parameter] = self.secret
        elif self.secret:
            headers["Authorization"] = f"Bearer {self.secret}"
        return HttpRequest(self._origin + path, params, headers)

    async def _wait_for_quota(self, method: str, call: ApiCall) -> None:
        wait = max(await self._pause_left(_EVERY_METHOD), await self._pause_left(method))
        if wait > min(call.max_wait, call.deadline - time.monotonic()):
            raise await self._limited(wait)
        quota = await self._account.quota()
        starts_a_picked_read = call.picked and not call.replies
        if starts_a_picked_read and quota and quota.limit:
            reserved = min(quota.limit * _RESERVED_SHARE, _MAX_RESERVED_REQUESTS)
            if quota.remaining <= reserved:
                cause = f"the API's last {quota.remaining} requests are kept for addresses that you name"
                raise ReadError(cause, advice="read_page gets the whole thread", kind="rate_limited")
        await asyncio.sleep(wait)

    async def _note_pauses(self, reply: HttpReply, method: str) -> None:
        quota = self.api.quota_in(reply)
        wait = self.api.wait_in(reply)
        spent = quota if quota and not quota.remaining else None
        if self.api.is_throttled(reply):
            wait = wait or retry_after(reply.headers) or (spent and spent.renews_in) or _DEFAULT_PAUSE_SECONDS
            await self._pause(_EVERY_METHOD, wait)
        elif spent:
            await self._pause(_EVERY_METHOD, spent.renews_in or _SPENT_RECHECK_SECONDS)
        elif wait:
            await self._pause(method, wait)

    async def _pause(self, method: str, seconds: float) -> None:
        seconds = min(max(seconds, await self._pause_left(method)), _MAX_PAUSE_SECONDS)
        await self._account.remember(f"pause:{method}", (time.time() + seconds,), seconds)

    async def _pause_left(self, method: str) -> float:
        until = await self._account.recall(f"pause:{method}", float) or 0
        return max(until - time.time(), 0.0)

    async def _limited(self, wait: float) -> ReadError:
        quota = await self._account.quota()
        if not quota or quota.remaining:
            cause = f"the API takes no requests for {duration_in_words(wait)}"
        elif quota.renews_at:
            cause = f"the API's quota is spent for {duration_in_words(wait)}"
        else:
            cause = "the API's quota is spent"
        advice = f"Set {self._unset_variable} for a larger quota" if self._unset_variable else "Try again later"
        return ReadError(cause, advice=advice, kind="rate_limited")


def api_senders(settings: Settings, network: Network, storage: Storage) -> list[ApiSender]:
    """One for each API that is switched on."""
    return [ApiSender(api, settings, network, storage) for api in APIS if api.name in settings.site_apis]
