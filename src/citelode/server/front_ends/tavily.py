"""Tavily's `/search` and `/extract`, which its own clients, LibreChat and others call."""

import asyncio
import datetime
import functools
import time
import uuid
from collections.abc import Sequence

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.client import Client
from citelode.search.query import today
from citelode.server.front_ends import texts

_DEPTHS = {"ultra-fast": "quick", "fast": "quick", "basic": "normal", "advanced": "normal"}
_MOST_CHUNKS = 5
_MOST_DAYS = 36_500
# A client's `timeout` is also when it hangs up. This share of it is for reading, so that the pages in hand reach it.
_TIMEOUT_SHARE = 0.9


class SearchRequest(Request):
    query: str = argument(kinds.TEXT)
    max_results: int = argument(kinds.whole(0, 20), default=5)
    chunks_per_source: int = argument(kinds.whole(1, _MOST_CHUNKS), default=0)
    search_depth: str = argument(kinds.choice(*_DEPTHS), default="basic")
    include_raw_content: str = argument(kinds.choice("true", "false", "markdown", "text"), default="false")
    include_domains: Sequence[str] = argument(kinds.SITES, default=())
    exclude_domains: Sequence[str] = argument(kinds.SITES, default=())
    time_range: str = argument(kinds.FRESHNESS, default="")
    start_date: str = argument(kinds.LINE, default="")
    end_date: str = argument(kinds.LINE, default="")
    days: int = argument(kinds.whole(0, _MOST_DAYS), default=0)
    language: str = argument(kinds.LANGUAGE, default="")
    # `deep_search` has none of these filters.
    topic: str = argument(kinds.LINE, default="general")
    country: str = argument(kinds.LINE, default="")
    safe_search: bool = argument(kinds.FLAG, default=False)
    exact_match: bool = argument(kinds.FLAG, default=False)

    @property
    def freshness(self) -> str:
        if self.start_date or self.end_date:
            return f"{self.start_date}..{self.end_date}"
        if self.days and not self.time_range:
            return f"{today() - datetime.timedelta(self.days)}.."
        return self.time_range

    @property
    def unapplied(self) -> list[str]:
        names = [name for name in ("country", "safe_search", "exact_match") if getattr(self, name)]
        return names if self.topic == "general" else ["topic", *names]


class ExtractRequest(Request):
    urls: Sequence[str] = argument(kinds.addresses(texts.MAX_URLS))
    query: str = argument(kinds.LINE, default="")
    chunks_per_source: int = argument(kinds.whole(1, _MOST_CHUNKS), default=0)
    format: str = argument(kinds.choice("markdown", "text"), default="text")
    timeout: float = argument(kinds.NUMBER, default=60)


async def search(client: Client, request: SearchRequest) -> object:
    began = time.monotonic()
    found = []
    if request.max_results:
        found = await texts.search(
            client,
            request.query,
            request.max_results,
            chunks=request.chunks_per_source,
            notes=[f"Could not apply {', '.join(request.unapplied)}"] if request.unapplied else [],
            depth=_DEPTHS[request.search_depth],
            freshness=request.freshness,
            sites=[*request.include_domains, *(f"-{site}" for site in request.exclude_domains)],
            language=request.language,
        )
    results = await asyncio.gather(*(_result(client, each, request.include_raw_content) for each in found))
    return _reply(began, query=request.query, answer=None, follow_up_questions=None, images=[], results=results)


async def extract(client: Client, request: ExtractRequest) -> object:
    began = time.monotonic()
    read_page = functools.partial(
        texts.read,
        client,
        query=request.query,
        chunks=request.chunks_per_source,
        links=request.format == "markdown",
        seconds=request.timeout * _TIMEOUT_SHARE,
    )
    pages = await asyncio.gather(*map(read_page, request.urls))
    read = [page for page in pages if not page.failed]
    return _reply(
        began,
        results=[{"url": page.url, "title": page.title, "raw_content": page.text, "images": []} for page in read],
        failed_results=[{"url": page.url, "error": page.text} for page in pages if page.failed],
    )


async def _result(client: Client, found: texts.Result, raw_format: str) -> dict[str, object]:
    result = {"url": found.url, "title": found.title, "content": found.text, "score": found.score, "raw_content": None}
    if found.date:
        result["published_date"] = found.date.isoformat()
    # A page that the search did not read is not asked for by name either, which would get past its robots.txt.
    if raw_format != "false" and found.was_read:
        page = await texts.read(client, found.url, links=raw_format == "markdown")
        result["raw_content"] = None if page.failed else page.text
    return result


def _reply(began: float, **fields: object) -> dict[str, object]:
    return fields | {"response_time": round(time.monotonic() - began, 2), "request_id": str(uuid.uuid4())}
