"""`deep_search`: search, read the results as they arrive, and pack the passages that answer, under one deadline."""

import asyncio
import dataclasses
import functools
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from citelode.arguments.requests import DeepSearchRequest
from citelode.core.output import printed
from citelode.core.provider_names import SITE
from citelode.core.site_part import SiteFilter
from citelode.errors import ReadError
from citelode.evidence.question import sides_of_comparison
from citelode.evidence.result import Evidence
from citelode.evidence.selection import PackOptions
from citelode.fetch.access import Access
from citelode.fetch.reader import Reader
from citelode.operations.deep_search import folders
from citelode.operations.deep_search.candidates import Candidate, resolve_named
from citelode.operations.deep_search.collector import Collector
from citelode.operations.deep_search.downloads import Downloads
from citelode.operations.explore.asking import SiteQuestion, advice_to_ask_site
from citelode.operations.ranking import Ranking
from citelode.settings import Settings

if TYPE_CHECKING:
    from citelode.search.searcher import Searcher

_PAGES = {"quick": 6, "normal": 12, "wide": 30}
_MAX_WAIT_SECONDS = {"quick": 8, "normal": 12, "wide": 20}  # for a search's pages, however weak the evidence
_READING_SECONDS = 10  # what the search must leave of the deadline
_MAX_MORE_QUERIES = 9
_MAX_NAMES_IN_ERROR = 10
_SMALL_FOLDER_FILES = 40  # all of which are converted
_FOLDER_FILES = {"quick": 12, "normal": 24, "wide": 60}  # in each round; files are cheaper to read than pages
_FOLDER_ROUNDS = 2
_FILES_COUNTED_AT_ONCE = 100  # between which a call can be cancelled


