"""`read_top`: the beginnings of a search's best pages, to print under its results."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.read_page.locate import PagePart
from citelode.operations.read_page.offsets import Offsets
from citelode.operations.read_page.reading import share_budget
from citelode.operations.read_page.run import error_view
from citelode.operations.read_page.views import View, text_view

MAX_PAGES = 20
MAX_CHARS = 10_000
"""For all the pages together."""


@dataclass(frozen=True, slots=True)
class TopPages:
    """Pages that are read, and can be cut to whatever room the results leave."""

    views: tuple[View, ...] = ()

    def texts(self, max_chars: int = MAX_CHARS) -> tuple[str, ...]:
        """One text a page. With a blank line between them they fit `max_chars`; if they cannot, there are none."""
        budget = min(max_chars, MAX_CHARS)
        excerpts = share_budget(self.views, budget, Excerpt.as_quotation) if self.views else ()
        if any(excerpt.brief for excerpt in excerpts):  # text without its source would mislead
            return ()
        return tuple(excerpt.as_quotation() for excerpt in excerpts)


async def read_top_results(urls: Sequence[str], reader: Reader, access: Access, deadline: float) -> TopPages:
    """A page that cannot be read gives a line that says why. Citelode picked these, so robots.txt holds."""
    distinct = list(dict.fromkeys(urls))[:MAX_PAGES]
    return TopPages(tuple(await asyncio.gather(*(_view(url, reader, access.picking(), deadline) for url in distinct))))


async def _view(url: str, reader: Reader, access: Access, deadline: float) -> View:
    try:
        copy = await reader.fetch(url, access, ReadOptions(), deadline)
    except ReadError as error:
        return error_view(url, error)
    page = copy.page
    blank = Excerpt(url=page.url, page=page, notes=tuple(filter(None, (copy.age_note, page.notice))))
    return text_view(blank, page, PagePart(0, len(page.markdown)), MAX_CHARS, Offsets())
