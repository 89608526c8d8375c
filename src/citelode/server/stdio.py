"""Serve one host over stdin and stdout."""

import asyncio
import signal
import sys

from mcp.server.stdio import stdio_server

from citelode.client import Client
from citelode.server.app import build_server
from citelode.server.tool import ToolSet


def serve_stdio(tool_set: ToolSet) -> None:
    """Return when stdin closes."""
    # Ctrl-C ends the server at once, as SIGTERM does, however busy it is. Workers and the browser end with it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(tool_set))


async def _serve(tool_set: ToolSet) -> None:
    # The SDK moves both streams aside, so whatever else is printed goes to stderr, and no child can read a request.
    async with stdio_server() as (incoming, outgoing):
        sys.stdout = sys.stderr  # or a print could wait in the buffer until the SDK has put stdout back
        async with Client(tool_set.settings, files=False, wait_for_model=False) as client:
            server = build_server(tool_set, client)
            await server.run(incoming, outgoing, server.create_initialization_options())
