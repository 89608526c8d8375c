"""Serve one host over stdin and stdout.

The SDK goes to a thread for each line that it reads, and twice for each that it writes. That is half of a quick call's
time, so it is handed files that stay on the event loop.
"""

import asyncio
import os
import signal
import stat
import sys
from typing import Any

import anyio
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from citelode.client import Client
from citelode.server.app import build_server
from citelode.server.tool import ToolSet

_STDIN = 0
_STDOUT = 1
_STDERR = 2
_PIPE_BYTES = 65_536
# A request that waits for nothing, such as `tools/list`, is answered within a tenth as many turns of the event loop.
_TURNS_TO_ANSWER = 200


class _Requests(anyio.AsyncFile[str]):
    """Stdin, if it is a pipe or a socket. It stays in blocking mode, since the same socket may be stdout too."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(_STDIN)))
        os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)  # no child process can take a request from it
        self._lines = asyncio.StreamReader(limit=sys.maxsize)
        asyncio.get_running_loop().add_reader(self.wrapped, self._receive)

    async def readline(self, size: int = -1) -> str:
        line = await self._lines.readline()
        if not line:
            # The end of input cancels whatever is unanswered. With `cat requests | citelode serve` it comes at once.
            for _ in range(_TURNS_TO_ANSWER):
                await asyncio.sleep(0)
        return line.decode(errors="replace")

    def _receive(self) -> None:
        try:
            data = os.read(self.wrapped.fileno(), _PIPE_BYTES)
        except ConnectionError:  # the host closed its socket with a reply unread
            data = b""
        self._lines.feed_data(data)
        if not data:
            asyncio.get_running_loop().remove_reader(self.wrapped)
            self._lines.feed_eof()


class _Replies(anyio.AsyncFile[str]):
    """Stdout, for replies alone. Each is written on the spot."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(_STDOUT), "w", encoding="utf-8", newline="\n"))
        os.dup2(_STDERR, _STDOUT)  # whatever else is printed goes to stderr

    async def write(self, text: Any) -> int:
        return self.wrapped.write(text)

    async def flush(self) -> None:
        self.wrapped.flush()

    async def send(self, item: SessionMessage) -> None:
        """Take a message straight from the server. The SDK's own stream would pass it through another task."""
        await self.write(item.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")
        await self.flush()


def serve_stdio(tool_set: ToolSet) -> None:
    """Return when stdin closes."""
    # Ctrl-C ends the server at once, as SIGTERM does, however busy it is. Workers and the browser end with it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(tool_set))


async def _serve(tool_set: ToolSet) -> None:
    requests = _Requests() if _loop_can_watch_stdin() else None
    async with Client(tool_set.settings, files=False, libraries=False, wait_for_model=False) as client:
        server = build_server(tool_set, client)
        # The SDK writes through `outgoing` only to refuse a malformed request.
        async with _Replies() as replies, stdio_server(requests, replies) as (incoming, outgoing), outgoing:
            await server.run(incoming, replies, server.create_initialization_options())


def _loop_can_watch_stdin() -> bool:
    mode = os.fstat(_STDIN).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
