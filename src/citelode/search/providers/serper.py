"""Serper, which resells Google's results."""

import dataclasses

from citelode.search import vocabulary
from citelode.search.fields import Fields
from citelode.search.provider import Batch, Call, Cursor, Endpoint, Pace, Provider, Query, Reply
from citelode.search.refusals import bad_key, by_status, spent_quota
from citelode.search.results import Answer, Hit, Infobox

_PATHS = {"web": "search", "news": "news", "image": "images", "video": "videos", "local": "places"}
_FEWEST_ON_A_FULL_PAGE = 5
"""Nothing says whether more follows, and a page of ten often holds only seven or eight."""


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> Call:
    locale, is_local = vocabulary.locale(query.language), query.type == "local"
    window = "" if is_local else vocabulary.window(query)
    body = {  # no `num`: free accounts are refused some queries that have it
        "q": query.text if is_local else vocabulary.with_sites(query, PROVIDER),
        "page": cursor.page,
        "gl": query.region.lower(),
        "hl": "-".join(locale).lower() if locale.language in ("zh", "pt") and locale.country else locale.language,
        "tbs": window and f"qdr:{window[0]}",
    }
    url = f"{endpoint.url}/{_PATHS[query.type]}"
    return Call(url, headers={"X-API-KEY": endpoint.key}, json=body, unmet={"freshness": is_local})


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: Reply) -> Batch | Call:
    body, sent = reply.json(), reply.call.json or {}
    if reply.status != 200 or not body:
        message = body.text("message")
        if "pattern not allowed" in message and sent["q"] != query.text:  # then `sites` is left to us
            return dataclasses.replace(reply.call, json={**sent, "q": query.text})
        if reply.status in (401, 403) and body:
            raise bad_key(endpoint, message)
        raise spent_quota(message) if "credits" in message.lower() else by_status(reply, message)
    items = body.each("organic" if query.type == "web" else _PATHS[query.type])
    answer, graph = body.at("answerBox"), body.at("knowledgeGraph")
    said = answer.text("answer") or answer.text("snippet")
    return Batch(
        tuple(_place(item) if query.type == "local" else _hit(item, query) for item in items),
        Cursor(cursor.page + 1) if items else None,
        maybe_last=len(items) < _FEWEST_ON_A_FULL_PAGE,
        answers=(Answer(said, answer.link("link")),) if said else (),
        infoboxes=(_infobox(graph),) if graph.text("title") else (),
        corrections=tuple(filter(None, [body.text("searchInformation", "didYouMean")])),
        suggestions=tuple(text for each in body.each("relatedSearches") if (text := each.text("query"))),
    )


def _hit(item: Fields, query: Query) -> Hit:
    picture = item.link("imageUrl")
    return Hit(
        item.link("link"),
        item.text("title"),
        item.text("snippet"),
        item.date("date"),
        source=item.text("source"),
        author=item.text("channel"),
        thumbnail=item.link("thumbnailUrl") if query.type == "image" else picture,
        image=picture if query.type == "image" else "",
        width=item.whole("imageWidth"),
        height=item.whole("imageHeight"),
        duration=item.duration("duration"),
    )


def _place(item: Fields) -> Hit:
    cid = item.text("cid")
    return Hit(
        item.link("website") or (f"https://maps.google.com/?cid={cid}" if cid.isdigit() else ""),
        item.text("title"),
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
    url = graph.link("descriptionLink") or graph.link("website")
    return Infobox(
        graph.text("title"), graph.text("description"), url, graph.link("imageUrl"), graph.pairs("attributes")
    )


PROVIDER = Provider(
    name="serper",
    title="Serper",
    url="https://google.serper.dev",
    needs=("serper_key",),
    types=tuple(_PATHS),
    filters=("freshness", "sites", "language", "region"),
    paging="numbered",
    pace=Pace(0.4, burst=3),
    build=build,
    read=read,
)
