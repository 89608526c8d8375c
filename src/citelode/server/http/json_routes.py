"""Serve the front ends' routes: a JSON object in and JSON out, under a tool call's deadline and metrics."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from citelode.arguments.declare import Request
from citelode.client import Client
from citelode.core.output import as_json
from citelode.errors import CitelodeError, SettingsError, UsageError
from citelode.server.calls import Calls
from citelode.server.front_ends import open_webui, tavily
from citelode.server.http.responses import ErrorReply
from citelode.upstream.fields import Fields
from citelode.upstream.messages import parse_json

_BODY_KEY = "citelode.body"


# Each path with its request, and what to do with that.
ROUTES: dict[str, tuple[type[Request], Callable[[Client, Any], Awaitable[object]]]] = {
    "/tavily/search": (tavily.SearchRequest, tavily.search),
    "/tavily/extract": (tavily.ExtractRequest, tavily.extract),
    "/open-webui/search": (open_webui.SearchRequest, open_webui.search),
    "/open-webui/load": (open_webui.LoadRequest, open_webui.load),
}


class JsonBody:
    """ASGI middleware that reads the body. It comes before `Authentication`, since a token may be in there."""

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._max_bytes = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        data = bytearray()
        try:
            async for chunk in HttpRequest(scope, receive).stream():
                data += chunk
                if len(data) > self._max_bytes:
                    await ErrorReply(413, f"The body is over {self._max_bytes:,} bytes.")(scope, receive, send)
                    return
        except ClientDisconnect:
            return
        body = parse_json(bytes(data))
        key = body.text("api_key")  # where Tavily's older clients send it
        if key and key.isascii():
            MutableHeaders(scope=scope).setdefault("authorization", f"Bearer {key}")
        await self._app({**scope, _BODY_KEY: body}, receive, send)


class JsonRoutes:
    """The ASGI application of `ROUTES`, for requests that have passed `JsonBody`."""

    def __init__(self, client: Client, calls: Calls) -> None:
        self._client = client
        self._calls = calls

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with anyio.create_task_group() as group:

            async def stop_on_hang_up() -> None:
                await receive()  # after the body, the only message is that the exchange has ended
                group.cancel_scope.cancel()

            group.start_soon(stop_on_hang_up)
            reply = await self._reply(scope["path"], scope[_BODY_KEY])
            await reply(scope, receive, send)

    async def _reply(self, path: str, body: Fields) -> ASGIApp:
        request_type, run = ROUTES[path]

        async def work() -> str:
            if not isinstance(body.value, dict):
                raise UsageError("The body must be a JSON object.")
            # Unknown fields are ignored, since these clients send many that only their own vendor knows.
            request = request_type(**{each.name: body.get(each.name) for each in request_type.arguments()})
            return as_json(await run(self._client, request))

        try:
            return Response(await self._calls.run(path, work()), media_type="application/json")
        except CitelodeError as error:
            return ErrorReply(_status_of(error), str(error))


def _status_of(error: CitelodeError) -> int:
    if isinstance(error, SettingsError) or error.kind == "crash":
        return 500
    if isinstance(error, UsageError):
        return 400
    return 504 if error.kind == "timeout" else 502
