"""Check Host and Origin on every bind, so that a web page cannot reach the server through a user's browser."""

import ipaddress
import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from citelode.net.policy import HostList
from citelode.server.http.metrics import Metrics
from citelode.server.http.responses import ErrorReply
from citelode.settings import Settings

_HOST_HEADER = re.compile(r"(?:(?P<name>[\w.-]+)|\[(?P<ipv6>[\da-f:.]+)\])(?::\d+)?")


class KnownOrigins:
    """ASGI middleware. `/health` is exempt: it tells nothing, and probes come under any name."""

    def __init__(self, app: ASGIApp, settings: Settings, *, bound_host: str, loopback: bool, metrics: Metrics) -> None:
        self._app = app
        self._loopback = loopback
        self._metrics = metrics
        self._origins = settings.allowed_origins
        names = ["localhost", bound_host.lower(), *settings.allowed_hosts]
        if settings.public_url:
            names.append(urlsplit(settings.public_url).hostname or "localhost")
        self._hosts = HostList(names)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        error = None
        if scope["path"] != "/health":
            error = self._check(Headers(scope=scope))
        await (error or self._app)(scope, receive, send)

    def _check(self, headers: Headers) -> ErrorReply | None:
        # A header that was sent twice is joined, and so matches nothing.
        host = ",".join(headers.getlist("host")).lower()
        origin = ",".join(headers.getlist("origin")).lower()
        if not self._is_known_host(host):
            self._metrics.refused("host")
            message = "This server does not know the Host that was sent. Add it to CITELODE_ALLOWED_HOSTS."
            return ErrorReply(421, message)
        if origin and origin not in (*self._origins, f"http://{host}", f"https://{host}"):
            self._metrics.refused("origin")
            return ErrorReply(403, "This Origin may not call the server. Add it to CITELODE_ALLOWED_ORIGINS.")
        return None

    def _is_known_host(self, host: str) -> bool:
        match = _HOST_HEADER.fullmatch(host)
        if not match:
            return False
        try:
            address = ipaddress.ip_address(match["name"] or match["ipv6"])
        except ValueError:
            return self._hosts.has_name(match["name"] or "")
        # DNS rebinding needs a name, so an address is safe wherever it can be this server's own.
        return address.is_loopback or not self._loopback or self._hosts.has_address(address)
