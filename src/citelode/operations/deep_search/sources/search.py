"""The results of the providers' searches."""

import dataclasses
import time
from collections.abc import Callable

from citelode.core.page import Page
from citelode.errors import CitelodeError
from citelode.evidence.question import sides_of_comparison
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source
from citelode.operations.deep_search.sources.depths import find_candidates
from citelode.search.query import Query
from citelode.search.results import Hit, Search
from citelode.search.searcher import Searcher

_PAGES = {"quick": 6, "normal": 12, "wide": 30}
_MAX_WAIT_SECONDS = {"quick": 8, "normal": 12, "wide": 20}  # for a search's pages, however weak the evidence
_READING_SECONDS = 10  # what the search must leave of the deadline
_MAX_MORE_QUERIES = 9


class SearchSource(Source):
    """The top results, with the lower ones as spares."""

    activity = "Searching"
    grace_seconds = 1.5

    def __init__(self, call: Call, searcher: Callable[[], Searcher]) -> None:
        self._call = call
        self._searcher = searcher
        self._search: Search | None = None
        self._error: CitelodeError | None = None
        self._candidates: list[Candidate] = []

    async def is_allowed(self) -> bool:
        """A question about only private hosts goes to no provider that the user has not named."""
        request = self._call.request
        try:
            await self._searcher().result_list(Query(request.query, sites=tuple(request.sites)))
        except CitelodeError as error:  # any other comes again in `more`
            return error.kind != "private_name"
        return True

    async def more(self, progress: Progress) -> Batch | None:
        if self._search:
            return None
        call = self._call
        # A search for "A vs B" finds other people's comparisons. Each side's own pages need a search of their own.
        more_queries = dict.fromkeys([*call.request.more_queries, *sides_of_comparison(call.request.query)])
        request = dataclasses.replace(call.request, more_queries=tuple(more_queries)[:_MAX_MORE_QUERIES])
        try:
            search = await find_candidates(self._searcher(), request, call.settings, call.deadline - _READING_SECONDS)
        except CitelodeError as error:  # another source may need no provider to work, or even to be configured
            self._error = error
            return None
        self._search = search
        self._candidates = [self._candidate(hit, rank) for rank, hit in enumerate(search.hits)]
        count = _PAGES[request.depth]
        deadline = min(time.monotonic() + _MAX_WAIT_SECONDS[request.depth], call.deadline)
        return Batch(self._candidates[:count], self._candidates[count:], wait_for_all=False, deadline=deadline)

    def account(self, progress: Progress) -> Account:
        if self._error and not progress.answered:
            note = "No search provider answered, so only pages that the site leads to were read"
            return Account(notes=[note], error=self._error)
        search = self._search
        only_others_gave = progress.read and set(progress.read).isdisjoint(self._candidates)
        if not search or only_others_gave:
            return Account()
        notes = [*(f"Passed over {failure}" for failure in search.failures), *search.notes]
        if not search.hits:
            notes.append("The search found no pages. Try other words, or fewer filters")
        return Account(search.provider, notes)

    def _candidate(self, hit: Hit, rank: int) -> Candidate:
        preview = Page(url=hit.url, title=hit.title, date=hit.date, markdown=hit.text or hit.snippet, kind="snippet")
        return Candidate(hit.url, self._call.reading(hit.url, self._call.access.picking()), rank, preview)
