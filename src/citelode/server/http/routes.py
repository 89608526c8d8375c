"""The ASGI application: its routes, and the checks that stand before each."""

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from citelode import __version__
from citelode.client import Client
from citelode.server.calls import Calls
from citelode.server.http.admission import Admission
from citelode.server.http.authentication import Authentication
from citelode.server.http.json_routes import ROUTES, JsonBody, JsonRoutes
from citelode.server.http.metrics import Metrics
from citelode.server.http.oauth import ResourceServer
from citelode.server.http.origins import KnownOrigins


def build_application(
    sessions: StreamableHTTPSessionManager, client: Client, metrics: Metrics, *, bound_host: str, loopback: bool
) -> Starlette:
    settings = client.settings
    oauth = ResourceServer(settings.oauth_issuer, settings, client.network) if settings.oauth_issuer else None

    def authenticated(app: ASGIApp) -> ASGIApp:
        return Authentication(app, settings.tokens, oauth, metrics)

    async def health(request: Request) -> Response:
        # Still 200: a replica works without its shared cache, and a load balancer that dropped them all would not help.
        status, cache = ("degraded", "down") if await client.storage.check() else ("ok", "ok")
        return JSONResponse({"status": status, "version": __version__, "cache": cache})

    mcp = StreamableHTTPASGIApp(sessions)
    json_routes = JsonRoutes(client, Calls(metrics))

    async def work(scope: Scope, receive: Receive, send: Send) -> None:
        await (json_routes if scope["path"] in ROUTES else mcp)(scope, receive, send)

    # One set of checks stands before all work, so a client's limits count its calls of every kind.
    checked = authenticated(Admission(work, settings, client.storage.shared, metrics))
    routes = [
        Route("/mcp", checked),
        Route("/mcp/", checked),
        *(Route(path, JsonBody(checked, settings.max_request_bytes)) for path in ROUTES),
        Route("/health", health),
        Route("/metrics", authenticated(metrics.expose), methods=["GET"]),
    ]
    if oauth:
        # Clients try it with the resource's path and without, and a proxy may have changed that path.
        routes.append(Route("/.well-known/oauth-protected-resource{resource_path:path}", oauth.metadata))
    middleware = [
        Middleware(KnownOrigins, settings, bound_host=bound_host, loopback=loopback, metrics=metrics),
        Middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=("Retry-After", "WWW-Authenticate", "Mcp-Protocol-Version"),
        ),
    ]
    return Starlette(routes=routes, middleware=middleware)
