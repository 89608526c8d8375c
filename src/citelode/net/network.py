"""The network: one transport for the providers that the user configured, and a guarded one for pages."""

import asyncio
import functools
from typing import NamedTuple

import httpx2

from citelode.net.failures import BYPASS_ADVICE, TransportError, proxy_name
from citelode.net.pinning import Resolver, addresses_of, system_resolver
from citelode.net.policy import AddressPolicy, looks_private
from citelode.net.proxies import Proxies
from citelode.net.tls import ssl_context
from citelode.net.transport import Transport, read_body
from citelode.settings import Settings

_MAX_REPLY_BYTES = 10_000_000  # far more than a page of results or of a thread
# Short, so that a dead network is told within seconds, however many providers there are.
_PROVIDER_CONNECT_SECONDS = 3
_LOOK_UP_SECONDS = 3  # a search waits for this look-up
# What a forward proxy answers by itself when it will not or cannot reach a host.
_PROXY_STATUSES = (403, 407, 502, 503, 504)


class WholeReply(NamedTuple):
    """A reply that has been read to its end, and decompressed."""

    status: int
    headers: httpx2.Headers
    body: bytes


class Network:
    """All of a client's connections: `providers`, which the user chose, and `pages`, under the address policy."""

    def __init__(self, settings: Settings, resolver: Resolver | None = None) -> None:
        self._user_agent = settings.search_user_agent or settings.user_agent
        self._resolver = resolver = resolver or system_resolver
        self._policy = AddressPolicy(settings.allow_private)
        self.trust = functools.cache(lambda: ssl_context(settings))
        transport = functools.partial(Transport, resolver=resolver, trust=self.trust)
        proxies = Proxies(settings)
        self.pages = transport(policy=self._policy, proxies=proxies)
        self.public_pages = transport(policy=AddressPolicy(()), proxies=proxies)
        """It reaches public addresses alone, whatever the user has allowed."""
        proxies = Proxies(settings, for_providers=True)
        self.providers = transport(policy=None, proxies=proxies, connect_seconds=_PROVIDER_CONNECT_SECONDS)

    async def ask(self, request: httpx2.Request, timeout: float) -> WholeReply:
        """Send a request to a provider and return its whole reply, whatever the status, or raise `TransportError`.

        Redirects are not followed. Credentials go in a header: those in the address are not sent.
        """
        request.headers.setdefault("User-Agent", self._user_agent)
        # A proxy before a local host is seldom what the user meant, so a failure names it.
        proxy = proxy_name(self.providers.proxies.for_url(request.url))
        suspects_proxy = proxy and looks_private(request.url.host)
        try:
            async with asyncio.timeout(timeout), self.providers.open(request) as response:
                body, cut = await read_body(response, lambda body: _MAX_REPLY_BYTES)
        except TimeoutError:
            route, advice = (f", through the proxy {proxy}", BYPASS_ADVICE) if suspects_proxy else ("", "")
            raise TransportError(f"timed out after {timeout:.3g} s{route}", advice=advice, kind="timeout") from None
        if cut:
            raise TransportError("the reply is too large", kind="too_large")
        # Over https a proxy can only refuse the tunnel, so any status is the host's own.
        if suspects_proxy and request.url.scheme == "http" and response.status_code in _PROXY_STATUSES:
            cause = f"the request went through the proxy {proxy}, and got HTTP {response.status_code}"
            raise TransportError(cause, advice=BYPASS_ADVICE, kind="proxy")
        return WholeReply(response.status_code, response.headers, body)

    async def is_private(self, host: str) -> bool:
        """Whether a host's name must be kept from providers: it is not public, or `CITELODE_ALLOW_PRIVATE` opens it."""
        try:
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                return await self._policy.is_private(host, lambda name: addresses_of(name, self._resolver))
        except TimeoutError:  # unknown, so the safe answer
            return True

    async def aclose(self) -> None:
        for transport in (self.pages, self.public_pages, self.providers):
            await transport.aclose()
