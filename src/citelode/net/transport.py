"""Send one HTTP request, directly or through the user's proxy."""

import contextlib
import ipaddress
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable

import httpcore2
import httpx2

from citelode.core.urls import has_unescaped_password
from citelode.net.failures import LIBRARY_ERRORS, TransportError, transport_error
from citelode.net.pinning import PinnedBackend, Resolver, addresses_of
from citelode.net.policy import AddressPolicy, IPAddress, is_local_name, literal, why_not_public
from citelode.net.proxies import Proxies, port_of

_MAX_IDLE_CONNECTIONS = 32
_IDLE_CONNECTION_SECONDS = 30


class Transport:
    """Pools of connections. With a `policy`, it reaches only the addresses that the policy allows.

    It follows no redirect, keeps no cookie, reads no `.netrc` and logs nothing.
    """

    def __init__(
        self,
        *,
        policy: AddressPolicy | None,
        resolver: Resolver,
        proxies: Proxies,
        trust: Callable[[], ssl.SSLContext],
        connect_seconds: float | None = None,
    ) -> None:
        """`trust` is called when the first TLS connection is needed."""
        self._policy = policy
        self._resolver = resolver
        self._trust = trust
        self._connect_seconds = connect_seconds
        self.proxies = proxies
        self._pools: dict[tuple[str, bool], httpcore2.AsyncConnectionPool] = {}

    @contextlib.asynccontextmanager
    async def open(self, request: httpx2.Request) -> AsyncIterator[httpx2.Response]:
        """Yield the response with its body unread. `extensions["private"]` says that no public host gave it."""
        request.headers["Accept-Encoding"] = "gzip, deflate, br, zstd"
        url = request.url
        proxy = self.proxies.for_url(url)
        private = False
        if proxy:
            private = await self._check_behind_proxy(proxy, url.raw_host.decode(), port_of(url))
        try:
            async with self._pool(proxy, secure=url.scheme == "https").stream(
                request.method,
                httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path),
                headers=request.headers.raw,
                # An empty body would add `Content-Length: 0`, which a GET should not have (RFC 9110, 8.6).
                content=request.content or None,
                extensions=request.extensions,
            ) as reply:
                if self._policy and not proxy:
                    private = _has_private_peer(reply)
                async with contextlib.aclosing(_Body(reply)) as body:
                    yield httpx2.Response(
                        reply.status,
                        headers=reply.headers,
                        stream=body,
                        request=request,
                        extensions={"private": private},
                    )
        except LIBRARY_ERRORS as error:
            raise transport_error(error, proxy) from None

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _check_behind_proxy(self, proxy: str, host: str, port: int) -> bool:
        """Apply as much of the policy as can be when a proxy resolves the name, and say if the host is private."""
        if not self._policy:
            return False
        is_name = literal(host) is None
        addresses: list[IPAddress] = []
        if not (is_name and proxy.lower().startswith("socks5h")):  # socks5h promises that no look-up is made here
            addresses = await addresses_of(host, self._resolver)
        if any(why_not_public(address) for address in self._policy.check(host, addresses, port)):
            return True
        if not is_name:
            return False
        self._policy.check_name(host, port)
        return is_local_name(host)

    def _pool(self, proxy: str, *, secure: bool) -> httpcore2.AsyncConnectionPool:
        # Plain http has a pool of its own, so that it never waits for the certificates to load.
        if (proxy, secure) not in self._pools:
            # The user chose the proxy, so the policy does not apply to its own address.
            policy = None if proxy else self._policy
            self._pools[proxy, secure] = httpcore2.AsyncConnectionPool(
                ssl_context=self._trust() if secure else None,
                proxy=self._parse_proxy(proxy) if proxy else None,
                network_backend=PinnedBackend(policy, self._resolver, self._connect_seconds),
                max_connections=None,
                max_keepalive_connections=_MAX_IDLE_CONNECTIONS,
                keepalive_expiry=_IDLE_CONNECTION_SECONDS,
                http2=secure,
            )
        return self._pools[proxy, secure]

    def _parse_proxy(self, address: str) -> httpcore2.Proxy:
        try:
            if has_unescaped_password(address):  # its user would be taken for its host
                raise ValueError
            proxy = httpx2.Proxy(address)
        except (httpx2.InvalidURL, ValueError):
            advice = "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
            raise TransportError("the proxy's address is not valid", advice=advice, kind="proxy") from None
        context = self._trust() if proxy.url.scheme == "https" else None
        return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=context)


class _Body(httpx2.AsyncByteStream):
    """An httpcore body, as httpx's decoders take it."""

    def __init__(self, reply: httpcore2.Response) -> None:
        self._chunks = reply.aiter_stream()

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        if isinstance(self._chunks, AsyncGenerator):
            await self._chunks.aclose()


def _has_private_peer(reply: httpcore2.Response) -> bool:
    peer = reply.extensions["network_stream"].get_extra_info("server_addr")
    if not peer:  # unknown, so the safe answer
        return True
    return bool(why_not_public(ipaddress.ip_address(peer[0])))


async def read_body(response: httpx2.Response, ceiling: Callable[[bytearray], int]) -> tuple[bytes, bool]:
    """The decompressed body up to its ceiling, which may depend on the body so far, and whether that cut it."""
    body = bytearray()
    async with contextlib.aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            body += chunk
            limit = ceiling(body)
            if len(body) > limit:
                return bytes(memoryview(body)[:limit]), True
    return bytes(body), False
