"""SearXNG's JSON results."""

import re

from citelode.search.provider import Cursor, ResultPage
from citelode.search.results import Answer, Hit, Infobox
from citelode.upstream.fields import Fields, non_empty

# SearXNG never says whether more follows. Engines give about ten a page, so after fewer there is seldom more.
_FEWEST_ON_A_FULL_PAGE = 5
_RESOLUTION = re.compile(r"(\d{1,6}) ?[x×] ?(\d{1,6})")


def result_page(body: Fields, cursor: Cursor) -> ResultPage:
    hits = tuple(map(_hit, body.each("results")))
    return ResultPage(
        hits,
        cursor.next_if(hits),
        maybe_last=len(hits) < _FEWEST_ON_A_FULL_PAGE,
        answers=tuple(map(_answer, body.each("answers"))),
        infoboxes=tuple(map(_infobox, body.each("infoboxes"))),
        corrections=body.texts("corrections"),
        suggestions=body.texts("suggestions"),
        unresponsive_engines=tuple((pair.text(0), pair.text(1)) for pair in body.each("unresponsive_engines")),
    )


def width_and_height(resolution: str) -> tuple[int | None, int | None]:
    match = _RESOLUTION.search(resolution)
    if not match:
        return None, None
    return int(match[1]), int(match[2])


def _hit(item: Fields) -> Hit:
    hit = Hit(
        url=item.link("url"),
        title=item.text("title"),
        snippet=item.text("content"),
        date=item.date("publishedDate") or item.date("metadata"),
        score=item.number("score"),
        engines=item.texts("engines") or non_empty(item.text("engine")),
        category=item.text("category"),
        source=item.text("source"),
        author=item.text("author"),
        thumbnail=item.link("thumbnail") or item.link("thumbnail_src"),
    )
    template = item.get("template")
    if template == "images.html" or hit.category == "images" or item.get("resolution"):
        width, height = width_and_height(item.text("resolution"))
        return hit._replace(image=item.link("img_src"), width=width, height=height)
    if template == "videos.html" or hit.category == "videos" or item.get("length"):
        return hit._replace(duration=item.duration("length"), views=item.whole("views"), embed=item.link("iframe_src"))
    return hit


def _answer(item: Fields) -> Answer:
    plain = item.text("answer") or item.text()  # older servers send a bare string
    translations = "; ".join(each.text("text") for each in item.each("translations"))
    weather = item.text("current", "summary")
    return Answer(plain or translations or weather, item.link("url"))


def _infobox(item: Fields) -> Infobox:
    attributes = ((each.text("label"), each.text("value")) for each in item.each("attributes"))
    links = ((each.text("title"), each.link("url")) for each in item.each("urls"))
    return Infobox(
        title=item.text("infobox"),
        text=item.text("content"),
        url=item.link("id"),
        image=item.link("img_src"),
        attributes=tuple((label, value) for label, value in attributes if value),
        links=tuple((title, url) for title, url in links if url),
    )
