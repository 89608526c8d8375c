"""Check Host and Origin on every bind, so that a web page cannot reach the server through a user's browser."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from citelode.net.policy import HostList
from citelode.server.http.metrics import Metrics
from citelode.server.http.refusal import refusal
from citelode.settings import Settings

_HOST = re.compile(r"(?:([\w.-]+)|\[([\da-f:.]+)\])(?::\d+)?")


class KnownOrigins:
    """ASGI middleware. `/health` is exempt: it tells nothing, and probes come under any name."""

    def __init__(self, app: ASGIApp, settings: Settings, *, bound: str, loopback: bool, metrics: Metrics) -> None:
        self._app, self._loopback, self._metrics = app, loopback, metrics
        self._hosts = HostList(("localhost", bound.lower(), *settings.allowed_hosts))
        self._origins = settings.allowed_origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = None if scope["path"] == "/health" else self._check(Headers(scope=scope))
        await (refused or self._app)(scope, receive, send)

    def _check(self, headers: Headers) -> Response | None:
        host, origin = ",".join(headers.getlist("host")).lower(), ",".join(headers.getlist("origin")).lower()
        if not self._knows(host):
            self._metrics.refused("host")
            return refusal(421, "This server does not know the Host that was sent. Add it to CITELODE_ALLOWED_HOSTS.")
        if origin and origin not in (*self._origins, f"http://{host}", f"https://{host}"):
            self._metrics.refused("origin")
            return refusal(403, "This Origin may not call the server. Add it to CITELODE_ALLOWED_ORIGINS.")
        return None

    def _knows(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        try:
            address = ipaddress.ip_address(match[1] or match[2])
        except ValueError:
            return self._hosts.has_name(match[1] or "")
        # DNS rebinding needs a name, so an address is safe wherever it can be this server's own.
        return address.is_loopback or not self._loopback or self._hosts.has_address(address)
