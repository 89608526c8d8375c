"""Every way in which a request can fail to get a whole reply, in words."""

import ssl

import httpcore2
import httpx2

from citelode.core.text import one_line
from citelode.core.urls import address_without_credentials
from citelode.errors import ErrorKind, ReadError

LIBRARY_ERRORS = (
    httpcore2.NetworkError,
    httpcore2.TimeoutException,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.UnsupportedProtocol,
    httpx2.DecodingError,
    ssl.SSLError,
)
BYPASS_ADVICE = "To reach it directly, add its host to NO_PROXY"

_MAX_DETAIL_CHARS = 120


class TransportError(ReadError):
    """No whole reply came. The message holds neither the address nor a header, since both can hold a key.

    Its kind is `timeout`, `connection`, `tls`, `proxy`, `protocol` or `too_large`.
    """

    kind: ErrorKind = "connection"


def transport_error(error: BaseException, proxy: str) -> TransportError:
    """Explain one of `LIBRARY_ERRORS`. `proxy` is the address of the proxy that the request went through, or ""."""
    rejection = _certificate_rejection(error)
    if rejection:
        return TransportError(
            f"the TLS certificate is not trusted ({rejection.verify_message.rstrip('.')})",
            advice="For a private authority, name its certificate in CITELODE_EXTRA_CA_FILE",
            kind="tls",
        )
    detail = one_line(str(error), _MAX_DETAIL_CHARS).rstrip(".")
    if isinstance(error, httpcore2.ProxyError):
        cause = f"the proxy {proxy_name(proxy)} refused the request ({detail})"
        return TransportError(cause, advice=BYPASS_ADVICE, kind="proxy")
    if isinstance(error, httpcore2.ConnectError):
        if proxy:
            cause = f"could not connect through the proxy {proxy_name(proxy)} ({detail})"
            return TransportError(cause, advice=BYPASS_ADVICE, kind="proxy")
        advice = "The server may speak only http: write http:// in front" if "WRONG_VERSION_NUMBER" in detail else ""
        return TransportError(f"could not connect ({detail})", advice=advice)
    if isinstance(error, httpx2.DecodingError):
        return TransportError("the reply's compressed body is damaged or incomplete", kind="protocol")
    if isinstance(error, httpcore2.LocalProtocolError):  # its own text quotes the header at fault
        return TransportError("the request holds characters that HTTP does not allow", kind="protocol")
    return TransportError("the connection closed before the reply was complete, or the reply was not HTTP")


def proxy_name(proxy: str) -> str:
    """A proxy's host and port, without its credentials."""
    return address_without_credentials(proxy).partition("://")[2].rstrip("/")


def _certificate_rejection(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return error
        error = error.__cause__ or error.__context__
    return None
