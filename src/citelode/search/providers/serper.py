"""Serper, which resells Google's results."""

import dataclasses

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.query import Query
from citelode.search.query_text import with_site_operators
from citelode.search.refusals import ProviderError, bad_key, by_status, spent_quota
from citelode.search.results import Answer, Hit, Infobox
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

_PATHS = {"web": "search", "news": "news", "image": "images", "video": "videos", "local": "places"}
_RESULT_LISTS = _PATHS | {"web": "organic"}
_WINDOWS = {"day": "qdr:d", "week": "qdr:w", "month": "qdr:m", "year": "qdr:y"}
_LANGUAGES_BY_COUNTRY = ("zh", "pt")
# Nothing says whether more follows, and a page of ten often holds only seven or eight.
_FEWEST_ON_A_FULL_PAGE = 5


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    locale = query.locale
    is_local = query.type == "local"
    # No `num`: free accounts are refused some queries that have it.
    body = {
        "q": query.text if is_local else with_site_operators(query, PROVIDER),
        "page": cursor.page,
        "gl": query.region.lower(),
        "hl": str(locale).lower() if locale.language in _LANGUAGES_BY_COUNTRY else locale.language,
        "tbs": None if is_local else _WINDOWS.get(query.window),
    }
    url = f"{endpoint.url}/{_PATHS[query.type]}"
    return HttpRequest(url, headers={"X-API-KEY": endpoint.key}, json=body, unapplied={"freshness": is_local})


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage | HttpRequest:
    body = reply.json
    if reply.status != 200 or not body.has_any("searchParameters", _RESULT_LISTS[query.type]):
        sent = reply.request.json or {}
        # Free accounts may be refused `site:`, which then is left to our own filtering.
        if "pattern not allowed" in body.text("message") and sent["q"] != query.text:
            return dataclasses.replace(reply.request, json={**sent, "q": query.text})
        raise _refusal(endpoint, reply, body)
    box = body.at("answerBox")
    items = body.each(_RESULT_LISTS[query.type])
    return ResultPage(
        tuple(_place(item) if query.type == "local" else _hit(item, query) for item in items),
        cursor.next_if(items),
        maybe_last=len(items) < _FEWEST_ON_A_FULL_PAGE,
        answers=(Answer(box.text("answer") or box.text("snippet"), box.link("link")),),
        infoboxes=(_infobox(body.at("knowledgeGraph")),),
        corrections=(body.text("searchInformation", "didYouMean"),),
        suggestions=tuple(item.text("query") for item in body.each("relatedSearches")),
    )


def _refusal(endpoint: Endpoint, reply: HttpReply, body: Fields) -> ProviderError:
    message = body.text("message")
    if reply.status in (401, 403) and body:
        return bad_key(endpoint, message)
    if "credits" in message.lower():
        return spent_quota(message)
    return by_status(reply, message)


def _hit(item: Fields, query: Query) -> Hit:
    is_image = query.type == "image"
    return Hit(
        url=item.link("link"),
        title=item.text("title"),
        snippet=item.text("snippet"),
        date=item.date("date"),
        source=item.text("source"),
        author=item.text("channel"),
        thumbnail=item.link("thumbnailUrl" if is_image else "imageUrl"),
        image=item.link("imageUrl") if is_image else "",
        width=item.whole("imageWidth"),
        height=item.whole("imageHeight"),
        duration=item.duration("duration"),
    )


def _place(item: Fields) -> Hit:
    place_id = item.text("cid")
    on_the_map = f"https://maps.google.com/?cid={place_id}" if place_id.isdigit() else ""
    return Hit(
        url=item.link("website") or on_the_map,
        title=item.text("title"),
        category=item.text("category"),
        address=item.text("address"),
        phone=item.text("phoneNumber"),
        hours=", ".join(f"{day} {hours}" for day, hours in item.pairs("openingHours")),
        rating=item.number("rating"),
        reviews=item.whole("ratingCount"),
        price=item.text("priceLevel"),
        latitude=item.number("latitude"),
        longitude=item.number("longitude"),
    )


def _infobox(graph: Fields) -> Infobox:
    return Infobox(
        title=graph.text("title"),
        text=graph.text("description"),
        url=graph.link("descriptionLink") or graph.link("website"),
        image=graph.link("imageUrl"),
        attributes=graph.pairs("attributes"),
    )


PROVIDER = Provider(
    name="serper",
    url="https://google.serper.dev",
    needs=("serper_key",),
    types=tuple(_PATHS),
    filters=("freshness", "sites", "language", "region"),
    numbered_pages=True,
    rate_limit=RateLimit(0.4, burst=3),
    site_paths=True,
    precedes_self_hosted=True,
    build=build,
    read=read,
)
