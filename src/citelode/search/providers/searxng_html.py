"""SearXNG's HTML results page, for an instance that has JSON switched off."""

from citelode.search import fields
from citelode.search.provider import Batch, Cursor
from citelode.search.providers.markup import Node, attribute, parse, text, values
from citelode.search.providers.searxng import size
from citelode.search.results import Answer, Hit, Infobox


def read(body: bytes, cursor: Cursor) -> Batch | None:
    """The page's results, or None if it is not a results page."""
    page = parse(body)
    articles = page.css("article.result")
    if not articles and not page.css_first("#urls .dialog-error-block, #answers, #infoboxes"):
        return None
    return Batch(
        tuple(map(_hit, articles)),
        Cursor(cursor.page + 1) if articles and page.css_first("form.next_page") else None,
        answers=tuple(
            Answer(text(each, "span"), _link(each, "a.answer-url"))
            for each in page.css("#answers .answer")
            if text(each, "span")
        ),
        infoboxes=tuple(Infobox(text(each, "h2"), text(each, "p")) for each in page.css("aside.infobox")),
        corrections=values(page, "#corrections input[name=q]"),
        suggestions=values(page, "#suggestions input[name=q]"),
        unresponsive_engines=tuple(
            (text(row, ".engine-name"), reason)
            for row in page.css("#engines_msg tr")
            if (reason := text(row, ".response-error"))
        ),
        html_fallback=True,
        notes=("SearXNG gave no JSON, so its HTML page was read, which has no scores.",),
    )


def _hit(article: Node) -> Hit:
    if page := _link(article, "p.result-url > a"):
        width, height = size(text(article, ".image_resolution"))
        return Hit(
            page,
            text(article, ".title"),
            text(article, "p.result-content"),
            image=_link(article, "a"),
            thumbnail=fields.link(attribute(article, "img.image_thumbnail", "src")),
            width=width,
            height=height,
        )
    return Hit(
        _link(article, "h3 > a"),
        text(article, "h3 > a"),
        text(article, "p.content:not(.empty_element)"),
        fields.date(attribute(article, "time.published_date", "datetime") or text(article, "time.published_date")),
        engines=tuple(fields.line(each.text()) for each in article.css("div.engines > span")),
        thumbnail=fields.link(attribute(article, "img.thumbnail", "src")),
        duration=text(article, ".thumbnail_length"),
    )


def _link(node: Node, selector: str) -> str:
    return fields.link(attribute(node, selector, "href"))
