"""A page: what conversion makes, and what reading and ranking work on."""

import bisect
import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

PostRole = Literal["question", "endorsed", "other"]
"""Of a post in a thread. `endorsed` is an accepted answer or a maintainer's post."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """A link of a page, wherever it stands: in the text, a menu or a footer."""

    url: str
    """Resolved against the page's address, with its `#fragment`."""
    text: str = ""
    context: str = ""
    """The words around it that are in no link, such as an index's term or a description."""
    is_control: bool = False
    """Its markup says that it does something, or that robots should leave it alone."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ContentMap:
    """Which parts of a page's Markdown are main content, and which are boilerplate.

    The three tuples have an entry for each block: a paragraph, heading, list item, listing or table. They hold
    plain numbers, so that the map pickles and goes into JSON as it is.
    """

    starts: tuple[int, ...]
    """Where each block starts in the Markdown. It reaches to the start of the next."""
    percents: tuple[int, ...]
    """The content model's probability that the block is main content, from 0 to 100."""
    main_starts: tuple[int, ...]
    """Where the same text starts in the Markdown of `scope=main`, or `NOT_IN_MAIN`."""

    NOT_IN_MAIN: ClassVar[int] = -1

    def has_main(self, start: int, end: int) -> bool:
        """Whether any of `markdown[start:end]` is in `scope=main`."""
        return any(self.main_starts[block] != self.NOT_IN_MAIN for block in self._blocks_in(start, end))

    def in_main(self, start: int, end: int) -> tuple[int, int] | None:
        """The span of `scope=main` that has the same text, if there is one. The text must not end in a line break."""
        blocks = self._blocks_in(start, end)
        if any(self.main_starts[block] == self.NOT_IN_MAIN for block in blocks):
            return None
        shifts = {self.main_starts[block] - self.starts[block] for block in blocks}
        if len(shifts) != 1:
            return None
        shift = shifts.pop()
        return start + shift, end + shift

    def _blocks_in(self, start: int, end: int) -> range:
        """The blocks that a span touches."""
        if end <= start or not self.starts:
            return range(0)
        return range(bisect.bisect_right(self.starts, start) - 1, bisect.bisect_left(self.starts, end))


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """A document of any format, as Markdown."""

    url: str = ""
    title: str = ""
    date: datetime.date | None = None
    markdown: str = ""
    author: str = ""
    language: str = ""
    """A BCP 47 tag such as `de` or `pt-BR`, when the document declares one."""
    kind: str = "markdown"
    """The format that it was read from: html, pdf, markdown, text, code, json, csv, xml, feed, office or snippet."""
    anchors: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """Where in `markdown` each `#fragment` of the address points."""
    links: tuple[Link, ...] = field(default=(), compare=False, repr=False)
    """Filled only when the caller of the conversion asks for it."""
    content_map: ContentMap | None = field(default=None, compare=False, repr=False)
    """Of HTML read with `scope=page`. Without one, all of the Markdown counts as content."""
    post_roles: tuple[tuple[int, PostRole], ...] = ()
    """Of a thread that was read through its site's API: where each post starts in `markdown`, and its role."""
    unread_pages: tuple[int, ...] = ()
    """The scanned pages of a PDF that this copy has no text for, but that OCR could read in another call."""
    library: str = ""
    """The installed library that it is a page of, with its version. Its `anchors` are then lines of its file."""
    notice: str = ""
    """What a reader should know about this copy, such as that the download was cut at the size limit."""
