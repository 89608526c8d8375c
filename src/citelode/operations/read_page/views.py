"""What a call asks to see of a page: a stretch of its text, its outline, or the matches of a phrase."""

import bisect
import functools
from dataclasses import dataclass, replace

from citelode.arguments.requests import DEFAULT_READ_CHARS, ReadRequest
from citelode.core.budget import shorten
from citelode.core.markdown import block_starts, blocks_of
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.read_page.listings import ListView, entries_view, matches_view, outline_view
from citelode.operations.read_page.locate import Navigator, PagePart
from citelode.operations.read_page.offsets import STRETCH, Offsets

_BREAKS = ("\n", ". ", "。", " ")  # best first


@dataclass(frozen=True)
class TextView:
    """A span of the text, cut at the end of a block where one is near."""

    blank: Excerpt
    """The excerpt with all but its text."""
    page: Page
    span: PagePart
    max_chars: int
    """The most that it is ever asked for, so the rest of the page need not be parsed."""
    offsets: Offsets
    next_page: int | None = None
    """The scanned page at which the span stops short, if it does."""

    @property
    def size(self) -> int:
        return self.span.end - self.span.start

    @property
    def markdown(self) -> str:
        return self.page.markdown

    @functools.cached_property
    def block_starts(self) -> list[int]:
        """Parsed on first use, since most pages fit whole."""
        reachable = self.markdown[: min(self.span.start + self.max_chars, self.span.end) + 1]
        return block_starts(reachable, blocks_of(reachable, self.page.kind))

    def cut(self, chars: int) -> Excerpt:
        if self.size > chars:
            end = self._end_before(self.span.start + chars)
            remaining = f"{self.span.end - end:,} of {len(self.markdown):,} characters remain"
            text = self.markdown[self.span.start : end]
            return replace(self.blank, text=text, next_offset=self.offsets.offset(end), remaining=remaining)
        whole = replace(self.blank, text=self.markdown[self.span.start : self.span.end])
        if self.next_page is None:
            return whole
        remaining = f"the scan goes on at page {self.next_page}"
        return replace(whole, next_offset=self.next_page * STRETCH, remaining=remaining)

    def _end_before(self, limit: int) -> int:
        """The end of the last whole block; failing that, of a line, a sentence or a word. At most half is given up."""
        earliest = (self.span.start + limit) // 2
        index = bisect.bisect_right(self.block_starts, limit) - 1
        while self.block_starts[index] > earliest:
            last_block = self.block_starts[index - 1]
            if last_block <= earliest or not self.markdown.startswith("#", last_block):  # a heading goes with its text
                return self.block_starts[index]
            index -= 1
        for mark in _BREAKS:
            found = self.markdown.rfind(mark, earliest, limit)
            if found >= 0:
                return found + len(mark)
        return limit


@dataclass(frozen=True, slots=True)
class ErrorView:
    """Why an address could not be read."""

    blank: Excerpt

    @property
    def size(self) -> int:
        return len(self.blank.error)

    def cut(self, chars: int) -> Excerpt:
        return replace(self.blank, error=shorten(self.blank.error, chars))


View = TextView | ListView | ErrorView


@dataclass(frozen=True, slots=True)
class Opened:
    """A page, the part of it that the call is about, and the view of that part."""

    page: Page
    span: PagePart
    view: View


def open_view(page: Page, blank: Excerpt, request: ReadRequest, fragment: str, offsets: Offsets) -> Opened:
    """Raises `ReadError` if the page has no such part."""
    navigator = Navigator(page)
    span = _span_asked(navigator, request, fragment, offsets)
    if span.note:
        blank = blank.with_note(span.note)
    blank = replace(blank, offset=offsets.offset(span.start))
    listing = replace(blank, is_listing=True)
    view: View
    if request.find and request.outline:
        view = entries_view(listing, navigator, span, request.find, offsets)
    elif request.find:
        view = matches_view(listing, navigator, span, request.find, offsets)
    elif request.outline:
        view = outline_view(listing, navigator, span, offsets)
    else:
        view = text_view(blank, page, span, request.max_chars or DEFAULT_READ_CHARS, offsets)
    return Opened(page, span, view)


def _span_asked(navigator: Navigator, request: ReadRequest, fragment: str, offsets: Offsets) -> PagePart:
    """The part of the page that the request is about. Raises `ReadError` if the page has no such part."""
    if request.outline or request.find or request.query:
        fragment = ""  # an address that was copied with its fragment should not narrow a search
    span = navigator.locate(section=request.section, fragment=fragment, paragraphs=request.paragraphs)
    start = offsets.position(request.offset)
    if start >= span.end and not (request.section or request.paragraphs):
        span = navigator.whole  # the caller has read past the fragment's section
    if start and start >= span.end:
        cause = f"offset {request.offset} is past the end of the text, which is at {offsets.offset(span.end)}"
        raise ReadError(cause, kind="past_end")
    return replace(span, start=max(span.start, start))


def text_view(blank: Excerpt, page: Page, span: PagePart, max_chars: int, offsets: Offsets) -> TextView:
    next_page = None
    if offsets.next_stretch and span.start < offsets.next_stretch[0] < span.end:
        end, next_page = offsets.next_stretch
        span = replace(span, end=end)
    view = TextView(blank, page, span, max_chars, offsets, next_page)
    if span.start:  # all that comes before must be parsed too, so do it here, which may be off the event loop
        _ = view.block_starts
    return view


def stretch_of(page: Page, offset: int, max_chars: int) -> Excerpt:
    """Up to `max_chars` of the text from `offset`, for a tool that frames it in its own way."""
    span = _span_asked(Navigator(page), ReadRequest("page", offset=offset), "", Offsets())
    blank = Excerpt(url=page.url, page=page, offset=span.start, notes=(page.notice,) if page.notice else ())
    return text_view(blank, page, span, max_chars, Offsets()).cut(max_chars)
