"""HTTP errors, in the shapes that clients show to their users."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

_SERVER_ERROR = -32000  # JSON-RPC's first code for a server's own errors


@dataclass(frozen=True)
class ErrorReply:
    """An ASGI application that refuses a request: in JSON-RPC's shape at `/mcp`, and in Tavily's anywhere else."""

    status: int
    message: str
    headers: Mapping[str, str] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body: object = {"detail": {"error": self.message}}
        if scope["path"].startswith("/mcp"):
            body = {"jsonrpc": "2.0", "id": None, "error": {"code": _SERVER_ERROR, "message": self.message}}
        await JSONResponse(body, self.status, self.headers)(scope, receive, send)
