"""TLS: the authorities that every connection trusts, and a handshake that does not hold up the event loop."""

import asyncio
import ssl
from collections.abc import Callable
from typing import Any, TypeVar

import httpcore2
import httpx2

from citelode.errors import SettingsError
from citelode.settings import Settings

T = TypeVar("T")

_READ_BYTES = 65_536


class TlsCapableStream(httpcore2.AsyncNetworkStream):
    """A stream on which httpcore can start TLS."""

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> "TlsStream":
        return await TlsStream(self).shake_hands(ssl_context, server_hostname)


class TlsStream(TlsCapableStream):
    """A TLS connection over another stream, which may be one too, as it is through an https proxy.

    asyncio and AnyIO both shake hands on the event loop. But on Windows and macOS the system checks the certificate
    during the handshake, and may ask the network for an issuer or a revocation list while every other call waits.
    """

    def __init__(self, inner: httpcore2.AsyncNetworkStream) -> None:
        self._inner = inner
        self._incoming = ssl.MemoryBIO()
        self._outgoing = ssl.MemoryBIO()
        self._tls: ssl.SSLObject

    async def shake_hands(self, context: ssl.SSLContext, host: str | None) -> "TlsStream":
        # OpenSSL's own check reads only memory. The system's is in a subclass, which holds a lock in `wrap_bio` too.
        run = _at_once if type(context) is ssl.SSLContext else asyncio.to_thread
        try:
            self._tls = await run(lambda: context.wrap_bio(self._incoming, self._outgoing, server_hostname=host))
            while True:
                try:
                    await run(self._tls.do_handshake)
                except ssl.SSLWantReadError:
                    await self._receive()
                else:
                    await self._send()
                    return self
        except BaseException as error:
            await self.aclose()
            if isinstance(error, OSError | httpcore2.NetworkError):
                raise httpcore2.ConnectError(str(error) or "the connection closed during the TLS handshake") from error
            raise

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data = b""
        while len(data) < max_bytes:  # OpenSSL gives one record at a time, and each trip through httpcore costs more
            try:
                record = self._tls.read(max_bytes - len(data))
            except ssl.SSLWantReadError:
                if data:
                    break
                await self._receive()
                continue
            except ssl.SSLEOFError:  # many servers hang up with no TLS farewell. HTTP notices a body that is cut short
                break
            if not record:
                break
            data += record
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            self._tls.write(buffer)
            await self._send()

    async def aclose(self) -> None:
        await self._inner.aclose()  # HTTP needs no TLS farewell, and a server need not answer one

    def get_extra_info(self, info: str) -> Any:
        if info == "ssl_object":
            return self._tls
        if info == "is_readable" and (self._incoming.pending or self._tls.pending()):
            return True
        return self._inner.get_extra_info(info)

    async def _send(self) -> None:
        await self._inner.write(self._outgoing.read())

    async def _receive(self) -> None:
        await self._send()  # the other side may be waiting for it
        if data := await self._inner.read(_READ_BYTES):
            self._incoming.write(data)
        else:
            self._incoming.write_eof()


async def _at_once(step: Callable[[], T]) -> T:
    return step()


def ssl_context(settings: Settings) -> ssl.SSLContext:
    """The system's authorities or those of `SSL_CERT_FILE`, and those of `CITELODE_EXTRA_CA_FILE` as well."""
    if settings.ca_file:
        try:
            context = ssl.create_default_context(cafile=settings.ca_file)
        except OSError as error:
            raise _unreadable("SSL_CERT_FILE", error) from None
    else:
        context = httpx2.create_ssl_context()
    if settings.extra_ca_file:
        try:
            context.load_verify_locations(settings.extra_ca_file)
        except OSError as error:
            # The compatible tool sets fill this setting from variables of their own, so it has no one name.
            raise _unreadable("The extra certificate file", error) from None
    return context


def _unreadable(name: str, error: OSError) -> SettingsError:
    return SettingsError(f"{name} is wrong: no certificates can be read from it ({error.strerror}).")
