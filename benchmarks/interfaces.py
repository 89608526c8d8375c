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
from benchmarks.bench import CITELODE, Bench, Stdio, cpu_seconds, megabytes, percentile, report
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


def front_ends(bench: Bench) -> None:
    """The JSON routes, each beside the same work through `/mcp`. No page or search is in the cache."""
    by_size = sorted(bench.data.urls, key=lambda name: bench.data.path(name).stat().st_size)
    serial = itertools.count()
    questions = [each["question"] for each in bench.draw(bench.data.questions, 15)]

    def batches(names: list[str], size: int) -> list[list[str]]:
        drawn = itertools.cycle(bench.draw(names, 60))
        return [[f"{bench.site}/page/{next(drawn)}?n={next(serial)}" for _ in range(size)] for _ in range(9)]

    def timed(what: str, send: Callable[[Any], object], inputs: list[Any]) -> None:
        subprocess.run([CITELODE, "clear-cache"], stdout=subprocess.DEVNULL, check=True)
        before = cpu_seconds(server.process.pid)
        seconds = []
        for each in inputs:
            began = time.perf_counter()
            send(each)
            seconds.append(time.perf_counter() - began)
        cpu = (cpu_seconds(server.process.pid) - before) / len(inputs)
        report(what, ms=1000 * median(seconds), cpu_ms=1000 * cpu, MB=megabytes(server.process.pid))

    with HttpServer(SEARXNG_URL=bench.site) as server, httpx2.Client(base_url=server.base, timeout=60) as client:

        def route(path: str, field: str, **fields: object) -> Callable[[Any], object]:
            return lambda value: client.post(path, json={field: value, **fields}).raise_for_status()

        for question in questions[:3]:  # the models and the workers start
            server.call("deep_search", query=question)
        timed("/mcp deep_search", lambda query: server.call("deep_search", query=query, max_chars=4500), questions)
        timed("/open-webui/search, 3 results", route("/open-webui/search", "query", count=3), questions)
        timed("/tavily/search, 5 results", route("/tavily/search", "query"), questions)
        with_pages = route("/tavily/search", "query", max_results=20, include_raw_content=True)
        timed("/tavily/search, 20 results with their pages", with_pages, questions)
        sizes = {
            "a middling page": (by_size[len(by_size) * 2 // 5 : len(by_size) * 3 // 5], 1),
            "20 pages of the largest 3%": (by_size[-len(by_size) * 3 // 100 :], 20),
        }
        for what, (names, size) in sizes.items():
            timed(f"/mcp read_page, {what}", lambda urls: server.call("read_page", url=urls), batches(names, size))
            for path in ("/open-webui/load", "/tavily/extract"):
                timed(f"{path}, {what}", route(path, "urls"), batches(names, size))


def slow_web(bench: Bench) -> None:
    """The search takes 0.2 s and each page 0.3 s. But one page never answers, or the one with the answer takes 4 s."""
    for mode in ("one-dead", "answer-late"):
        seconds, given_up = [], 0
        with Stdio([CITELODE, "serve"], SEARXNG_URL=f"{bench.site}/{mode}") as server:
            for each in bench.draw(bench.data.questions, 30):
                began = time.perf_counter()
                given_up += "not waited for" in server.call("deep_search", {"query": each["question"]})[0]
                seconds.append(time.perf_counter() - began)
        within = sum(each < 3 for each in seconds)
        report(f"{mode}, 30 questions", s=median(seconds), worst_s=max(seconds), within_3_s=within, given_up=given_up)


def _seconds(call: Call, tool: str, arguments: dict[str, Any]) -> float:
    began = time.perf_counter()
    call(tool, arguments)
    return time.perf_counter() - began


@contextlib.contextmanager
def _library(bench: Bench) -> Iterator[tuple[Call, int]]:
    with asyncio.Runner() as runner:
        web = citelode.Client(files=True)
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
