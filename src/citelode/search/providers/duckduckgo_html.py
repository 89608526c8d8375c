"""DuckDuckGo's results page, in its `html` and `lite` layouts.

A page is told by its elements and never by its words, because it echoes the query.
"""

import re
from urllib.parse import unquote

from citelode.core.dates import stated_date
from citelode.search.provider import Cursor, ResultPage
from citelode.search.providers.markup import Node, attribute, text
from citelode.search.results import Answer, Hit
from citelode.upstream.fields import as_link

_REDIRECT = re.compile(r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?(?:[^#]*&)?uddg=([^&#]*)")
_ADVERT = re.compile(r"https?://duckduckgo\.com/y\.js")
_OFFSET = re.compile("[0-9]{1,6}")


def is_challenge(document: Node) -> bool:
    return document.css_first("form#challenge-form, .anomaly-modal__title") is not None


def is_search_page(document: Node) -> bool:
    """Whether it is DuckDuckGo's own, and not a captive portal's."""
    return document.css_first("#links, input[name=q]") is not None


def result_page(document: Node, cursor: Cursor) -> ResultPage | None:
    """The results, or None if there are neither results nor the mark that says so."""
    hits = [_hit(result) for result in document.css("div.web-result:not(.result--no-result):not(.result--ad)")]
    hits += _lite_hits(document)
    if not hits and not document.css_first(".no-results, .result--no-result"):
        return None
    return ResultPage(
        tuple(hit for hit in hits if not _ADVERT.match(hit.url)),
        _next_cursor(document, cursor),
        answers=(Answer(text(document, "#zero_click_abstract"), _target(document, ".zci__heading a")),),
        corrections=(text(document, "#did_you_mean a"),),
    )


def _hit(result: Node) -> Hit:
    return Hit(
        url=_target(result, "a.result__a"),
        title=text(result, "a.result__a"),
        snippet=text(result, ".result__snippet"),
        date=stated_date(text(result, ".result__extras__url > span:not([class])")),
    )


def _lite_hits(document: Node) -> list[Hit]:
    """There, a result is a row with the link and the rows that follow it."""
    hits: list[Hit] = []
    for row in document.css("tr:not(.result-sponsored)"):
        if row.css_first("a.result-link"):
            hits.append(Hit(_target(row, "a.result-link"), text(row, "a.result-link")))
        elif hits:
            hit = hits[-1]
            hits[-1] = hit._replace(
                snippet=hit.snippet or text(row, ".result-snippet"),
                date=hit.date or stated_date(text(row, ".timestamp")),
            )
    return hits


def _next_cursor(document: Node, cursor: Cursor) -> Cursor | None:
    """The Next form is told from the Previous one by its offset `s`, since its label is translated."""
    furthest = int(dict(cursor.form).get("s", "0"))
    next_cursor = None
    for form in document.css("form"):
        inputs = (each.attributes for each in form.css("input[type=hidden]"))
        hidden = {each.get("name") or "": each.get("value") or "" for each in inputs}
        offset = hidden.get("s", "")
        if _OFFSET.fullmatch(offset) and int(offset) > furthest:
            furthest = int(offset)
            fields = tuple((name, value) for name, value in hidden.items() if name not in ("", "q"))
            next_cursor = Cursor(cursor.page + 1, fields)
    return next_cursor


def _target(node: Node, selector: str) -> str:
    address = attribute(node, selector, "href")
    redirect = _REDIRECT.match(address)
    return as_link(unquote(redirect[1]) if redirect else address)
