"""Serve a team over stateless Streamable HTTP."""

import asyncio
import contextlib
import faulthandler
import gc
import ipaddress
import signal
import socket
import sys
from types import FrameType

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp

from citelode.client import Client
from citelode.errors import CitelodeError, UsageError
from citelode.server.app import build_server
from citelode.server.calls import CALL_SECONDS
from citelode.server.http.connection import TimedConnection
from citelode.server.http.metrics import Metrics
from citelode.server.http.routes import build_application
from citelode.server.tool import ToolSet
from citelode.settings import Settings

_BACKLOG = 4096
_KEEP_ALIVE_SECONDS = 75  # longer than a load balancer's usual 60, so that it never reuses a closing connection
_DRAIN_SECONDS = int(CALL_SECONDS) + 2


class DrainingServer(uvicorn.Server):
    """Uvicorn's server, which ends after a signal even if a thread or the event loop is stuck."""

    forced_exit_seconds = _DRAIN_SECONDS + 3.0

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if not self.should_exit:
            # This watchdog is a C thread, so it needs no interpreter lock. It logs where each thread was stuck.
            with contextlib.suppress(OSError, RuntimeError):  # a service may have no stderr
                faulthandler.dump_traceback_later(self.forced_exit_seconds, exit=True)
        super().handle_exit(sig, frame)


def serve_http(tool_set: ToolSet, host: str, port: int) -> None:
    """Return once SIGTERM or Ctrl-C has come and the calls in flight have ended."""
    settings = tool_set.settings
    with _listen(host, port, authenticated=bool(settings.tokens or settings.oauth_issuer)) as listener:
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]  # it would cut replies short
        asyncio.run(_serve(tool_set, listener, host))


def _listen(host: str, port: int, *, authenticated: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        # `localhost` has an address in each family, and clients most often try the IPv4 one.
        ipv4 = [entry for entry in found if entry[0] == socket.AF_INET]
        family, *_, address = (ipv4 or found)[0]
        if not authenticated and not ipaddress.ip_address(address[0]).is_loopback:
            advice = "First set CITELODE_TOKEN to a long random secret, or set CITELODE_OAUTH_ISSUER."
            raise UsageError(f"Other machines can reach {host}", advice=advice)
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        raise CitelodeError(f"Cannot listen on {host} port {port}: {error}.") from None
    # Connections inherit this. Without it, a reply's second write waits 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _serve(tool_set: ToolSet, listener: socket.socket, host: str) -> None:
    settings = tool_set.settings
    metrics = Metrics()
    address, port = listener.getsockname()[:2]
    async with Client(settings, files=False, libraries=False, wait_for_model=False, meter=metrics) as client:
        sessions = StreamableHTTPSessionManager(
            build_server(tool_set, client, metrics),
            stateless=True,
            max_request_body_size=settings.max_request_bytes,
        )
        loopback = ipaddress.ip_address(address).is_loopback
        application = build_application(sessions, client, metrics, bound_host=host, loopback=loopback)
        server = DrainingServer(_uvicorn_config(application, settings))
        # Uvicorn takes the signals only while it serves, and then raises them again. With its handler in place before
        # and after, an early signal is not lost, and the workers and the browser are closed too.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        client.prepare()
        gc.freeze()  # a full collection would otherwise stop every call while it walks all that was imported
        async with sessions.run():
            _announce(address, port)
            await server.serve([listener])


def _uvicorn_config(application: ASGIApp, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        application,
        http=TimedConnection,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=_BACKLOG,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=list(settings.trusted_proxies),
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )


def _announce(address: str, port: int) -> None:
    if ":" in address:
        address = f"[{address}]"
    with contextlib.suppress(OSError):  # a service may have no stderr
        print(f"Citelode is serving at http://{address}:{port}/mcp", file=sys.stderr, flush=True)
