"""Clients that make mixed calls over HTTP, each of which has one right answer."""

import asyncio
import functools
import itertools
import json
import random
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from benchmarks.bench import Bench
from citelode.convert.dispatch import convert
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions

USUAL_MIX = {"search": 50, "repeated search": 15, "read": 28, "pdf": 4, "deep_search": 3}
_SHORTCUTS = ("ranked by keywords only", "fewer passages were ranked", "not waited for")
_marks = itertools.count(100)


@dataclass(frozen=True)
class Outcome:
    kind: str
    port: int
    began: float
    ended: float
    verdict: Literal["right", "wrong", "error", "refused", "lost"]
    text: str = ""
    """The start of an answer that is not right."""
    shortcut: str = ""
    """What an answer says that it left undone, if anything."""


async def crowd(bench: Bench, ports: Sequence[int], clients: int, seconds: float, mix: dict[str, int]) -> list[Outcome]:
    """Each client calls again as soon as it has its answer, and after a refusal once Retry-After has passed."""
    outcomes: list[Outcome] = []
    names, until = _readable(bench), time.monotonic() + seconds

    async def client(number: int) -> None:
        dice, connection = random.Random(number), _Connection(ports, number)
        await asyncio.sleep(dice.random())
        while (began := time.monotonic()) < until:
            (kind,) = dice.choices(list(mix), list(mix.values()))
            mark = f"mark{dice.randrange(20) if kind == 'repeated search' else next(_marks)}"
            port = connection.port
            verdict, text = await connection.call(*_call(kind, mark, bench.site, dice.choice(names)))
            if verdict == "right" and set(re.findall(r"mark\d+", text)) != {mark}:
                verdict = "wrong"
            shortcut = next((words for words in _SHORTCUTS if words in text), "")
            shown = "" if verdict == "right" else text[:300]
            outcomes.append(Outcome(kind, port, began, time.monotonic(), verdict, shown, shortcut))
            if verdict == "refused":
                await asyncio.sleep(1 + dice.random() / 2)
        connection.close()

    await asyncio.gather(*map(client, range(clients)))
    return outcomes


@functools.cache
def _readable(bench: Bench) -> list[str]:
    """Pages that need no browser, so that every error counts against the server."""
    names = bench.draw(list(bench.data.urls), 300)
    return [name for name in names if not convert(Document(bench.data.page(name)), ConvertOptions(scope="page")).shell]


def _call(kind: str, mark: str, site: str, page: str) -> tuple[str, dict[str, Any]]:
    if kind == "deep_search":
        return kind, {"query": f"What opens the locker named {mark}?", "depth": "quick"}
    if kind == "read":
        return "read_page", {
            "url": f"{site}/page/{page}?mark={mark}",
            "scope": "page",
            "find": "locker named",
            "render": "never",
        }
    if kind in ("pdf", "app"):
        return "read_page", {"url": f"{site}/marked/{kind}?mark={mark}"}
    return "search_web", {"query": mark}


class _Connection:
    """Just enough HTTP/1.1 for these servers, since a real client would take the cores that they need.

    Like a load balancer, it moves to the next replica when one is gone.
    """

    def __init__(self, ports: Sequence[int], turn: int) -> None:
        self._ports, self._turn = ports, turn
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    @property
    def port(self) -> int:
        return self._ports[self._turn % len(self._ports)]

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[Any, str]:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        try:
            status, body = await self._post(json.dumps(message).encode())
        except (OSError, asyncio.IncompleteReadError):
            self.close()
            self._turn += 1
            return "lost", ""
        if status in (429, 503):
            return "refused", ""
        result = json.loads(body.rpartition(b"\ndata: ")[2])["result"]
        return "error" if result["isError"] else "right", result["content"][0]["text"]

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        reader, writer = self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(
            b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        if length := re.search(rb"content-length: (\d+)", head):
            return int(head[9:12]), await reader.readexactly(int(length[1]))
        chunks = []
        while len(chunk := await reader.readexactly(int(await reader.readuntil(b"\n"), 16) + 2)) > 2:
            chunks.append(chunk[:-2])
        return int(head[9:12]), b"".join(chunks)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None
