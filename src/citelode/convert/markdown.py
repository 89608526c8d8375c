"""Markdown passes through, less what a reader of the rendered page would not see."""

import itertools
import re

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.markdown_hidden import without_hidden
from citelode.convert.markdown_links import LinkRewriter
from citelode.convert.options import ConvertOptions
from citelode.core.dates import stated_date
from citelode.core.markdown import code_spans, headings
from citelode.core.page import Page
from citelode.core.text import inert, one_line

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *+\n([\w-]++ ?[:=].*+\n(?:.*+\n){0,200}?)\1 *+(?:\n|\Z)")
_FIELD = re.compile(r"^(\w++) ?[:=](.*+)", re.MULTILINE)
TITLE_WITHIN_CHARS = 5000
"""A top heading that comes later names a chapter, and not the document."""


def convert(document: Document, options: ConvertOptions) -> Conversion:
    return Conversion(page_of(document.text(), document.url, options))


def page_of(text: str, url: str, options: ConvertOptions) -> Page:
    """Front matter becomes metadata, images their alt text, and links their words unless `links` keeps them."""
    text = inert(text)
    fields = {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = {name.lower(): _unquoted(one_line(value)) for name, value in _FIELD.findall(front_matter[2])}
        text = text[front_matter.end() :]
    pieces = without_hidden(_split_at_code(text))
    rewriter = LinkRewriter(pieces[::2], url, keep_targets=options.links)
    pieces[::2] = [rewriter.rewrite(prose) for prose in pieces[::2]]
    markdown = "".join(pieces).strip("\n").rstrip()
    return Page(
        title=fields.get("title") or _first_title(markdown),
        date=stated_date(fields.get("date") or fields.get("published") or ""),
        author=fields.get("author", ""),
        language=fields.get("lang") or fields.get("language", ""),
        markdown=markdown,
        links=rewriter.links() if options.collect_links else (),
    )


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1]
    return value


def _split_at_code(text: str) -> list[str]:
    """Prose and code blocks by turns. The first and the last piece are prose."""
    edges = [0, *itertools.chain.from_iterable(code_spans(text)), len(text)]
    return [text[start:end] for start, end in itertools.pairwise(edges)]


def _first_title(markdown: str) -> str:
    found = headings(markdown[:TITLE_WITHIN_CHARS])
    return next((heading.title for heading in found if heading.level == 1), "")
