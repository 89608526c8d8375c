"""The web, on loopback: real pages and a SearXNG that finds them. It runs as a process of its own."""

import asyncio
import collections
import functools
import itertools
import random
import re
import sys
import time
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from benchmarks.data import Data
from tests.support.documents import pdf

SNIPPET = (
    "A sentence or two from the page, of about the length that a search engine gives, with some of the words. " * 2
)
_LOGGED_PATHS = 1000


def application(data: Data, published: Path) -> ASGIApp:
    names, serial = list(data.urls), itertools.count()
    gold = {each["question"]: each["gold_page"] for each in data.questions}
    pages_for = {each["question"]: each["page_ids"] for each in data.questions}
    body = functools.lru_cache(400)(data.page)
    arrivals: list[float] = []
    given_results: dict[str, list[str]] = {}
    paths: collections.deque[str] = collections.deque(maxlen=_LOGGED_PATHS)

    async def page(request: Request) -> Response:
        await asyncio.sleep(float(request.query_params.get("delay", 0)))
        mark = request.query_params.get("mark")
        content = body(request.path_params["name"])
        if mark:
            content = re.sub(rb"(?i)<body[^>]*>|\Z", rb"\g<0>" + f"<p>{fact(mark)}</p>".encode(), content, count=1)
        return Response(content, headers={"Content-Type": "text/html"})

    async def marked(request: Request) -> Response:
        text = fact(request.query_params["mark"])
        if request.path_params["kind"] == "pdf":
            return Response(pdf([text]), media_type="application/pdf")
        if request.path_params["kind"] == "app":
            return HTMLResponse(f"<html><div id=root></div><script>root.innerHTML='<p>{text} {SNIPPET}</p>'</script>")
        return HTMLResponse(f"<html><title>Lockers</title><p>{text}</p><p>{SNIPPET}</p></html>")

    async def search(request: Request) -> Response:
        """A known question finds its own pages first. `results:N` in a query sets the length of the list."""
        query, mode = request.query_params["q"], request.path_params.get("mode")
        if mode == "hung":
            await asyncio.sleep(20)
        if mode == "slow":
            await asyncio.sleep(0.5)
        if mode == "paced":
            arrivals.append(time.monotonic())
        base, dice = str(request.base_url), random.Random(query)
        known = pages_for.get(query, [])
        count = int(found[1]) if (found := re.search(r"results:(\d+)", query)) else 12 if known else 20
        chosen = [*known, *dice.sample(names, count)][:count]
        # A new address each time keeps the page cache out of the measurement.
        urls = given_results.get(query) or [f"{base}page/{name}?n={next(serial)}" for name in chosen]
        titles = [f"Result {number} for {query}" for number in range(1, len(urls) + 1)]
        if mode in ("one-dead", "answer-late"):  # pages take 0.3 s, but for one
            await asyncio.sleep(0.2)
            is_gold = [f"/{gold[query]}?" in url for url in urls]
            odd, seconds = (is_gold.index(True), 4) if mode == "answer-late" else (is_gold.index(False), 60)
            urls = [f"{url}&delay={seconds if at == odd else 0.3}" for at, url in enumerate(urls)]
            titles = [data.rows[name]["title"] or "" for name in chosen]
        if mark := re.search(r"mark\d+", query):
            urls[0] = f"{base}marked/html?mark={mark[0]}"
        results = [
            {"url": url, "title": titles[n - 1], "content": SNIPPET, "engines": ["a"], "score": 1 / n}
            for n, url in enumerate(urls, 1)
        ]
        return JSONResponse(
            {"query": query, "results": results if request.query_params.get("pageno", "1") == "1" else []}
        )

    async def paced(request: Request) -> Response:
        return JSONResponse(arrivals)

    async def give_results(request: Request) -> Response:
        given_results.update(await request.json())
        return Response()

    async def requests(request: Request) -> Response:
        """The paths asked for since the last look."""
        *earlier, _ = paths
        paths.clear()
        return JSONResponse(earlier)

    routes = {"/page/{name}": page, "/marked/{kind}": marked, "/search": search, "/{mode}/search": search}
    routes |= {"/arrivals": paced, "/results": give_results, "/requests": requests}
    folders = {"/manuals": data.manuals, "/published": published}
    site = Starlette(
        routes=[Route(path, route, methods=["GET", "PUT"]) for path, route in routes.items()]
        + [Mount(path, StaticFiles(directory=each, html=True, follow_symlink=True)) for path, each in folders.items()]
    )

    async def logged(scope: Scope, receive: Receive, send: Send) -> None:
        paths.append(scope.get("path", ""))
        await site(scope, receive, send)

    return logged


def fact(mark: str) -> str:
    return f"The locker named {mark} opens with the brass key."


if __name__ == "__main__":
    folder, manuals, published = map(Path, sys.argv[2:])
    app = application(Data(folder, manuals), published)
    uvicorn.run(app, port=int(sys.argv[1]), log_level="critical", timeout_keep_alive=120, timeout_graceful_shutdown=1)