class DeepSearch:
    """One run of `deep_search`."""

    def __init__(
        self,
        request: DeepSearchRequest,
        settings: Settings,
        reader: Reader,
        access: Access,
        ranking: Ranking,
        deadline: float,
    ) -> None:
        self._request = request
        self._settings = settings
        self._reader = reader
        self._ranking = ranking
        self._deadline = deadline
        self._collector = Collector(reader, access if request.urls else access.picking(), ranking)
        self._notes: list[str] = []
        self._steps_done = 0
        self._provider = ""

    async def from_search(self, searcher: Callable[[], "Searcher"]) -> Evidence:
        """`searcher` is made only when it is used, since a site can be asked although no provider is set up."""
        if SiteFilter.of(self._request.sites).included:
            await self._ask_sites(searcher)
        else:
            await self._read_results(searcher)
        return await self._pack(self._provider)

    async def _ask_sites(self, searcher: Callable[[], "Searcher"]) -> None:
        report = functools.partial(self._report, steps_left=2)
        question = SiteQuestion(self._request, self._reader, self._collector, self._ranking, report, self._deadline)
        await question.ask(functools.partial(self._read_results, searcher), self._settings)
        if question.explored and len(self._collector.read) > question.explored:
            self._provider += f" and {SITE}"
        elif question.explored:
            self._provider = SITE
            self._notes.clear()  # they are about a search that gave no page
        self._notes += question.notes

    async def _read_results(self, searcher: Callable[[], "Searcher"]) -> None:
        from citelode.operations.deep_search.depths import find_candidates  # a call on files needs no search stage

        await self._report("Searching", steps_left=1)
        request = _with_sides_of_comparison(self._request)
        search = await find_candidates(searcher(), request, self._settings, self._deadline - _READING_SECONDS)
        self._notes += [*(f"Passed over {failure}" for failure in search.failures), *search.notes]
        if not search.hits:
            self._notes.append("The search found no pages. Try other words, or fewer filters")
        self._provider = search.provider

        candidates = [Candidate.of_hit(hit, search_rank) for search_rank, hit in enumerate(search.hits)]
        count = _PAGES[request.depth]
        deadline = min(time.monotonic() + _MAX_WAIT_SECONDS[request.depth], self._deadline)
        await self._downloads(deadline).read_enough(candidates[:count], spares=candidates[count:])

    async def from_sources(self) -> Evidence:
        """Raises `ReadError` if none of `request.urls` could be read."""
        request = self._request
        named = await asyncio.to_thread(resolve_named, request.urls, self._collector.access)
        self._notes += named.notes
        unused = [name for name in ("freshness", "sites", "language") if getattr(request, name)]
        if unused:
            self._notes.append(f"Not applied, since nothing was searched: {', '.join(unused)}")

        await self._read_all(named.candidates)
        await self._read_folder_files(named.folder_files)
        if not self._collector.read:
            raise self._nothing_read()
        advice = advice_to_ask_site(named.candidates)
        if advice and await self._ranking.verdict(self._deadline) != "answered":
            self._notes.append(advice)
        return await self._pack()

    async def _read_all(self, candidates: Sequence[Candidate]) -> None:
        """Named addresses are waited for until the deadline. Local files take the time that they need."""
        has_files = any(isinstance(candidate.location, Path) for candidate in candidates)
        # The reader ends each download at the deadline, with its own reason. This is for what comes after that.
        timeout = None if has_files else self._deadline - time.monotonic() + 1
        await self._downloads(self._deadline).read_all(candidates, timeout=timeout)

    async def _read_folder_files(self, paths: Sequence[Path]) -> None:
        """Read a small folder whole. Of a large one's text files, read the most promising until one answers."""
        if len(paths) <= _SMALL_FOLDER_FILES:
            await self._read_all([Candidate(path, in_folder=True) for path in paths])
            return
        await self._report(f"Looking through {len(paths):,} files", steps_left=2)
        needles = folders.Needles.of(self._ranking.selection)
        counted: list[folders.FileCounts] = []
        for first in range(0, len(paths), _FILES_COUNTED_AT_ONCE):
            batch = paths[first : first + _FILES_COUNTED_AT_ONCE]
            counted += await self._ranking.run(functools.partial(folders.count_in_files, batch, needles))
        ordered = await self._ranking.run(functools.partial(folders.best_first, counted, needles))
        await self._read_all([Candidate(file.path, in_folder=True) for file in counted if file.counts is None])

        per_round = _FOLDER_FILES[self._request.depth]
        taken = 0
        while taken < min(len(ordered), per_round * _FOLDER_ROUNDS):
            if taken and await self._ranking.verdict(self._deadline) == "answered":
                return
            await self._read_all([Candidate(path, in_folder=True) for path in ordered[taken : taken + per_round]])
            taken += per_round
        if taken < len(ordered):
            self._notes.append(f"Of {len(ordered):,} text files, only the {taken} likeliest were read")

    def _downloads(self, deadline: float) -> Downloads:
        async def report(left: int) -> None:
            done = len(self._collector.read)
            await self._report(f"Read {done} of {done + left} pages", steps_left=left + 1)

        return Downloads(
            self._collector, self._ranking, report, at_once=self._settings.fetch_workers, deadline=deadline
        )

    async def _pack(self, provider: str = "") -> Evidence:
        await self._report("Ranking passages", steps_left=1)
        request = self._request
        failures = sorted(self._collector.failures, key=lambda failure: failure.candidate.search_rank)
        options = PackOptions(
            max_chars=request.max_chars,
            order=request.order or ("newest" if request.freshness else "relevance"),
            per_site=request.per_site or self._settings.per_site,
            max_excerpts=self._settings.max_excerpts,
            notes=[*self._notes, *(failure.note for failure in failures)],
            provider=provider,
        )
        return await self._ranking.pack(options, self._deadline, functools.partial(printed, format=request.format))

    def _nothing_read(self) -> ReadError:
        failures = self._collector.failures[:_MAX_NAMES_IN_ERROR]
        if not failures:
            names = ", ".join(self._request.urls[:_MAX_NAMES_IN_ERROR])
            return ReadError(" ".join([f"No document was found in {names}.", *self._notes]), kind="empty")
        lines = [f"Could not read {candidate.name}: {str(error).removesuffix('.')}." for candidate, error in failures]
        kinds = {failure.error.kind for failure in failures}
        return ReadError("\n".join(lines), kind=kinds.pop() if len(kinds) == 1 else "")

    async def _report(self, message: str, steps_left: int) -> None:
        self._steps_done += 1
        if self._request.progress:
            await self._request.progress(message, self._steps_done, self._steps_done + steps_left)


def _with_sides_of_comparison(request: DeepSearchRequest) -> DeepSearchRequest:
    """A search for "A vs B" finds other people's comparisons. Each side's own pages need a search of their own."""
    more_queries = dict.fromkeys([*request.more_queries, *sides_of_comparison(request.query)])
    return dataclasses.replace(request, more_queries=tuple(more_queries)[:_MAX_MORE_QUERIES])
