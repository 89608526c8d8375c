"""`read_page`: read one or more addresses at once, and share the budget between what was asked of each."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from citelode.arguments.requests import DEFAULT_READ_CHARS, ReadRequest
from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.errors import ReadError, RefusedError
from citelode.fetch.access import Access
from citelode.fetch.reader import Reader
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

    outcomes = await asyncio.gather(*map(try_to_open, addresses))
    errors = [outcome for outcome in outcomes if isinstance(outcome, ReadError)]
    if len(errors) == len(addresses):
        raise _none_read(addresses, errors)

    views = tuple(
        outcome.view if isinstance(outcome, Opened) else error_view(address, outcome)
        for address, outcome in zip(addresses, outcomes, strict=True)
    )
    if not ranking:
        return reading_of(views, request.max_chars)

    for outcome in outcomes:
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


def _none_read(addresses: Sequence[str], errors: Sequence[ReadError]) -> ReadError:
    if len(errors) > 1:
        lines = [
            f"Could not read {_shown(address)}: {str(error).removesuffix('.')}."
            for address, error in zip(addresses, errors, strict=True)
        ]
        kinds = {error.kind for error in errors}
        return ReadError("\n".join(lines), kind=kinds.pop() if len(kinds) == 1 else None)
    (error,) = errors
    error_type = RefusedError if isinstance(error, RefusedError) else ReadError
    cause = f"Could not read {_shown(addresses[0])}: {error.cause.removesuffix('.')}"
    if error.advice:
        return error_type(cause, advice=error.advice.removesuffix(".") + ".", kind=error.kind)
    return error_type(cause + ".", kind=error.kind)


def _shown(address: str) -> str:
    return address_field(address, _MAX_SHOWN_ADDRESS_CHARS)
