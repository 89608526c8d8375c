"""DuckDuckGo's results page, in its `html` and `lite` layouts."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from citelode.search import fields
from citelode.search.provider import Batch, Cursor
from citelode.search.providers.markup import Node, attribute, parse, text
from citelode.search.results import Answer, Hit

_WRAPPED = re.compile(r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?(?:[^#]*&)?uddg=([^&#]*)")
_ADVERT = re.compile(r"https?://duckduckgo\.com/y\.js")


class Page:
    """It is told by its elements and never by its words, because it echoes the query."""

    def __init__(self, body: bytes) -> None:
        self._page = parse(body)
        self.is_challenge = bool(self._page.css_first("form#challenge-form, .anomaly-modal__title"))

    def batch(self, cursor: Cursor) -> Batch | None:
        """The results, or None if there are neither results nor the mark that says so."""
        page = self._page
        hits = [*map(_hit, page.css("div.web-result:not(.result--no-result):not(.result--ad)")), *self._lite_hits()]
        if not hits and not page.css_first(".no-results, .result--no-result"):
            return None
        abstract = text(page, "#zero_click_abstract")
        return Batch(
            tuple(hit for hit in hits if not _ADVERT.match(hit.url)),
            self._next(cursor),
            answers=(Answer(abstract, _target(page, ".zci__heading a")),) if abstract else (),
            corrections=tuple(filter(None, [text(page, "#did_you_mean a")])),
        )

    def _lite_hits(self) -> Iterator[Hit]:
        """There, a result is a row with the link and the rows that follow it."""
        hit = None
        for row in self._page.css("tr:not(.result-sponsored)"):
            if row.css_first("a.result-link"):
                if hit:
                    yield hit
                hit = Hit(_target(row, "a.result-link"), text(row, "a.result-link"))
            elif hit:
                snippet, date = text(row, ".result-snippet"), fields.date(text(row, ".timestamp"))
                hit = hit._replace(snippet=hit.snippet or snippet, date=hit.date or date)
        if hit:
            yield hit

    def _next(self, cursor: Cursor) -> Cursor | None:
        """The Next form, told from the Previous one by its offset `s`, since its label is translated."""
        furthest, chosen = dict(cursor.form).get("s", "0"), None
        for form in self._page.css("form"):
            inputs = (each.attributes for each in form.css("input[type=hidden]"))
            hidden = {each.get("name") or "": each.get("value") or "" for each in inputs}
            if re.fullmatch("[0-9]{1,6}", start := hidden.get("s", "")) and int(start) > int(furthest):
                furthest, chosen = start, tuple(pair for pair in hidden.items() if pair[0] not in ("", "q"))
        return Cursor(cursor.page + 1, chosen) if chosen else None


def _hit(result: Node) -> Hit:
    return Hit(
        _target(result, "a.result__a"),
        text(result, "a.result__a"),
        text(result, ".result__snippet"),
        fields.date(text(result, ".result__extras__url > span:not([class])")),
    )


def _target(node: Node, selector: str) -> str:
    address = attribute(node, selector, "href")
    return fields.link(unquote(match[1]) if (match := _WRAPPED.match(address)) else address)
