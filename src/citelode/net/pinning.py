"""Connect only to the addresses that were checked, so that a second DNS answer cannot lead somewhere else."""

import asyncio
import ipaddress
import itertools
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any

import httpcore2

from citelode.net.policy import AddressPolicy, IPAddress, literal
from citelode.net.stream import Stream

Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives a host name's addresses, or raises OSError."""

_HEAD_START_SECONDS = 0.25  # RFC 8305
_MAX_ADDRESSES = 8


async def system_resolver(host: str) -> Sequence[str]:
    """On a daemon thread of its own: slow look-ups would fill asyncio's small pool, and hold up the program's exit."""
    answer: Future[list[str]] = Future()

    def look_up() -> None:
        if not answer.set_running_or_notify_cancel():
            return
        try:
            records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            answer.set_exception(error)
        else:
            answer.set_result([str(socket_address[0]) for *_, socket_address in records])

    threading.Thread(target=look_up, name="citelode-dns", daemon=True).start()
    return await asyncio.wrap_future(answer)


async def addresses_of(host: str, resolver: Resolver) -> list[IPAddress]:
    """The distinct addresses of a name or a literal. A name that does not resolve has none."""
    address = literal(host)
    if address is not None:
        return [address]
    try:
        return list(dict.fromkeys(map(ipaddress.ip_address, await resolver(host))))
    except (OSError, UnicodeError):
        return []


class PinnedBackend(httpcore2.AsyncNetworkBackend):
    """Resolves once, checks every answer, and races them. TLS is then verified for the name, as usual."""

    def __init__(self, policy: AddressPolicy | None, resolver: Resolver, connect_seconds: float | None = None) -> None:
        self._policy = policy
        self._resolver = resolver
        self._connect_seconds = connect_seconds

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        try:
            async with asyncio.timeout(self._connect_seconds):
                return await self._open(host, port)
        except TimeoutError:
            raise httpcore2.ConnectError("no answer in time") from None

    async def _open(self, host: str, port: int) -> httpcore2.AsyncNetworkStream:
        addresses = await addresses_of(host, self._resolver)
        if not addresses:
            raise httpcore2.ConnectError(f"the name {host} does not resolve")
        if self._policy:
            addresses = self._policy.check(host, addresses)
        if len(addresses) == 1:
            return await Stream.connect(str(addresses[0]), port)
        return await self._race(_families_in_turn(addresses)[:_MAX_ADDRESSES], port)

    async def _race(self, addresses: list[IPAddress], port: int) -> httpcore2.AsyncNetworkStream:
        """Start the next address when one fails or has had its head start; the first to connect wins."""
        attempts: list[asyncio.Task[httpcore2.AsyncNetworkStream]] = []
        winner = None
        try:
            while addresses or not all(attempt.done() for attempt in attempts):
                if addresses:
                    attempts.append(asyncio.create_task(Stream.connect(str(addresses.pop(0)), port)))
                running = [attempt for attempt in attempts if not attempt.done()]
                timeout = _HEAD_START_SECONDS if addresses else None
                await asyncio.wait(running, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
                for attempt in attempts:
                    if attempt.done() and not attempt.exception():
                        winner = attempt.result()
                        return winner
            return attempts[-1].result()  # raises its error
        finally:
            for attempt in attempts:
                attempt.cancel()
            for loser in await asyncio.gather(*attempts, return_exceptions=True):
                if loser is not winner and not isinstance(loser, BaseException):
                    await loser.aclose()


def _families_in_turn(addresses: list[IPAddress]) -> list[IPAddress]:
    """Alternate IPv4 and IPv6, so that one broken family costs a single head start."""
    first = [address for address in addresses if address.version == addresses[0].version]
    other = [address for address in addresses if address.version != addresses[0].version]
    return [address for pair in itertools.zip_longest(first, other) for address in pair if address is not None]
