"""SearXNG's HTML results page, for an instance that has JSON switched off."""

from citelode.core.dates import stated_date
from citelode.search.provider import Cursor, ResultPage
from citelode.search.providers.markup import Node, attribute, link, parse, text, values
from citelode.search.providers.searxng.json_page import width_and_height
from citelode.search.results import Answer, Hit, Infobox
from citelode.upstream.fields import as_text


def result_page(body: bytes, cursor: Cursor) -> ResultPage | None:
    """The page's results, or None if it is not a results page."""
    document = parse(body)
    articles = document.css("article.result")
    if not articles and not document.css_first("#urls .dialog-error-block, #answers, #infoboxes"):
        return None
    answers = (Answer(text(each, "span"), link(each, "a.answer-url")) for each in document.css("#answers .answer"))
    engines = ((text(row, ".engine-name"), text(row, ".response-error")) for row in document.css("#engines_msg tr"))
    return ResultPage(
        tuple(map(_hit, articles)),
        cursor.next_if(articles and document.css_first("form.next_page")),
        answers=tuple(answers),
        infoboxes=tuple(map(_infobox, document.css("aside.infobox"))),
        corrections=values(document, "#corrections input[name=q]"),
        suggestions=values(document, "#suggestions input[name=q]"),
        unresponsive_engines=tuple((engine, reason) for engine, reason in engines if reason),
        html_fallback=True,
        notes=("SearXNG gave no JSON, so its HTML page was read, which has no scores.",),
    )


def _infobox(aside: Node) -> Infobox:
    attributes = tuple((text(each, "dt").rstrip(" :"), text(each, "dd")) for each in aside.css(".attributes dl"))
    return Infobox(text(aside, "h2"), text(aside, "p"), link(aside, ".urls a"), attributes=attributes)


def _hit(article: Node) -> Hit:
    if link(article, "p.result-url > a"):
        return _image(article)
    published = attribute(article, "time.published_date", "datetime") or text(article, "time.published_date")
    return Hit(
        url=link(article, "h3 > a"),
        title=text(article, "h3 > a"),
        snippet=text(article, "p.content:not(.empty_element)"),
        date=stated_date(published),
        engines=tuple(as_text(each.text()) for each in article.css("div.engines > span")),
        thumbnail=link(article, "img.thumbnail", "src"),
        duration=text(article, ".thumbnail_length"),
    )


def _image(article: Node) -> Hit:
    width, height = width_and_height(text(article, ".image_resolution"))
    return Hit(
        url=link(article, "p.result-url > a"),
        title=text(article, ".title"),
        snippet=text(article, "p.result-content"),
        image=link(article, "a"),
        thumbnail=link(article, "img.image_thumbnail", "src"),
        width=width,
        height=height,
    )
