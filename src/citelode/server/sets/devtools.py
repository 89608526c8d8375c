"""`internet_search`, as mcp-devtools has it."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.arguments.requests import MOST_CHARS, PROVIDER, SEARCH_TYPE
from citelode.client import Client
from citelode.core.budget import largest_fitting
from citelode.core.output import as_json
from citelode.errors import SearchError, SettingsError
from citelode.search.offer import offered
from citelode.search.results import Hit, Search, SearchFailedError
from citelode.server.sets.stand_in import SECONDS_FOR_OPERATIONS, with_providers
from citelode.server.tool import Tool, ToolSet
from citelode.settings import Settings

# The original has no ceiling. This one is far above what a call has time for.
_MOST_QUERIES = 1000
_QUERIES_IN_A_SEARCH = 10  # what `Client.search` takes
_REQUESTS_A_SECOND = "1"  # the original's default, for every provider
_DISTINCT_QUERIES = kinds.queries(_MOST_QUERIES)


def _queries_with_repeats(value: object) -> tuple[str, ...]:
    """A query that is given twice is searched once, but the reply has an entry for each."""
    distinct = _DISTINCT_QUERIES.read(value)
    given = [kinds.LINE.read(item) for item in kinds.listed(value) or distinct if item is not None]
    if len(given) > _MOST_QUERIES:
        raise ValueError(f"a list of at most {_MOST_QUERIES} items")
    return tuple(query for query in given if query in distinct)


class _InternetSearch(Request):
    query: Sequence[str] = argument(
        replace(_DISTINCT_QUERIES, read=_queries_with_repeats), "The queries, which run in parallel."
    )
    type: Any = argument(SEARCH_TYPE, default="web")
    provider: str = argument(PROVIDER, "Use only this one, with no fallback.", default="")
    count: int = argument(kinds.whole(1, 50), "Results for each query.", default=5)
    freshness: str = argument(kinds.FRESHNESS, "pd, pw, pm, py, or YYYY-MM-DDtoYYYY-MM-DD.", default="")
    offset: int = argument(kinds.whole(0), "Pages of `count` results to skip.", default=0)
    start: int = argument(kinds.whole(0), "Results to skip.", default=0)
    time_range: str = argument(kinds.FRESHNESS, "day, week, month or year.", default="")


def build(environ: Mapping[str, str]) -> ToolSet:
    variables = dict(environ)
    warnings = []
    if not variables.get("INTERNET_SEARCH_RATE_LIMIT"):
        variables["INTERNET_SEARCH_RATE_LIMIT"] = _REQUESTS_A_SECOND
    try:  # mcp-devtools starts without a SearXNG whose address is wrong
        Settings.from_environment({"SEARXNG_BASE_URL": variables.get("SEARXNG_BASE_URL", "")})
    except SettingsError as error:
        del variables["SEARXNG_BASE_URL"]
        warnings.append(f"{error} It is ignored.")
    settings = Settings.from_environment(variables)
    settings = with_providers(settings, first=["brave", "google", "kagi"], last=["duckduckgo"])
    offer = offered(settings)
    tool = Tool(
        "internet_search",
        "Search the internet with one or more queries. Returns JSON with each query's results.",
        _InternetSearch,
        _internet_search,
        choices={"type": offer.types, "provider": offer.providers},
    )
    instructions = "Use internet_search to find pages, news, images, videos and places."
    return ToolSet(settings, [tool], instructions, warnings=warnings)


async def _internet_search(client: Client, request: _InternetSearch) -> str:
    queries = list(dict.fromkeys(request.query))
    searches: list[Search] = []
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_FOR_OPERATIONS):
            for start in range(0, len(queries), _QUERIES_IN_A_SEARCH):
                searches += await _searches(client, queries[start : start + _QUERIES_IN_A_SEARCH], request)
    searches += [Search(query=query, error="no time was left for it") for query in queries[len(searches) :]]
    by_query = dict(zip(queries, searches, strict=True))
    reply = _reply([by_query[query] for query in request.query], request.count)
    if all(search.error for search in searches):
        raise SearchError(reply)
    return reply


async def _searches(client: Client, queries: list[str], request: _InternetSearch) -> Sequence[Search]:
    try:
        results = await client.search(
            queries[0],
            more_queries=queries[1:],
            type=request.type,
            provider=request.provider,
            count=request.count,
            freshness=request.freshness or request.time_range,
            offset=request.start + request.offset * request.count,
        )
    except SearchFailedError as failed:
        return failed.searches
    return results.searches


def _reply(searches: Sequence[Search], most_results: int) -> str:
    """The JSON reply, with fewer results for each query if that is what fits."""
    failed = sum(bool(search.error) for search in searches)
    summary = {"total": len(searches), "successful": len(searches) - failed, "failed": failed}

    def reply_with(count: int) -> str:
        return as_json({"searches": [_search_entry(search, count) for search in searches], "summary": summary})

    return largest_fitting(reply_with, most_results, MOST_CHARS) or reply_with(1)


def _search_entry(search: Search, count: int) -> dict[str, Any]:
    errors = [str(failure) for failure in search.failures]
    if search.error:
        reasons = "; ".join(errors) or search.error
        return {"query": search.query, "error": f"all providers failed: {reasons}", "results": []}

    results = [_result_entry(hit) for hit in search.hits[:count]]
    entry: dict[str, Any] = {"query": search.query, "provider": search.provider, "results": results}
    if any(failure.provider != search.provider for failure in search.failures):
        entry["fallback_used"] = True
        entry["original_provider_errors"] = errors
    notes = list(search.notes)
    if len(search.hits) > count:
        notes.append("More results were found than fit in one reply.")
    if notes:
        entry["notes"] = notes
    return entry


def _result_entry(hit: Hit) -> dict[str, Any]:
    metadata = {name: value for name, value in hit.to_dict().items() if name not in ("title", "url", "snippet")}
    return {"title": hit.title, "url": hit.url, "description": hit.snippet, "metadata": metadata}
