"""`provider="site"`: the pages that the sites themselves lead to, as search results. No provider sees the query."""

import asyncio

from citelode.arguments.requests import SearchRequest
from citelode.core.provider_names import SITE
from citelode.core.text import one_line
from citelode.errors import ArgumentError, ArgumentName
from citelode.fetch.access import Access
from citelode.fetch.reader import Reader
from citelode.operations.explore.matching import KnownPage
from citelode.operations.explore.survey import ALLOWANCES, Survey
from citelode.operations.explore.terms import Terms
from citelode.search.query import Query
from citelode.search.results import Hit, Search, SearchFailedError
from citelode.upstream.fields import as_link, as_text

# A site's map is ranked, and nothing so far down its list bears on the query.
_MAX_LISTED_PAGES = 500
_SNIPPET_LABELS = 4
_MAX_SNIPPET_CHARS = 300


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
    """The pages that exploring would read first, without reading them, and then the start pages."""
    end = min(request.offset + request.count, _MAX_LISTED_PAGES)
    terms = Terms.of(query.text)
    survey = Survey(terms, reader, access.picking(query.site_filter), ALLOWANCES["normal"], deadline)
    start_pages = [KnownPage(page.url, page.title) for page in await survey.start()]
    pages = [*await asyncio.to_thread(survey.frontier.take, end, terms.emphases()), *start_pages]
    if not pages and survey.errors:
        error = f"The site could not be explored: {survey.errors[0]}"
        return Search(query=query.text, offset=request.offset, error=error)
    hits = tuple(map(_hit, pages[request.offset : end]))
    has_more = hits and end < _MAX_LISTED_PAGES and (len(pages) > end or survey.frontier.waiting)
    return Search(
        query=query.text,
        provider=SITE,
        hits=hits,
        offset=request.offset,
        next_offset=request.offset + len(hits) if has_more else None,
        notes=(
            *dict.fromkeys(map(as_text, [*survey.notes, *survey.notes_on_a_miss])),
            *_notes_on_filters(query, request),
        ),
    )


def _hit(page: KnownPage) -> Hit:
    """Its snippet is what the site's headings, index entries and links say of it, where they hold the query's words."""
    phrases = dict.fromkeys(label.text if label.terms else label.context for label in page.best_labels())
    phrases.pop(page.title, None)
    snippet = one_line("; ".join(list(phrases)[:_SNIPPET_LABELS]), _MAX_SNIPPET_CHARS)
    return Hit(as_link(page.url), as_text(page.title or page.url), as_text(snippet), provider=SITE)


def _notes_on_filters(query: Query, request: SearchRequest) -> list[str]:
    unapplied = [name for name in query.filter_arguments if name != "sites"]
    if query.type != "web":
        unapplied.append("type")
    if request.page:
        unapplied.append("page")
    return [f"{SITE} could not apply {', '.join(unapplied)}."] if unapplied else []
