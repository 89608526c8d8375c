"""Each feature through each interface, on small and large inputs."""

import asyncio
import contextlib
import itertools
import subprocess
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import httpx2

import citelode
from benchmarks.bench import CITELODE, Bench, Stdio, megabytes, percentile, report
from tests.support.programs import HttpServer

Call = Callable[[str, dict[str, Any]], object]
"""Calls a tool, by its MCP name."""


def run(bench: Bench) -> None:
    by_size = sorted(bench.data.urls, key=lambda name: bench.data.path(name).stat().st_size)
    serial = itertools.count()

    def reads(names: list[str]) -> list[dict[str, Any]]:
        return [{"url": f"{bench.site}/page/{name}?n={next(serial)}"} for name in bench.draw(names, 15)]

    def searches(count: int) -> list[dict[str, Any]]:
        return [{"query": f"query {next(serial)} results:{count}", "count": count} for _ in range(15)]

    for interface, opened in {"library": _library, "command": _command, "stdio": _stdio, "HTTP": _http}.items():
        questions = [{"query": each["question"]} for each in bench.draw(bench.data.questions, 33)]
        work = {
            "search, 8 results": ("search_web", searches(8)),
            "search, 50 results": ("search_web", searches(50)),
            "read, a middling page": ("read_page", reads(by_size[len(by_size) * 2 // 5 : len(by_size) * 3 // 5])),
            "read, a page of the largest 3%": ("read_page", reads(by_size[-len(by_size) * 3 // 100 :])),
            "deep_search, twelve pages": ("deep_search", questions[:13] if interface == "command" else questions),
        }
        subprocess.run([CITELODE, "clear-cache"], stdout=subprocess.DEVNULL, check=True)
        with opened(bench) as (call, pid):
            for what, (tool, calls) in work.items():
                timed = [(_seconds(call, tool, arguments), megabytes(pid) if pid else 0.0) for arguments in calls][3:]
                seconds, memory = zip(*timed, strict=True)
                size = {"MB": max(memory)} if pid else {}
                report(
                    f"{interface}: {what}", ms=1000 * median(seconds), p90_ms=1000 * percentile(seconds, 0.9), **size
                )
    _slow_web(bench)


def _slow_web(bench: Bench) -> None:
    """Pages that take 0.3 s, and one that never answers."""
    seconds = []
    with Stdio([CITELODE, "serve"]) as server:
        for each in bench.draw(bench.data.questions, 20):
            hung = next(name for name in each["page_ids"] if name != each["gold_page"])
            urls = [f"{bench.site}/page/{name}?delay={60 if name == hung else 0.3}" for name in each["page_ids"]]
            began = time.perf_counter()
            server.call("deep_search", {"query": each["question"], "urls": urls})
            seconds.append(time.perf_counter() - began)
    report("stdio: deep_search, one page hangs", s=median(seconds), within_3_s=f"{sum(s < 3 for s in seconds)} of 20")


def _seconds(call: Call, tool: str, arguments: dict[str, Any]) -> float:
    began = time.perf_counter()
    call(tool, arguments)
    return time.perf_counter() - began


@contextlib.contextmanager
def _library(bench: Bench) -> Iterator[tuple[Call, int]]:
    with asyncio.Runner() as runner:
        web = citelode.Client()
        methods = {"search_web": web.search, "read_page": web.read, "deep_search": web.deep_search}

        def call(tool: str, arguments: dict[str, Any]) -> None:
            with contextlib.suppress(citelode.ReadError):
                str(runner.run(methods[tool](**arguments)))

        yield call, 0
        runner.run(web.aclose())


@contextlib.contextmanager
def _command(bench: Bench) -> Iterator[tuple[Call, int]]:
    def call(tool: str, arguments: dict[str, Any]) -> None:
        (_, subject), *options = arguments.items()
        command = {"search_web": "search", "read_page": "read", "deep_search": "ask"}[tool]
        words = [CITELODE, command, *(f"--{name}={value}" for name, value in options), "--", subject]
        subprocess.run(words, capture_output=True, check=False)

    yield call, 0


@contextlib.contextmanager
def _stdio(bench: Bench) -> Iterator[tuple[Call, int]]:
    with Stdio([CITELODE, "serve"]) as server:
        yield server.call, server.process.pid


@contextlib.contextmanager
def _http(bench: Bench) -> Iterator[tuple[Call, int]]:
    accept = {"Accept": "application/json, text/event-stream"}
    with HttpServer(SEARXNG_URL=bench.site) as server, httpx2.Client(headers=accept, timeout=60) as client:

        def call(tool: str, arguments: dict[str, Any]) -> None:
            message = {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"name": tool, "arguments": arguments},
            }
            client.post(server.url, json=message).raise_for_status()

        yield call, server.process.pid
