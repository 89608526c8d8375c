"""`provider="site"`: the pages that the sites themselves lead to, as search results. No provider sees the query."""

from citelode.arguments.requests import SearchRequest
from citelode.core.provider_names import SITE
from citelode.errors import ArgumentError, ArgumentName, ReadError
from citelode.fetch.access import Access
from citelode.fetch.reader import Reader
from citelode.operations.explore.listing import list_pages
from citelode.search.fields import as_link, as_text
from citelode.search.query import Query
from citelode.search.results import Hit, Search, SearchFailedError

# A site's map is ranked, and nothing so far down its list bears on the query.
_MAX_LISTED_PAGES = 500


async def search_sites(request: SearchRequest, reader: Reader, access: Access, deadline: float) -> tuple[Search, ...]:
    """The outcome of each query. Raises `SearchFailedError` only if all of them fail."""
    queries = Query.all_of(request)
    if not queries[0].site_filter.included:
        needs = ArgumentName("sites")
        raise ArgumentError("The provider site needs ", needs, ", such as docs.python.org/3.11.", kind="conflict")
    # One at a time, since the first leaves the site's map in the cache for the others.
    searches = [await _search(query, request, reader, access, deadline) for query in queries]
    if all(search.error for search in searches):
        raise SearchFailedError(searches[0].error, searches)
    return tuple(searches)


async def _search(query: Query, request: SearchRequest, reader: Reader, access: Access, deadline: float) -> Search:
    end = min(request.offset + request.count, _MAX_LISTED_PAGES)
    try:
        listing = await list_pages(query.text, query.site_filter, reader, access, deadline, end)
    except ReadError as error:
        return Search(query=query.text, offset=request.offset, error=f"The site could not be explored: {error}")
    pages = listing.pages[request.offset :]
    has_more = bool(pages) and listing.has_more and end < _MAX_LISTED_PAGES
    return Search(
        query=query.text,
        provider=SITE,
        hits=tuple(_hit(page.url, page.title, page.snippet) for page in pages),
        offset=request.offset,
        next_offset=request.offset + len(pages) if has_more else None,
        notes=(*map(_sentence, listing.notes), *_notes_on_filters(query, request)),
    )


def _hit(url: str, title: str, snippet: str) -> Hit:
    return Hit(as_link(url), as_text(title), as_text(snippet), provider=SITE)


def _sentence(note: str) -> str:
    return as_text(note).removesuffix(".") + "."


def _notes_on_filters(query: Query, request: SearchRequest) -> list[str]:
    unapplied = [name for name in query.filter_arguments if name != "sites"]
    if query.type != "web":
        unapplied.append("type")
    if request.page:
        unapplied.append("page")
    return [f"{SITE} could not apply {', '.join(unapplied)}."] if unapplied else []
