"""Exa: its REST API with a key, and its MCP server without one."""

import html

from citelode.net.headers import retry_after
from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.providers.mcp_tool import tool_call, tool_result
from citelode.search.providers.page_text import joined, snippet_of
from citelode.search.query import Query
from citelode.search.refusals import ProviderError, broken_contract, by_account, keyless_limit, slow_down
from citelode.search.results import Hit
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit, seconds_until_reset
from citelode.upstream.messages import HttpReply, HttpRequest

# It has no paging and charges by the result, so each further page is a longer list, whose start is then skipped.
_PAGE_SIZES = (10, 30, 100)
# The default tool answers in a text format that a page could imitate. This one answers in the REST API's JSON.
_TOOL = "web_search_advanced_exa"
_KEYLESS_CONTENTS = {
    "enableHighlights": True,
    "highlightsMaxCharacters": 2000,
    "textMaxCharacters": 2000,  # or each result carries its whole page
    "maxAgeHours": -1,  # never crawl a page live, which would stall the search
}
# The source of its MCP server allows an address without a key 2 calls a second, and 50 a day.
_KEYLESS_RATE_LIMIT = RateLimit(0.5)
_ENVELOPE = ("requestId", "resolvedSearchType", "searchTime", "costDollars")
_NO_RESULTS = "No search results found"
_HIGHLIGHT_GAP = "\n...\n"
# Only the length of the wait tells the daily limit from the one for each second.
_LONGEST_RATE_LIMIT_WAIT = 60
_MAX_KEYED_WAIT = 3600


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    first, last = query.days
    wanted = query.included_domains
    search = {
        "query": query.text,
        "numResults": _PAGE_SIZES[cursor.page - 1],
        "category": "news" if query.type == "news" else None,
        "includeDomains": wanted,
        "excludeDomains": None if wanted else query.excluded_domains,
        "startPublishedDate": f"{first}T00:00:00.000Z" if first else None,
        "endPublishedDate": f"{last}T23:59:59.999Z" if last else None,
        "userLocation": query.region,
        "moderation": query.safe,
    }
    if not endpoint.key:
        return tool_call(endpoint, f"{endpoint.url}/mcp?tools={_TOOL}", _TOOL, search | _KEYLESS_CONTENTS)
    body = search | {"contents": {"highlights": True}}
    return HttpRequest(f"{endpoint.url}/search", headers={"x-api-key": endpoint.key}, json=body)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage:
    items = _rest_results(endpoint, reply) if endpoint.key else _tool_results(endpoint, reply)
    hits = tuple(_hit(item, query) for item in items)
    return ResultPage(hits, cursor.next_if(len(hits) >= _PAGE_SIZES[cursor.page - 1]))


def _rest_results(endpoint: Endpoint, reply: HttpReply) -> list[Fields]:
    body = reply.json
    if reply.status == 200 and body.holds_results(*_ENVELOPE):
        return body.each("results")
    detail = body.text("error")
    reset = seconds_until_reset(reply.headers)
    if reply.status == 429 and reset is not None:
        raise slow_down(detail, wait=min(max(reset, 1), _MAX_KEYED_WAIT))
    raise by_account(endpoint, reply, detail)


def _tool_results(endpoint: Endpoint, reply: HttpReply) -> list[Fields]:
    result = tool_result(endpoint, reply, lambda: _keyless_limit(endpoint, reply))
    if result.meta.get("ai.exa/rateLimited"):  # this refusal looks like a success in every other way
        raise _keyless_limit(endpoint, reply)
    if not result.data.holds_results(*_ENVELOPE) and not result.text.startswith(_NO_RESULTS):
        raise broken_contract()
    return result.data.each("results")


def _keyless_limit(endpoint: Endpoint, reply: HttpReply) -> ProviderError:
    wait = retry_after(reply.headers) or seconds_until_reset(reply.headers) or None
    is_daily = wait is not None and wait > _LONGEST_RATE_LIMIT_WAIT
    return keyless_limit(endpoint, "quota" if is_daily else "slow_down", wait=wait)


def _hit(item: Fields, query: Query) -> Hit:
    start_of_page = item.prose("text")
    highlights = [piece for each in item.each("highlights") for piece in each.prose().split(_HIGHLIGHT_GAP)]
    further_down = [piece for piece in highlights if piece not in start_of_page]
    return Hit(
        url=item.link("url"),
        title=item.text("title"),
        snippet=snippet_of(html.unescape(joined(highlights) or start_of_page), query),
        date=item.date("publishedDate"),
        text=joined([start_of_page, *further_down]),
        score=item.number("score"),
        author=item.text("author"),
        thumbnail=item.link("image"),
    )


PROVIDER = Provider(
    name="exa",
    url="https://api.exa.ai",
    keyless_url="https://mcp.exa.ai",
    keyless_allowance="about 50 searches a day",
    types=("web", "news"),
    filters=("freshness", "dates", "sites", "region", "safesearch"),
    last_page=len(_PAGE_SIZES),
    rate_limit=RateLimit(0.2, burst=3),
    rate_limit_for=lambda endpoint: None if endpoint.key else _KEYLESS_RATE_LIMIT,
    build=build,
    read=read,
)
