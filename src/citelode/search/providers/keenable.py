"""Keenable, with a key or through its public endpoint."""

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.providers.page_text import snippet_of
from citelode.search.query import Query
from citelode.search.refusals import ProviderError, bad_key, by_account, keyless_limit, slow_down
from citelode.search.results import Hit
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

# It has no paging, so the second page is a longer list, whose start is then skipped.
_PAGE_SIZES = (20, 50)
_PAGE_TEXT_CHARS = 3000
_BRIEF_LIMITS = ("public_rate_limit_per_second", "rate_limit_per_second", "search_rate_limited")
# These come with 429, but concern only the site that the query is aimed at.
_RESTRICTED_SITE = ("public_domain_requires_api_key", "public_rate_limit_domain")


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    first, last = query.days
    domains = query.included_domains
    body = {
        "query": query.text,
        "max_results": _page_size(query, cursor),
        "site": domains[0] if len(domains) == 1 else None,  # several are left to our own filtering
        "exclude_domains": query.excluded_domains,
        "published_after": first,
        "published_before": last,
        "snippet_max_length": _PAGE_TEXT_CHARS,
        "disable_cards": True,  # or its own expiring "cards" can take the place of web pages
    }
    headers = {"X-Keenable-Title": "Citelode"}
    if endpoint.key:
        return HttpRequest(f"{endpoint.url}/v1/search", headers=headers | {"X-API-Key": endpoint.key}, json=body)
    return HttpRequest(f"{endpoint.url}/v1/search/public", headers=headers, json=body)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage:
    body = reply.json
    if reply.status != 200 or not body.holds_results("query"):
        raise _refusal(endpoint, reply, body)
    hits = tuple(_hit(item, query) for item in body.each("results"))
    size = _page_size(query, cursor)
    return ResultPage(hits, cursor.next_if(len(hits) >= size and size < _PAGE_SIZES[-1]))


def _page_size(query: Query, cursor: Cursor) -> int:
    """Where our own filtering will thin the list, the longest is asked for at once."""
    wanted = query.site_filter.included
    if len(wanted) > 1 or any(part.folder for part in wanted):
        return _PAGE_SIZES[-1]
    return _PAGE_SIZES[cursor.page - 1]


def _refusal(endpoint: Endpoint, reply: HttpReply, body: Fields) -> ProviderError:
    code = body.text("code")
    message = body.text("message") or body.text("error")
    wait = body.number("retry_after_seconds")
    if code in _RESTRICTED_SITE:
        return ProviderError("rejected", "it restricts this site without a key", advice="Set KEENABLE_API_KEY")
    if code in _BRIEF_LIMITS:
        return slow_down(message, wait=wait or 1)
    if code == "public_rate_limit_hourly":
        return keyless_limit(endpoint, "quota", wait=wait)
    if endpoint.key and code == "credentials_forbidden":
        return bad_key(endpoint, message)
    if code == "search_overloaded":
        return ProviderError("outage", "the service is overloaded", wait=wait)
    return by_account(endpoint, reply, message)


def _hit(item: Fields, query: Query) -> Hit:
    text = item.prose("snippet")
    return Hit(
        url=item.link("url"),
        title=item.text("title"),
        snippet=snippet_of(text, query) or item.text("description"),
        date=item.date("published_at"),  # `acquired_at` is only the day of the crawl
        text=text,
    )


PROVIDER = Provider(
    name="keenable",
    url="https://api.keenable.ai",
    keyless_allowance="1,000 searches an hour",
    types=("web",),
    filters=("freshness", "dates", "sites"),
    last_page=len(_PAGE_SIZES),
    rate_limit=RateLimit(0.125, burst=3, published=True),  # with the burst, under its 10 in any one second
    build=build,
    read=read,
)
