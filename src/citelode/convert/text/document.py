"""Plain text to a page. Text with sections becomes Markdown, and any other stays as it is."""

import itertools
import re

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions
from citelode.convert.text.body import body_markdown, wrap_width
from citelode.convert.text.headings import find_headings
from citelode.convert.text.pages import lines_of
from citelode.core.page import Page
from citelode.core.text import inert, one_line

_MARKDOWN_LINE = re.compile(r"^(?:```|#{2,6} \S)", re.MULTILINE)
_MAN_PAGE_NAME = re.compile(r"[\w.:+-]++\(\d\w*+\)(?=\s{2})")
_CENTRED_TITLE = re.compile(r"\n\n((?: {2,}+\S++(?: {1,2}\S++)*+\n){1,3})\n")


def convert(document: Document, options: ConvertOptions) -> Conversion:
    text = document.text()
    page = page_with_sections(text)
    if page is None:
        page = Page(markdown=inert(text).strip("\n").rstrip(), kind="text")  # the first line keeps its indentation
    return Conversion(page)


def page_with_sections(text: str) -> Page | None:
    """The text as Markdown, if its layout shows sections. It may still hold form feeds and overstruck letters."""
    if _MARKDOWN_LINE.search(text):
        return None
    lines = lines_of(text)
    levels = find_headings(lines)
    if not levels:
        return None

    headings = list(levels)
    width = wrap_width(lines)
    front = lines[: headings[0].start]
    blocks = [body_markdown(front, width)]
    for heading, following in itertools.zip_longest(headings, headings[1:]):
        body = lines[heading.end : following.start if following else None]
        blocks += [f"{'#' * levels[heading]} {heading.title}", body_markdown(body, width)]
    title = _title("\n".join([*front, ""])) or (headings[0].title if levels[headings[0]] == 1 else "")
    return Page(title=title, markdown="\n\n".join(filter(None, blocks)))


def _title(front: str) -> str:
    """The name in a man page's first line, or the first lines that are set apart and centred."""
    name = _MAN_PAGE_NAME.match(front.lstrip())
    if name:
        return name[0]
    centred = _CENTRED_TITLE.search("\n\n" + front)
    return one_line(centred[1]) if centred else ""
