"""The searches behind each depth of `deep_search`."""

import dataclasses
import time
from collections import deque
from collections.abc import Sequence

from citelode.arguments.requests import DeepSearchRequest
from citelode.core.urls import site_of
from citelode.search.fusion import distinct, fused
from citelode.search.offer import provider_named
from citelode.search.query import Query
from citelode.search.result_list import ResultList
from citelode.search.results import Hit, Search, latest_failures
from citelode.search.searcher import Searcher
from citelode.settings import Settings

# The share of the remaining time that `wide` may spend on further result pages. The rest is for reading.
_PAGING_SHARE = 0.5


def query_of(request: DeepSearchRequest, text: str) -> Query:
    return Query(text, freshness=request.freshness, sites=tuple(request.sites), language=request.language)


async def find_candidates(
    searcher: Searcher, request: DeepSearchRequest, settings: Settings, deadline: float, parts: Sequence[str] = ()
) -> tuple[Search, dict[str, Sequence[Hit]]]:
    """Every hit that the searches of the request's depth give, best first; and each query's own first hits.

    Each of `parts` is searched for too. Raises `SearchFailedError` if no provider answered any of them.
    """
    queries = {text: query_of(request, text) for text in (request.query, *request.more_queries, *parts)}
    main, *others = lists = await searcher.first_pages(list(queries.values()), deadline)
    own_hits: dict[str, Sequence[Hit]] = {
        text: list(each.hits.values()) for text, each in zip(queries, lists, strict=True)
    }
    if request.depth != "wide":
        return await _merged(searcher, lists), own_hits

    now = time.monotonic()
    paging_deadline = now + (deadline - now) * _PAGING_SHARE
    passes = [main]
    if _wants_recent_pass(main, settings):
        # It goes only to the provider that answered the question. That little is recent is no reason to ask another.
        recent_only = queries[request.query]._replace(freshness=settings.wide_recency)
        recent = await searcher.result_list(recent_only, main.pages[-1].provider)
        await recent.fill(0, 1, paging_deadline)
        passes.append(recent)
    await _page_on(passes, _sites_in([*passes, *others]), settings, paging_deadline)
    return await _merged(searcher, [*passes, *others]), own_hits


def _wants_recent_pass(main: ResultList, settings: Settings) -> bool:
    if main.query.freshness or settings.wide_recency == "off" or not main.hits:
        return False
    # A provider that cannot filter by date would only repeat itself.
    return "freshness" in provider_named(main.pages[-1].provider).filters


async def _page_on(passes: Sequence[ResultList], sites: set[str], settings: Settings, deadline: float) -> None:
    """Take a page of each pass in turn, until there are enough sites, the page ceiling, or no new site comes."""
    turns = deque(passes)
    while turns and len(sites) < settings.wide_sites and time.monotonic() < deadline:
        results = turns.popleft()
        if len(results.pages) >= settings.wide_pages:
            continue
        known = _sites_in([results])
        await results.extend(deadline, fall_back=False)
        new_sites = _sites_in([results]) - known
        if new_sites:
            sites |= new_sites
            turns.append(results)


async def _merged(searcher: Searcher, lists: Sequence[ResultList]) -> Search:
    """Every hit of every search, merged by rank, under the question's own wording."""
    searches = [await searcher.outcome(results) for results in lists]
    answered = [search for search in searches if not search.error]
    informative = [search for search in answered if search.hits] or answered[:1]
    lost = [_note_on_failure(results.query, lists[0].query) for results in lists if not results.pages]
    return dataclasses.replace(
        informative[0],
        query=searches[0].query,
        hits=tuple(fused(results.hits.items() for results in lists).values()),
        next_offset=None,
        answers=distinct(search.answers for search in searches),
        infoboxes=distinct(search.infoboxes for search in searches),
        notes=distinct([*(search.notes for search in informative), lost]),
        failures=latest_failures(failure for search in searches for failure in search.failures),
        cached=all(search.cached for search in searches),
    )


def _note_on_failure(query: Query, question: Query) -> str:
    if query.freshness != question.freshness:
        return "The search for recent pages failed."
    return f'The search for "{query.text}" failed.'


def _sites_in(lists: Sequence[ResultList]) -> set[str]:
    return {site_of(hit.url) for results in lists for hit in results.hits.values()}
