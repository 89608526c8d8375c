"""`deep_search` with `sites`: when to explore, beside the provider's search, and when to stop."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import urlsplit

from citelode.arguments.requests import DeepSearchRequest
from citelode.core.framing import address_field
from citelode.core.site_part import SiteFilter
from citelode.errors import CitelodeError
from citelode.fetch.reader import Reader
from citelode.operations.deep_search.candidates import Candidate
from citelode.operations.deep_search.collector import Collector
from citelode.operations.explore.explorer import Explorer
from citelode.operations.ranking import Ranking
from citelode.search.query import is_public
from citelode.settings import Settings

SURE_CONFIDENCE = 0.65
"""The walk stops at `answered` with this confidence. Below it, a better page often comes in the next batch."""
_ENOUGH_RESULTS = 6  # with fewer pages from the provider, and no answer, a bare domain is explored too
# From the start of the call, how long the search or the walk is waited for once the other has answered.
_SEARCH_SECONDS = 1.5
_WALK_SECONDS = 3.0
_FRONT_PAGE = re.compile(
    r"(?:^|/)(?:index\.[a-z.]{2,10}|docs?|documentation|manual|guide|latest|stable|current||v?[0-9][0-9.x]*)$"
)

Report = Callable[[str], Awaitable[None]]


class SiteQuestion:
    """One question to the sites of a request. The pages go into `collector`."""

    def __init__(
        self,
        request: DeepSearchRequest,
        reader: Reader,
        collector: Collector,
        ranking: Ranking,
        report: Report,
        deadline: float,
    ) -> None:
        self.notes: list[str] = []
        self.explored = 0
        """How many pages the sites themselves led to."""
        self._request = request
        self._sites = SiteFilter.of(request.sites)
        self._collector = collector
        self._ranking = ranking
        self._report = report
        self._deadline = deadline
        wordings = [request.query, *request.more_queries]
        self._explorer = Explorer(
            wordings, self._sites, reader, collector.access, collector.options, request.depth, deadline
        )
        self._search_error: CitelodeError | None = None

    async def ask(self, read_results: Callable[[], Awaitable[None]], settings: Settings) -> None:
        """`read_results` searches and reads the provider's pages. Raises only if neither way gave a page."""
        error: CitelodeError | None
        if not _could_be_searched(self._sites, settings):
            await self._explore()
            error = self._explorer.error
        elif all(part.is_bare_domain for part in self._sites.included):
            await self._search(read_results)
            if len(self._collector.read) < _ENOUGH_RESULTS and not await self._is_answered():
                await self._explore()
            error = self._search_error
        else:
            await self._explore_beside_search(read_results)
            error = self._explorer.error
        if error and not self._collector.read:
            raise error
        if self._search_error and not await self._is_answered():
            self.notes.append("No search provider answered, so only pages that the site leads to were read")
        unapplied = [name for name in ("freshness", "language") if getattr(self._request, name)]
        if unapplied and self.explored:
            self.notes.append(f"Not applied to the pages that the site itself led to: {', '.join(unapplied)}")

    async def _explore_beside_search(self, read_results: Callable[[], Awaitable[None]]) -> None:
        """Once one of the two has ended with an answer, the other is not waited for long."""
        began = time.monotonic()
        search = asyncio.create_task(self._search(read_results))
        walk = asyncio.create_task(self._explore())
        try:
            await asyncio.wait([search, walk], return_when=asyncio.FIRST_COMPLETED)
            if not walk.done() and await self._is_answered(SURE_CONFIDENCE):
                await asyncio.wait([walk], timeout=began + _WALK_SECONDS - time.monotonic())
            else:
                await asyncio.wait([walk])
            timeout = began + _SEARCH_SECONDS - time.monotonic() if await self._is_answered() else None
            await asyncio.wait([search], timeout=timeout)
        finally:
            search.cancel()
            walk.cancel()
            await asyncio.wait([search, walk])
        for task in (search, walk):
            if not task.cancelled():
                task.result()  # a bug there must not pass unseen

    async def _search(self, read_results: Callable[[], Awaitable[None]]) -> None:
        try:
            await read_results()
        except CitelodeError as error:  # exploring needs no provider to work, or even to be configured
            self._search_error = error

    async def _explore(self) -> None:
        async with self._explorer as explorer:
            while True:
                await self._report(f"Exploring the site: read {len(self._collector.read)} pages")
                for candidate in self._collector.read:
                    explorer.skip(str(candidate.location))
                pages = await explorer.next_pages()
                for page in pages:
                    await self._collector.add(Candidate(page.url, self.explored), page)
                    self.explored += 1
                if not pages or await self._is_answered(SURE_CONFIDENCE):
                    break
        self.notes += explorer.notes
        if not await self._is_answered():
            self.notes += explorer.notes_on_a_miss

    async def _is_answered(self, confidence: float = 0.0) -> bool:
        if not self._collector.read:
            return False
        judgement = (await self._ranking.assess(self._deadline, self._request.max_chars)).judgement
        return judgement.verdict == "answered" and judgement.confidence >= confidence


def _could_be_searched(sites: SiteFilter, settings: Settings) -> bool:
    """No search engine knows an intranet, so a question about one goes only to providers that the user named."""
    return any(map(is_public, sites.included)) or bool(settings.providers or settings.searxng_urls)


def advice_to_ask_site(candidates: Sequence[Candidate]) -> str:
    """For a miss among `urls`: if one of them looks like a front page, the call that reads what lies behind it."""
    for candidate in candidates:
        if not isinstance(candidate.location, str):
            continue
        try:
            parts = urlsplit(candidate.location)
        except ValueError:  # a note already says that it is no valid address
            continue
        if not parts.query and _FRONT_PAGE.search(parts.path):
            address = address_field(candidate.location.partition("#")[0])
            return f'Only the pages named were read. To ask the whole site, give sites=["{address}"] in place of `urls`'
    return ""
