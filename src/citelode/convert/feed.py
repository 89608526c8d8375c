"""RSS and Atom: each entry under its title, with its address and date."""

import datetime
import html
import io
from typing import Any

import feedparser

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.html.page import fragment_to_markdown
from citelode.convert.options import ConvertOptions
from citelode.core.page import Link, Page
from citelode.core.text import inert, one_line


def convert(document: Document, options: ConvertOptions) -> Conversion:
    """A feed in which no entry can be found passes through as the XML that it is."""
    text = inert(document.text())
    parsed = _parse(text, document.url)
    if not parsed or not parsed.entries:
        return Conversion(Page(markdown=text.strip(), kind="xml"))
    title = _line(parsed.feed, "title")
    blocks = [f"# {title}" if title else "", _line(parsed.feed, "subtitle")]
    links = []
    for entry in parsed.entries:
        heading = _line(entry, "title") or "Untitled"
        address = one_line(entry.get("link", ""))
        facts = (address, str(_date(entry) or ""), one_line(entry.get("author", "")))
        blocks += [f"## {heading}", " · ".join(filter(None, facts)), _body(entry)]
        if address and options.collect_links:
            links.append(Link(url=address, text=heading))
    page = Page(
        title=title,
        date=max(filter(None, map(_date, parsed.entries)), default=None),
        language=one_line(parsed.feed.get("language") or ""),
        markdown="\n\n".join(filter(None, blocks)),
        kind="feed",
        links=tuple(links),
    )
    return Conversion(page)


def _parse(text: str, url: str) -> Any:
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": url if "://" in url else ""}
    # A stream, because feedparser would take a string for an address or a file name and open it.
    stream = io.BytesIO(text.encode())
    try:
        return feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, OverflowError):  # such as a character reference that names no character
        return None


def _line(item: Any, name: str) -> str:
    detail = item.get(f"{name}_detail") or {}
    value = detail.get("value", "")
    return one_line(fragment_to_markdown(value) if _is_html(detail) else value)


def _body(entry: Any) -> str:
    versions = [*entry.get("content", ()), entry.get("summary_detail") or {}]
    fullest = max(versions, key=lambda version: len(version.get("value", "")))
    value = fullest.get("value", "")
    return fragment_to_markdown(value if _is_html(fullest) else html.escape(value))


def _is_html(detail: Any) -> bool:
    return "html" in detail.get("type", "")


def _date(entry: Any) -> datetime.date | None:
    for name in ("published_parsed", "updated_parsed"):
        moment = dict.get(entry, name)  # feedparser's own `get` warns when `updated_parsed` is missing
        # An unset date is written 0000-00-00 by MySQL and 0001-01-01 by Go and .NET.
        if moment and datetime.MINYEAR < moment.tm_year <= datetime.MAXYEAR:
            return datetime.date(*moment[:3])
    return None
