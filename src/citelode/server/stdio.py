"""Serve one host over stdin and stdout."""

import asyncio
import os
import signal
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from citelode.client import Client
from citelode.server.app import build_server
from citelode.server.tool import ToolSet

_STDOUT = 1
_STDERR = 2


class _Replies(anyio.AsyncFile[str]):
    """Stdout, for replies alone. It writes on the spot: the SDK's two trips to a thread double a quick call's time."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(_STDOUT), "w", encoding="utf-8", newline="\n"))
        os.dup2(_STDERR, _STDOUT)  # whatever else is printed goes to stderr

    async def write(self, text: Any) -> int:
        return self.wrapped.write(text)

    async def flush(self) -> None:
        self.wrapped.flush()


def serve_stdio(tool_set: ToolSet) -> None:
    """Return when stdin closes."""
    # Ctrl-C ends the server at once, as SIGTERM does, however busy it is. Workers and the browser end with it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(tool_set))


async def _serve(tool_set: ToolSet) -> None:
    async with Client(tool_set.settings, files=False, libraries=False, wait_for_model=False) as client:
        server = build_server(tool_set, client)
        async with _Replies() as replies, stdio_server(stdout=replies) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
