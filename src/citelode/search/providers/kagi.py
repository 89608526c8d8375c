"""Kagi's Search API, version 1."""

import re

from citelode.search import vocabulary
from citelode.search.fields import Fields
from citelode.search.provider import Batch, Call, Cursor, Endpoint, Pace, Provider, Query, Reply
from citelode.search.refusals import RefusalError, bad_key, by_status, spent_quota
from citelode.search.results import Answer, Hit, Infobox

_WORKFLOWS = {"web": "search", "news": "news", "image": "images", "video": "videos"}
_SPENT = re.compile(r"(?i)credit|balance|quota|billing|funds|usage")


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> Call:
    first, last = vocabulary.days(query)
    body = {  # no `limit`: it trims a page without moving the next one up, so paging would skip results
        "query": query.text,
        "workflow": _WORKFLOWS[query.type],
        "page": cursor.page,
        "safe_search": query.safesearch and query.safesearch != "off",
        "filters": {"region": query.region.lower(), "after": first and str(first), "before": last and str(last)},
        "lens": {"sites_included": vocabulary.included(query), "sites_excluded": vocabulary.excluded(query)},
    }
    return Call(f"{endpoint.url}/api/v1/search", headers={"Authorization": f"Bearer {endpoint.key}"}, json=body)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: Reply) -> Batch:
    body = reply.json()
    errors = body.each("errors") or body.each("error")  # its server says the one, its specification the other
    if reply.status != 200 or not body or (errors and not body.get("data")):
        raise _refusal(endpoint, reply, errors[0] if errors else Fields(None))
    if query.type == "image" and cursor.page > 1:  # images do not page
        return Batch()
    data = body.at("data")
    hits = tuple(_hit(item, query) for item in data.each("search" if query.type == "web" else query.type))
    return Batch(
        hits,
        Cursor(cursor.page + 1) if hits and query.type != "image" else None,
        answers=tuple(
            Answer(text, each.link("url"))
            for each in data.each("direct_answer")
            if (text := each.markup("snippet") or each.markup("title"))
        ),
        infoboxes=tuple(
            Infobox(title, each.markup("snippet"), each.link("url"), each.link("image", "url"))
            for each in data.each("infobox")
            if (title := each.markup("title"))
        ),
        suggestions=tuple(title for each in data.each("related_search") if (title := each.markup("title"))),
    )


def _refusal(endpoint: Endpoint, reply: Reply, error: Fields) -> RefusalError:
    code, message = error.text("code"), error.text("message")
    if reply.status == 401 or code == "general.invalid_token":
        return bad_key(endpoint, message)
    if reply.status == 403 and error:
        return RefusalError("key", "the key may not be used from this address. Check its restrictions", message)
    if reply.status in (400, 402, 429) and _SPENT.search(f"{code} {message}"):
        return spent_quota(message)
    return by_status(reply, message)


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


PROVIDER = Provider(
    name="kagi",
    title="Kagi",
    url="https://kagi.com",
    needs=("kagi_key",),
    types=tuple(_WORKFLOWS),
    filters=("freshness", "dates", "sites", "region", "safesearch"),
    paging="numbered",
    last_page=10,
    pace=Pace(0.2, burst=3),
    build=build,
    read=read,
)
