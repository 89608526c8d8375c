"""`read_page`: read one or more addresses at once, and share the budget between what was asked of each."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from citelode.arguments.requests import DEFAULT_READ_CHARS, ReadRequest
from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.reader import Reader
from citelode.fetch.results import failure_to_read_any
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.read_page.locate import PagePart
from citelode.operations.read_page.opening import open_page
from citelode.operations.read_page.reading import Reading, reading_of
from citelode.operations.read_page.views import ErrorView, Opened

if TYPE_CHECKING:
    from citelode.operations.ranking import Ranking

_MAX_SHOWN_ADDRESS_CHARS = 200


async def read_pages(
    request: ReadRequest, reader: Reader, access: Access, rank: Callable[[str, str], "Ranking"], deadline: float
) -> Reading:
    """Raises `ReadError` only if no address could be read."""
    # First, so that the model loads during the downloads.
    ranking = rank(request.query, request.expect) if request.query else None
    addresses = list(dict.fromkeys((request.url, *request.more_urls)))

    async def try_to_open(address: str) -> Opened | ReadError:
        try:
            return await open_page(address, request, reader, access, deadline)
        except ReadError as error:
            return error

    outcomes = dict(zip(addresses, await asyncio.gather(*map(try_to_open, addresses)), strict=True))
    failures = [(_shown(address), each) for address, each in outcomes.items() if isinstance(each, ReadError)]
    if len(failures) == len(addresses):
        raise failure_to_read_any(failures)

    views = tuple(
        outcome.view if isinstance(outcome, Opened) else error_view(address, outcome)
        for address, outcome in outcomes.items()
    )
    if not ranking:
        return reading_of(views, request.max_chars)

    for outcome in outcomes.values():
        if isinstance(outcome, Opened):
            await ranking.add(_narrowed(outcome.page, outcome.span), 0, named=True)
    excerpts = tuple(view.blank for view in views)
    evidence = await ranking.pack_for_reading(request, _notes_of(excerpts), deadline)
    return Reading(excerpts, request.max_chars or DEFAULT_READ_CHARS, evidence)


def error_view(address: str, error: ReadError) -> ErrorView:
    return ErrorView(Excerpt(url=_shown(address), error=str(error).removesuffix(".")))


def _narrowed(page: Page, span: PagePart) -> Page:
    """The page with all but the span blanked out, so that offsets still count from its start."""
    blank_line = " " * (span.start - 1) + "\n" if span.start else ""
    return replace(page, markdown=blank_line + page.markdown[span.start : span.end])


def _notes_of(excerpts: Sequence[Excerpt]) -> list[str]:
    notes = [f"Could not read {excerpt.url}: {excerpt.error}" for excerpt in excerpts if excerpt.error]
    for excerpt in excerpts:
        notes += [f"{_shown(excerpt.url)}: {note}" for note in excerpt.notes]
    return notes


def _shown(address: str) -> str:
    return address_field(address, _MAX_SHOWN_ADDRESS_CHARS)
