"""Connect only to the addresses that were checked, so that a second DNS answer cannot lead somewhere else."""

import asyncio
import ipaddress
import socket
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from typing import Any

import aiohappyeyeballs
import httpcore2

from citelode.net.policy import AddressPolicy, IPAddress, literal
from citelode.net.stream import Stream

Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives a host name's addresses, or raises OSError."""

_HEAD_START_SECONDS = 0.25  # RFC 8305
_FAMILIES = {4: socket.AF_INET, 6: socket.AF_INET6}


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
    """A backend that resolves a name once, checks every answer, and races them. TLS is verified for the name."""

    def __init__(self, policy: AddressPolicy | None, resolver: Resolver, connect_seconds: float | None = None) -> None:
        self._policy = policy
        self._resolver = resolver
        self._connect_seconds = connect_seconds

    async def connect_tcp(
        self,
        host: str,
        port: int,
        *unused: Any,  # httpcore also offers a timeout and socket options
        **unused_options: Any,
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
            addresses = self._policy.check(host, addresses, port)
        candidates: list[aiohappyeyeballs.AddrInfoType] = [
            (_FAMILIES[address.version], socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port))
            for address in addresses
        ]
        try:
            # The next address is tried when one fails or has had its head start, and the first to connect wins.
            winner = await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=_HEAD_START_SECONDS)
            _, stream = await asyncio.get_running_loop().create_connection(Stream, sock=winner)
        except OSError:
            raise httpcore2.ConnectError("refused or unreachable") from None
        return stream
