"""The results of the providers' searches: for the request, for its parts' subjects, and for parts left unanswered."""

import asyncio
import dataclasses
import itertools
import time
from collections.abc import Callable, Iterable, Sequence

from citelode.core.page import Page
from citelode.core.site_part import SiteFilter
from citelode.core.urls import canonical
from citelode.errors import CitelodeError
from citelode.evidence.terms import highlights
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source
from citelode.operations.deep_search.sources.depths import find_candidates, query_of
from citelode.operations.explore.terms import subject_of
from citelode.search.results import Hit, Search
from citelode.search.searcher import Searcher

_PAGES = {"quick": 6, "normal": 12, "wide": 30}
_MAX_WAIT_SECONDS = {"quick": 8, "normal": 12, "wide": 20}  # for a search's pages, however weak the evidence
_READING_SECONDS = 10  # what a search must leave of the deadline
_MAX_FURTHER_SEARCHES = 3  # each counts against a provider's rate limit
_FURTHER_PAGES = 3  # for each part that is gone back for


class SearchSource(Source):
    """The top results, with the lower ones as spares. Each part's own search is sure of a share."""

    activity = "Searching"
    grace_seconds = 1.5

    def __init__(self, call: Call, searcher: Callable[[], Searcher]) -> None:
        self._call = call
        self._searcher = searcher
        self._access = call.access.picking(SiteFilter.of(call.request.sites))
        self._provider = ""
        self._notes: list[str] = []
        self._error: CitelodeError | None = None
        self._hits_by_query: dict[str, Sequence[Hit]] = {}
        self._candidates: list[Candidate] = []

    async def more(self, progress: Progress) -> Batch | None:
        if self._hits_by_query:
            return None
        call = self._call
        # A search for "A vs B" finds other people's comparisons. Each side's own pages need a search of their own.
        parts = _one_for_each_subject(call.parts)
        try:
            search, self._hits_by_query = await find_candidates(
                self._searcher(), call.request, call.settings, call.deadline - _READING_SECONDS, parts
            )
        except CitelodeError as error:  # another source may need no provider to work, or even to be configured
            self._error = error
            return None
        self._provider = search.provider
        self._notes += [*(f"Passed over {failure}" for failure in search.failures), *search.notes]
        if not search.hits:
            self._notes.append("The search found no pages. Try other words, or fewer filters")
        count = max(_PAGES[call.request.depth], len(parts))
        # Pages that many searches find would crowd out the one that only its part's search does.
        leaders = self._hits_for(parts)[: max(count // 2, len(parts))]
        hits = self._candidates_of([*leaders, *search.hits])
        return self._batch([*hits[:count], *self._answers_of(search)], spares=hits[count:])

    async def go_back(self, progress: Progress) -> Batch | None:
        """Search for each of the weakest open parts alone, unless it has had a search of its own.

        Reading further down the results of one that has was tried, and answered no more.
        """
        if not self._provider or time.monotonic() >= self._call.deadline - _READING_SECONDS:
            return None
        parts = [part for part in progress.open_parts if part not in self._hits_by_query][:_MAX_FURTHER_SEARCHES]
        await asyncio.gather(*map(self._search_again, parts))
        unread = [hit for hit in self._hits_for(parts) if not progress.has_tried(hit.url)]
        return self._batch(self._candidates_of(unread)[: _FURTHER_PAGES * len(parts)]) if unread else None

    def account(self, progress: Progress) -> Account:
        if self._error and self._error.kind == "private_name":  # as it should be, if a site is being asked too
            return Account(error=self._error)
        if self._error and not progress.answered:
            note = "No search provider answered, so only pages that the site leads to were read"
            return Account(notes=[note], error=self._error)
        only_others_gave = progress.read and progress.read.keys().isdisjoint(self._candidates)
        return Account() if only_others_gave else Account(self._provider, self._notes)

    async def _search_again(self, part: str) -> None:
        # Only the provider that has seen the request is asked. A part alone may no longer show that it is private.
        results = await self._searcher().result_list(query_of(self._call.request, part), self._provider)
        await results.fill(0, 1, self._call.deadline - _READING_SECONDS)
        self._hits_by_query[part] = list(results.hits.values())
        if not results.pages:
            self._notes.append(f'The search for "{part}" failed.')

    def _hits_for(self, parts: Sequence[str]) -> list[Hit]:
        """The hits of each part's search in turn. First come those that are named after its subject."""
        lists = []
        for part in parts:
            subject = " ".join(subject_of(part, self._call.parts))
            hits = self._hits_by_query[part]
            lists.append(sorted(hits, key=lambda hit: not highlights(subject, f"{hit.title} {hit.url}")))
        return [hit for turn in itertools.zip_longest(*lists) for hit in turn if hit]

    def _candidates_of(self, hits: Iterable[Hit]) -> list[Candidate]:
        distinct: dict[str, Hit] = {}
        for hit in hits:
            distinct.setdefault(canonical(hit.url), hit)
        return [self._candidate(hit, rank) for rank, hit in enumerate(distinct.values())]

    def _candidate(self, hit: Hit, rank: int) -> Candidate:
        # Links are followed only for a part, and collecting them rules out a site's own Markdown.
        read = self._call.reading(hit.url, self._access, collect_links=bool(self._call.parts))
        preview = Page(url=hit.url, title=hit.title, date=hit.date, markdown=hit.text or hit.snippet, kind="snippet")
        return Candidate(hit.url, read, rank, preview)

    def _answers_of(self, search: Search) -> list[Candidate]:
        """The provider's direct answers and fact sheets, each under the source that it names."""
        pages = [Page(url=answer.url, title="Direct answer", markdown=answer.text) for answer in search.answers]
        for infobox in search.infoboxes:
            facts = "\n".join(f"- {label}: {value}" for label, value in infobox.attributes)
            pages.append(Page(url=infobox.url, title=infobox.title, markdown=f"{infobox.text}\n\n{facts}"))
        return [
            Candidate.in_hand(f"{search.provider}'s answer {number}", dataclasses.replace(page, kind="snippet"))
            for number, page in enumerate(pages, 1)
            if self._access.within.admits(page.url)
        ]

    def _batch(self, candidates: Sequence[Candidate], spares: Sequence[Candidate] = ()) -> Batch:
        self._candidates += [*candidates, *spares]
        deadline = min(time.monotonic() + _MAX_WAIT_SECONDS[self._call.request.depth], self._call.deadline)
        return Batch(candidates, spares, wait_for_all=False, deadline=deadline)


class FurtherSearchSource(Source):
    """One more batch of a search, for a later tier: only then is it known which parts no source has answered."""

    activity = "Looking for what is missing"

    def __init__(self, search: SearchSource) -> None:
        self._search = search
        self._is_spent = False

    async def more(self, progress: Progress) -> Batch | None:
        if self._is_spent:
            return None
        self._is_spent = True
        return await self._search.go_back(progress)


def _one_for_each_subject(parts: Sequence[str]) -> list[str]:
    """Few parts that between them have every part's subject: of three tools on three points, three."""
    subjects = {part: subject_of(part, parts) for part in parts}
    chosen = []
    while any(subjects.values()):
        best = max(subjects, key=lambda part: len(subjects[part]))
        chosen.append(best)
        subjects = {part: subject - subjects[best] for part, subject in subjects.items()}
    return chosen
