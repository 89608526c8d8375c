"""Kagi's Search API, version 1."""

import datetime
import re

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.query import DateRange, Query
from citelode.search.refusals import ProviderError, bad_key, by_account, spent_quota
from citelode.search.results import Answer, Hit, Infobox
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

_WORKFLOWS = {"web": "search", "news": "news", "image": "images", "video": "videos"}
# Kagi takes `@word` for a site's shortcut and `!word` for a redirect, so a decorator's name must be quoted.
_SHORTCUT = re.compile(r'(?<!\S)[@!]\w[^\s"]*')
_DAY = datetime.timedelta(days=1)
# A spent balance and a rate limit share one status, so this is a guess from the words.
_SPENT_BALANCE = re.compile(r"(?i)credit|balance|quota|billing|funds|usage")


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    after, before = _open_range(query)
    # No `limit`: it trims a page without moving the next one up, so paging would skip results.
    body = {
        "query": _SHORTCUT.sub(r'"\g<0>"', query.text),
        "workflow": _WORKFLOWS[query.type],
        "page": cursor.page,
        "safe_search": query.safe,
        "filters": {"region": query.region.lower(), "after": after, "before": before},
        "lens": {"sites_included": query.included_domains, "sites_excluded": query.excluded_domains},
    }
    headers = {"Authorization": f"Bearer {endpoint.key}"}
    return HttpRequest(f"{endpoint.url}/api/v1/search", headers=headers, json=body)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage:
    body = reply.json
    errors = body.each("errors") or body.each("error")  # its server says the one, its specification the other
    if reply.status != 200 or not body.has_any("meta", "data") or (errors and not body.get("data")):
        raise _refusal(endpoint, reply, errors[0] if errors else Fields(None))
    is_paged = query.type != "image"
    if cursor.page > 1 and not is_paged:
        return ResultPage()
    data = body.at("data")
    hits = tuple(_hit(item, query) for item in data.each("search" if query.type == "web" else query.type))
    return ResultPage(
        hits,
        cursor.next_if(hits and is_paged),
        answers=tuple(map(_answer, data.each("direct_answer"))),
        infoboxes=tuple(map(_infobox, data.each("infobox"))),
        suggestions=tuple(item.markup("title") for item in data.each("related_search")),
    )


def _open_range(query: Query) -> DateRange:
    """Its "after" and "before" may leave out the days that they name, so a range is sent a day wider at each end."""
    first, last = query.days
    if not query.has_date_range:
        return first, last
    after = first - _DAY if first and first > datetime.date.min else None
    before = last + _DAY if last and last < datetime.date.max else None
    return after, before


def _refusal(endpoint: Endpoint, reply: HttpReply, error: Fields) -> ProviderError:
    code = error.text("code")
    message = error.text("message")
    if code == "general.invalid_token":
        return bad_key(endpoint, message)
    if reply.status == 403 and error:
        cause = "the key may not be used from this address"
        return ProviderError("key", cause, advice="Check its restrictions", detail=message)
    if reply.status in (400, 429) and _SPENT_BALANCE.search(f"{code} {message}"):
        return spent_quota(message)
    return by_account(endpoint, reply, message)


def _hit(item: Fields, query: Query) -> Hit:
    hit = Hit(item.link("url"), item.markup("title"), item.markup("snippet"), item.date("time"))
    if query.type == "image":
        return hit._replace(
            image=item.link("image", "url"),
            width=item.whole("image", "width"),
            height=item.whole("image", "height"),
            thumbnail=item.link("props", "thumbnail", "url"),
        )
    return hit._replace(
        thumbnail=item.link("image", "url"),
        duration=item.duration("props", "duration"),
        author=item.text("props", "creator_name"),
    )


def _answer(item: Fields) -> Answer:
    return Answer(item.markup("snippet") or item.markup("title"), item.link("url"))


def _infobox(item: Fields) -> Infobox:
    return Infobox(item.markup("title"), item.markup("snippet"), item.link("url"), item.link("image", "url"))


PROVIDER = Provider(
    name="kagi",
    url="https://kagi.com",
    needs=("kagi_key",),
    types=tuple(_WORKFLOWS),
    filters=("freshness", "dates", "sites", "region", "safesearch"),
    numbered_pages=True,
    last_page=10,
    rate_limit=RateLimit(0.2, burst=3),
    loose_dates=True,
    precedes_self_hosted=True,
    build=build,
    read=read,
)
