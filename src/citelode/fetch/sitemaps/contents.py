"""Contents and index pages: the HTML pages whose purpose is to list a site's other pages."""

import re
from collections.abc import Sequence

from citelode.core.page import Link
from citelode.fetch.sitemaps.site_map import MapAddress, MapEntry, SiteMap, page_address, resolver

_MAX_NAME_CHARS = 50  # a longer text is a title that happens to end in such a word
# What such a page is called. The name ends the link's text ("Concept index"), or begins it ("Index of terms").
_NAMES = (
    "index|indices|indexes|contents|toc|site ?map|a-z|all (?:pages|documents)|alphabetical list(?:ing)?"
    "|inhalt|inhaltsverzeichnis|sommaire|table des matières|índice|indice|содержание|оглавление|目录|目次|索引"
)
_NAME = re.compile(rf"(?:^|(?<= ))(?:{_NAMES})$|^(?:{_NAMES})(?= of )", re.IGNORECASE)
# The front page of a manual within a larger site, which is nearly always a list of its chapters.
_MANUAL = re.compile(r"(?:^|(?<= ))(?:documentation|docs|manual|guides?|reference|handbook)$", re.IGNORECASE)
_MANUAL_CONFIDENCE = 0.5  # against 1 for a link that says "Contents"
_FILE_NAME = re.compile(r"(?:(?:py-)?[a-z]{1,10}index(?:-all)?|index-all|contents|toc|site-?map)(?:\.[a-z]{2,5}){0,2}")
_DOXYGEN = re.compile(r"""content=["']Doxygen""")
_DOXYGEN_ROOT = re.compile(r"""href=["'](?P<root>[^"'\s<>]{0,300}?)(?:doxygen|tabs)\.css""")
# Its articles, its groups under their new and their old name, its classes, and its headers.
_DOXYGEN_CONTENTS = ("pages.html", "topics.html", "modules.html", "annotated.html", "files.html")


def unlinked_contents_of(source: str, url: str) -> list[MapAddress]:
    """The contents pages of a Doxygen manual. A script draws its menu, so no link in the HTML leads to them."""
    if not _DOXYGEN.search(source):
        return []
    stylesheet = _DOXYGEN_ROOT.search(source)
    root = stylesheet["root"] if stylesheet else ""
    return [MapAddress("contents", resolver(url)(root + name), confidence=2) for name in _DOXYGEN_CONTENTS]


def parse_contents(text: str, url: str) -> SiteMap:
    # Imported here, since the server imports this module too, and only a worker parses HTML.
    from citelode.convert.html.links import links_of
    from citelode.convert.html.parse import parse

    return map_of_links(links_of(parse(text), url))


def map_of_links(links: Sequence[Link]) -> SiteMap:
    entries = [MapEntry(page_address(link.url), link.text, link.context, is_control=link.is_control) for link in links]
    return SiteMap(entries, further_maps=_contents_pages_among(links), is_links=True)


def _contents_pages_among(links: Sequence[Link]) -> list[MapAddress]:
    """The links that seem to lead to a contents or index page."""
    found: dict[str, float] = {}
    for link in links:
        url = link.url.partition("#")[0]
        confidence = _confidence(url, link.text.strip("[] "))
        if confidence > found.get(url, 0):
            found[url] = confidence
    return [MapAddress("contents", url, confidence=confidence) for url, confidence in found.items()]


def _confidence(url: str, text: str) -> float:
    """The names are ordinary words too, so a link is surer the more of its text is one, and if its file agrees."""
    file_name = url.partition("?")[0].rstrip("/").rpartition("/")[2].lower()
    confidence = 1.0 if _FILE_NAME.fullmatch(file_name) else 0.0
    if len(text) > _MAX_NAME_CHARS:
        return confidence
    name = _NAME.search(text)
    if name:
        return confidence + len(name[0]) / len(text)
    manual = _MANUAL.search(text)
    if manual:
        return confidence + _MANUAL_CONFIDENCE * len(manual[0]) / len(text)
    return confidence
