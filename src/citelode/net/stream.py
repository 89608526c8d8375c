"""A TCP connection for httpcore, straight on asyncio.

httpcore's own goes through AnyIO, which yields to the loop before every write. A request that is cancelled there takes
its bytes with it, and spoils the HTTP/2 connection for the others. Time limits are not applied here: each caller has an
`asyncio.timeout` around it all.
"""

import asyncio
import selectors
from typing import Any, cast

import httpcore2

from citelode.net.tls import TlsCapableStream

_MAX_BUFFERED_BYTES = 1_000_000  # past this, the socket is not read until httpcore catches up
# Windows has no `poll`, and elsewhere `select` fails on a high descriptor.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Stream(asyncio.Protocol, TlsCapableStream):
    """One connection. httpcore has at most one reader and one writer on it at a time."""

    def __init__(self) -> None:
        self._transport: asyncio.Transport
        self._peer: tuple[str, int] | None = None
        self._buffer = bytearray()
        self._readable = asyncio.Event()
        self._ended = False
        self._error: Exception | None = None

    # What httpcore calls

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        await self._readable.wait()
        if not self._buffer and self._error:
            raise httpcore2.ReadError(str(self._error))
        data = bytes(self._buffer[:max_bytes])
        del self._buffer[:max_bytes]
        if not self._buffer and not self._ended:
            self._readable.clear()
            self._transport.resume_reading()
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if not buffer:
            return
        if self._ended or self._transport.is_closing():
            raise httpcore2.WriteError("the connection is closed")
        self._transport.write(buffer)  # with no flow control, since a request is whole in memory anyway

    async def aclose(self) -> None:
        self._transport.abort()
        await asyncio.sleep(0)  # asyncio closes the socket on the loop's next turn

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":  # which tells httpcore that the server has closed an idle connection
            return self._readable.is_set() or self._has_unseen_input()
        if info == "server_addr":
            return self._peer
        return None

    def _has_unseen_input(self) -> bool:
        """Whether input has come that the loop has not seen, as when it stood still between two calls."""
        socket = self._transport.get_extra_info("socket")
        if socket is None or socket.fileno() < 0:
            return True
        with _Selector() as selector:
            selector.register(socket.fileno(), selectors.EVENT_READ)
            return bool(selector.select(0))

    # What asyncio calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._peer = transport.get_extra_info("peername")

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        self._readable.set()
        if len(self._buffer) > _MAX_BUFFERED_BYTES:
            self._transport.pause_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._ended = True
        self._error = error
        self._readable.set()
