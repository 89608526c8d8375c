"""`provider="site"`: the pages that exploring would read first, without reading them."""

import asyncio
from dataclasses import dataclass
from typing import NamedTuple

from citelode.core.site_part import SiteFilter
from citelode.core.text import one_line
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.operations.explore.allowance import ALLOWANCES
from citelode.operations.explore.frontier import Frontier, KnownPage
from citelode.operations.explore.matching import Terms
from citelode.operations.explore.survey import Survey

_SNIPPET_LABELS = 4
_MAX_SNIPPET_CHARS = 300


class ListedPage(NamedTuple):
    url: str
    title: str
    snippet: str
    """What the site's headings, index entries and links say of the page, where they hold the query's words."""


@dataclass(frozen=True, slots=True)
class SiteListing:
    pages: tuple[ListedPage, ...]
    notes: tuple[str, ...]
    has_more: bool


async def list_pages(
    query: str, sites: SiteFilter, reader: Reader, access: Access, deadline: float, count: int
) -> SiteListing:
    """The best `count` pages, then the start pages if there is room. Raises `ReadError` if no page is known."""
    survey = Survey(Terms.of([query]), sites, reader, access, ReadOptions(), ALLOWANCES["normal"], deadline)
    start_pages = await survey.start()
    best = await asyncio.to_thread(survey.frontier.take, count)
    pages = [ListedPage(page.url, page.title or page.url, _snippet(page, survey.frontier)) for page in best]
    pages += [ListedPage(page.url, one_line(page.title) or page.url, "") for page in start_pages]
    if not pages and survey.errors:
        raise survey.errors[0]
    has_more = len(pages) > count or survey.frontier.has_waiting()
    return SiteListing(tuple(pages[:count]), tuple(dict.fromkeys(survey.notes)), has_more)


def _snippet(page: KnownPage, frontier: Frontier) -> str:
    phrases = []
    for label in frontier.best_labels(page):
        phrase = label.text if label.terms else label.context
        if phrase != page.title and phrase not in phrases:
            phrases.append(phrase)
    return one_line("; ".join(phrases[:_SNIPPET_LABELS]), _MAX_SNIPPET_CHARS)
