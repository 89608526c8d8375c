"""Parallel's search, through its MCP server, with a key or in its free tier."""

import dataclasses
import uuid

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.providers.mcp_tool import tool_call, tool_result
from citelode.search.providers.page_text import joined, snippet_of
from citelode.search.query import Query
from citelode.search.query_text import shortened
from citelode.search.refusals import ProviderError, broken_contract, keyless_limit, slow_down
from citelode.search.results import Hit
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

# The one-POST call has been seen to work only at this address, which the vendor now calls legacy.
_LEGACY_URL = "https://search.parallel.ai"
_CALL_NOT_SERVED = (400, 401, 404, 405, 406, 410)
_MAX_OBJECTIVE_CHARS = 5000
_MAX_KEYWORD_CHARS = 200
# Its refusal names no wait. A spent burst has been seen to clear after three and a half minutes.
_FREE_TIER_WAIT_SECONDS = 240
# The free tier counts by this id, so it stays the same for the life of the process.
_SESSION_ID = uuid.uuid4().hex


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    arguments = {
        "objective": _objective(query),
        "search_queries": [shortened(query.text, _MAX_KEYWORD_CHARS, PROVIDER.max_query_words)],
        "session_id": _SESSION_ID,
    }
    return tool_call(endpoint, f"{endpoint.url}/mcp", "web_search", arguments)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage | HttpRequest:
    if reply.request.url == f"{PROVIDER.url}/mcp" and reply.status in _CALL_NOT_SERVED:
        return dataclasses.replace(reply.request, url=f"{_LEGACY_URL}/mcp")
    result = tool_result(endpoint, reply, lambda: _rate_limited(endpoint))
    if not result.data.holds_results("search_id"):
        raise broken_contract()
    return ResultPage(tuple(_hit(item, query) for item in result.data.each("results")))


def _objective(query: Query) -> str:
    """It has no filters, but heeds wishes in plain words. Hits are checked against `sites` either way."""
    sites = [part.domain + part.folder for part in query.site_filter.included]
    if not sites:
        return query.text
    return f"{query.text}\n\nUse only pages from {', '.join(sites)}."[:_MAX_OBJECTIVE_CHARS]


def _rate_limited(endpoint: Endpoint) -> ProviderError:
    if endpoint.key:
        return slow_down()
    return keyless_limit(endpoint, "slow_down", wait=_FREE_TIER_WAIT_SECONDS)


def _hit(item: Fields, query: Query) -> Hit:
    text = joined(excerpt.prose() for excerpt in item.each("excerpts"))
    return Hit(
        url=item.link("url"),
        title=item.text("title"),
        snippet=snippet_of(text, query),
        date=item.date("publish_date"),
        text=text,
    )


PROVIDER = Provider(
    name="parallel",
    url="https://mcp.parallel.ai",
    keyless_allowance="light use, of no published size",
    types=("web",),
    filters=(),
    rate_limit=RateLimit(1, burst=5),
    storable=False,
    single_user=True,
    build=build,
    read=read,
)
