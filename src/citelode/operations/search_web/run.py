"""`search_web`: run each query, and read the top results if asked to."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from citelode.arguments.requests import SearchRequest
from citelode.core.provider_names import SITE
from citelode.fetch.access import Access
from citelode.operations.search_web.result import SearchResults
from citelode.search.searcher import Searcher

if TYPE_CHECKING:
    from citelode.fetch.reader import Reader


async def search_web(
    request: SearchRequest, searcher: Searcher, get_reader: Callable[[], "Reader"], access: Access, deadline: float
) -> SearchResults:
    """Raises `SearchFailedError` only if every query fails. Most searches read nothing, and never load the reader."""
    if request.provider == SITE:
        from citelode.operations.search_web.site import search_sites

        searches = await search_sites(request, get_reader(), access, deadline)
    else:
        searches = await searcher.search(request, deadline)
    urls = [hit.url for search in searches for hit in search.hits[: request.read_top] if hit.url]
    if not urls:
        return SearchResults(searches, max_chars=request.max_chars)

    from citelode.operations.read_page.top_results import read_top_results

    top_pages = await read_top_results(urls, get_reader(), access, deadline)
    return SearchResults(searches, top_pages.texts(), request.max_chars, cut_pages=top_pages.texts)
