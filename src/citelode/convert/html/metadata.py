"""A page's author and language."""

import html
import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.convert.html.structured_data import MAX_DECLARED_LENGTH, StructuredData
from citelode.core.language_tags import parse_language_tag
from citelode.core.text import one_line

_AUTHOR_META = ("author", "article:author", "citation_author", "dc.creator", "parsely-author", "sailthru.author", "byl")
_BY = re.compile(
    r"^(?:(?:written|posted|published) )?(?:by|von|par|por|di|door|av|af|autor|author)\b:?\s*", re.IGNORECASE
)
_MAX_AUTHORS = 10
_MAX_AUTHOR_LENGTH = 120
"""Anything longer is a biography."""


def author_of(data: StructuredData, byline: LexborNode | None) -> str:
    """Who the page says wrote it: in JSON-LD, in a meta tag, or in a marked byline."""
    declared = [_json_ld_names(each.get("author"), data) for each in data.objects]
    declared += [data.first_meta(name) for name in _AUTHOR_META]
    for text in filter(None, declared):
        name = _tidy_author(text)
        if name:
            return name
    return "" if byline is None else _author_in_byline(byline)


def _json_ld_names(authors: Any, data: StructuredData) -> str:
    if not isinstance(authors, list):
        authors = [authors]
    names = []
    for author in authors[:_MAX_AUTHORS]:
        if isinstance(author, dict):
            author = author.get("name") or data.names_by_id.get(str(author.get("@id")))
        if isinstance(author, str):
            names.append(author.strip())
    return ", ".join(dict.fromkeys(names))


def _author_in_byline(byline: LexborNode) -> str:
    byline = byline.css_first('[itemprop="name"], a, .fn') or byline
    name = _tidy_author(byline.attributes.get("content") or byline.text(separator=" "))
    holds_date = " " in name and any(map(str.isdigit, name))
    return "" if holds_date else name


def _tidy_author(text: str) -> str:
    """The name alone, or "" if the text is an address, a user's number or a biography."""
    line = one_line(html.unescape(text[:MAX_DECLARED_LENGTH]))
    name = _BY.sub("", line).strip(" ,|")
    if "://" in name or name.isdigit() or len(name) > _MAX_AUTHOR_LENGTH:
        return ""
    return name


def language_of(tree: LexborHTMLParser, data: StructuredData) -> str:
    """The declared language as a BCP 47 tag."""
    root = tree.root.attributes if tree.root else {}
    tags = [root.get("lang"), root.get("xml:lang"), data.first_meta("content-language", "og:locale", "dc.language")]
    for text in [*tags, *data.values("inLanguage")]:
        tag = parse_language_tag(text or "")
        if tag is not None:
            return str(tag)
    return ""
