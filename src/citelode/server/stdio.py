"""Serve one host over stdin and stdout."""

import asyncio
import signal

from mcp.server.stdio import stdio_server

from citelode.client import Client
from citelode.server.app import build_server
from citelode.server.tool import ToolSet


def serve_stdio(tool_set: ToolSet) -> None:
    """Return when stdin closes."""
    # The SDK reads stdin on a thread that Ctrl-C cannot reach. Workers and the browser end when their pipes close.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(tool_set))


async def _serve(tool_set: ToolSet) -> None:
    async with Client(tool_set.settings, files=False, wait_for_model=False) as client:
        server = build_server(tool_set, client)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
