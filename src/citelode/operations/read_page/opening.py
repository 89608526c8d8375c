"""Open one address as a request asks: get the right copy of its page, and make the view of it."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from citelode.arguments.declare import PLACEHOLDERS
from citelode.arguments.requests import ReadRequest
from citelode.convert.options import ConvertOptions
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.locations import Location, location_of
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.read_page.locate import has_section
from citelode.operations.read_page.offsets import Offsets, first_ocr_page
from citelode.operations.read_page.views import Opened, open_view

T = TypeVar("T")

_CITED_LINE = re.compile(r"L([0-9]{1,9})")
_CHANGED_NOTE = "the page has changed since it was last read, so this offset may skip or repeat text"
_WIDER_NOTE = "this section is outside the main content, so the text and offsets are those of scope=page"

_MAX_CHARS_ON_LOOP = 20_000
"""At worst, parsing and searching this much holds up other calls for some 50 ms."""
_MAX_CHARS_ON_THREAD = 300_000
"""A thread cannot be cancelled, and its memory is the server's. So a longer page goes to a worker."""


async def open_page(address: str, request: ReadRequest, reader: Reader, access: Access, deadline: float) -> Opened:
    """Raises `ReadError` if the page cannot be read, or has no such part."""
    location = location_of(address, access)
    fragment = _fragment_of(address, location)
    first_page = first_ocr_page(request.offset, fragment, request.section)
    moves_around = bool(request.offset or request.section or request.find or request.outline or request.paragraphs)
    options = ReadOptions(
        conversion=ConvertOptions(scope=request.scope, links=request.links, first_ocr_page=first_page),
        render=request.render,
        cited_line=int(line[1]) if (line := _CITED_LINE.fullmatch(fragment)) else None,
        refresh=request.refresh,
        reuse_recent=moves_around,
    )
    fetched = await reader.fetch(location, access, options, deadline)
    page = fetched.page
    notes = [_CHANGED_NOTE if fetched.changed and request.offset else "", fetched.age_note]

    # Passages are cited from all of a page's visible text. If that cannot be had, the nearest headings will do.
    if await _may_lie_outside_main(page, request, reader):
        wider = replace(options, conversion=replace(options.conversion, scope="page"), refresh=False)
        with contextlib.suppress(ReadError):
            whole = await reader.read(location, access, wider, deadline)
            if await _run(reader, has_section, whole, request.section):
                page = whole
                notes.append(_WIDER_NOTE)

    shown_notes = tuple(filter(None, [*notes, page.notice]))
    blank = Excerpt(url=page.url, page=page, notes=shown_notes, scope_changed=page is not fetched.page)
    offsets = Offsets.of(page, first_page, request.offset)
    if not (moves_around or fragment):  # the start of a page takes no search, however long the page is
        return open_view(page, blank, request, fragment, offsets)
    try:
        return await _run(reader, open_view, page, blank, request, fragment, offsets)
    except ReadError as error:
        if fetched.changed and error.kind == "past_end":
            cause = f"the page has changed since it was last read, and {error.cause}"
            raise ReadError(cause, advice="Read it again from its start", kind=error.kind) from None
        raise


def _fragment_of(address: str, location: Location) -> str:
    if isinstance(location, str):
        return location.partition("#")[2]
    return address.partition(f"{location.name}#")[2]  # a file's own name may hold a `#`


async def _may_lie_outside_main(page: Page, request: ReadRequest, reader: Reader) -> bool:
    """Whether the main content has no heading of the section's name, while the rest of the page might."""
    if not request.section or page.kind != "html" or request.scope != "main":
        return False
    if request.section.casefold() in (*PLACEHOLDERS, page.title.casefold()):
        return False
    return not await _run(reader, has_section, page, request.section)


async def _run(reader: Reader, function: Callable[..., T], page: Page, *arguments: object) -> T:
    """Call `function(page, *arguments)` where its worst case can do no harm."""
    size = len(page.markdown)
    if size <= _MAX_CHARS_ON_LOOP:
        return function(page, *arguments)
    if size <= _MAX_CHARS_ON_THREAD:
        return await asyncio.to_thread(function, page, *arguments)
    return await reader.workers.run(function, page, *arguments, size=size)
