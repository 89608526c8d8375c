"""The four tools of the Serper-based websearch server."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from citelode.arguments import kinds
from citelode.arguments.declare import Request, argument
from citelode.client import Client
from citelode.core.framing import our_line
from citelode.errors import ReadError, SettingsError, UsageError
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.search_web.result import SearchResults
from citelode.search.offer import offered
from citelode.search.results import Search
from citelode.server.sets.stand_in import COMMON_ADVICE, SECONDS_FOR_OPERATIONS, with_providers
from citelode.server.tool import Tool, ToolSet, explained
from citelode.settings import Settings
from citelode.store.base import key_for

_PAGE_CHARS = 15_000
# How long a search can be followed up, as in the original.
_FOLLOW_UP_SECONDS = 600


def _query() -> Any:
    return argument(kinds.LINE, "The search query; for a follow-up, the same as before.")


def _count() -> Any:
    return argument(kinds.whole(1, 50), "How many results to return.", default=3)


def _dynamic() -> Any:
    return argument(kinds.FLAG, "Run the page's JavaScript in a browser.", default=False)


def _offset() -> Any:
    return argument(kinds.whole(0), "Character to start from, to continue a long page.", default=0)


class _Search(Request):
    query: str = _query()
    resultCount: int = _count()
    fetchContent: bool = argument(kinds.FLAG, "Also read the first result.", default=True)
    useDynamicRendering: bool = _dynamic()


class _FetchUrl(Request):
    url: str = argument(kinds.TEXT, "The address to read.")
    useDynamicRendering: bool = _dynamic()
    offset: int = _offset()


class _FetchResult(Request):
    query: str = _query()
    resultIndex: int = argument(kinds.whole(1), "The result's number, from 1.")
    useDynamicRendering: bool = _dynamic()
    offset: int = _offset()


class _MoreResults(Request):
    query: str = _query()
    startIndex: int = argument(kinds.whole(1), "The number of the first result to return.", default=4)
    resultCount: int = _count()


def build(environ: Mapping[str, str]) -> ToolSet:
    settings = Settings.from_environment(environ)
    settings = with_providers(settings, first=["serper"], last=[])
    offered(settings)  # a provider that lacks its key is an error now, not at the first call
    tools = (
        Tool("search", "Search the web, and read the first result.", _Search, _search),
        Tool("fetch-url", "Read a known address as Markdown.", _FetchUrl, _fetch_url),
        Tool("fetch-search-result", "Read one result of an earlier search.", _FetchResult, _fetch_result),
        Tool("more-search-results", "List further results of an earlier search.", _MoreResults, _more_results),
    )
    instructions = "Start with search, then take one of the options that its result ends with."
    return ToolSet(settings, tools, instructions, COMMON_ADVICE)


async def _search(client: Client, request: _Search) -> str:
    deadline = asyncio.get_running_loop().time() + SECONDS_FOR_OPERATIONS
    search = await _results(client, request.query, offset=0, count=request.resultCount)
    await client.storage.shared.set(_key_of(request.query), b"searched", _FOLLOW_UP_SECONDS)
    parts = [_listing(search)]
    if request.fetchContent and search.hits:
        try:
            async with asyncio.timeout_at(deadline):
                page = await _first_page(client, search, render=request.useDynamicRendering)
        except ReadError as error:
            page = explained(error, COMMON_ADVICE)
        except TimeoutError:
            page = "No time was left to read it."
        parts.append(f"Content of result 1:\n{page}")
    parts.append(_follow_up_options(search))
    return "\n\n".join(parts)


async def _first_page(client: Client, search: Search, *, render: bool) -> str:
    """Quoted, since bare text could pass for results or options. Only the fetch tools can go on from where it ends."""
    excerpt = await _read(client, search.hits[0].url, render=render)
    text = replace(excerpt, remaining="").as_quotation()
    if not excerpt.remaining:
        return text
    how = f"fetch-search-result with resultIndex=1 and offset={excerpt.next_offset} continues"
    return f"{text}\n\n{our_line(f'{excerpt.remaining}; {how}')}"


async def _fetch_url(client: Client, request: _FetchUrl) -> str:
    return str(await _read(client, request.url, render=request.useDynamicRendering, offset=request.offset))


async def _fetch_result(client: Client, request: _FetchResult) -> str:
    search = await _follow_up(client, request.query, offset=request.resultIndex - 1, count=1)
    if not search.hits:
        raise UsageError(f"That search has no result {request.resultIndex}", advice="Give a lower `resultIndex`.")
    return str(await _read(client, search.hits[0].url, render=request.useDynamicRendering, offset=request.offset))


async def _more_results(client: Client, request: _MoreResults) -> str:
    search = await _follow_up(client, request.query, offset=request.startIndex - 1, count=request.resultCount)
    return f"{_listing(search)}\n\n{_follow_up_options(search)}"


async def _follow_up(client: Client, query: str, *, offset: int, count: int) -> Search:
    """A mistyped query would start a paid search, whose numbers are not those that the caller has seen."""
    if not await client.storage.shared.get(_key_of(query)):
        cause = "No search was made for this query in the last 10 minutes"
        raise UsageError(cause, advice="Repeat an earlier query exactly, or call search first.")
    return await _results(client, query, offset=offset, count=count)


def _key_of(query: str) -> str:
    return key_for("searched", query)


async def _results(client: Client, query: str, *, offset: int, count: int) -> Search:
    if not client.settings.providers:  # as in the original, no query goes to a party that the user has not chosen
        raise SettingsError(
            "SERPER_API_KEY is not set", advice="Set it, or list other providers in CITELODE_PROVIDERS."
        )
    results = await client.search(query, offset=offset, count=count)
    return results.searches[0]


async def _read(client: Client, url: str, *, render: bool, offset: int = 0) -> Excerpt:
    reading = await client.read(url, render="always" if render else "auto", offset=offset, max_chars=_PAGE_CHARS)
    return reading.excerpts[0]


def _listing(search: Search) -> str:
    """Without the hint about `offset`, which these tools lack. The options say how to go on."""
    return str(SearchResults((replace(search, next_offset=None),)))


def _follow_up_options(search: Search) -> str:
    lines = ["Options:"]
    if search.hits:
        lines.append("- Read a result: fetch-search-result with the same query and its number as resultIndex.")
    if search.next_offset:
        lines.append(f"- See more: more-search-results with the same query and startIndex={search.next_offset + 1}.")
    lines.append("- Refine the query: search again with other words.")
    return "\n".join(lines)
