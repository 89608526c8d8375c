"""The search stage's front door."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Sequence

from citelode.arguments.requests import SearchRequest
from citelode.core.meter import Meter
from citelode.core.pasted import searchable
from citelode.net.network import Network
from citelode.search.cache import ResultCache
from citelode.search.privacy import PrivacyGate
from citelode.search.providers.searxng.instances import Instances
from citelode.search.query import Query
from citelode.search.result_list import ResultList
from citelode.search.results import Search
from citelode.search.routing import Router
from citelode.search.sender import Sender
from citelode.search.status import ProviderStatus, status_of
from citelode.settings import Settings
from citelode.store.storage import Storage


class Searcher:
    """Searches the configured providers. Every `deadline` is a time on `time.monotonic()`."""

    def __init__(
        self,
        settings: Settings,
        network: Network,
        storage: Storage,
        meter: Meter,
        guess_language: Callable[[str], str] = lambda text: "",
    ) -> None:
        self._guess_language = guess_language
        self._settings = settings
        self._meter = meter
        self._router = Router(settings)
        self._gate = PrivacyGate(settings, network)
        self._senders = {each: Sender(each, network, storage.shared, meter) for each in self._router.endpoints}
        self._cache = ResultCache(settings, storage, meter)
        self.searxng = Instances(self._senders)
        """SearXNG alone can describe itself, which lets a search be checked against what it offers."""

    async def search(self, request: SearchRequest, deadline: float) -> tuple[Search, ...]:
        """The outcome of each query. Raises `SearchFailedError` only if all of them fail."""
        queries = Query.all_of(request)
        lists = await self._new_lists(queries, request.provider, request.page or 1)
        if request.page:
            await self._for_each(lists, lambda results: results.extend(deadline))
        else:
            await self._for_each(lists, lambda results: results.fill(request.offset, request.count, deadline))
        searches = [await self._search_from(*pair, request) for pair in zip(lists, queries, strict=True)]
        self._router.raise_if_all_failed(searches, request.provider)
        return tuple(searches)

    async def result_list(self, query: Query, provider: str = "") -> ResultList:
        """A list with no page yet, from all providers or from the named one."""
        (results,) = await self._new_lists([query], provider)
        return results

    async def first_pages(self, queries: Sequence[Query], deadline: float) -> list[ResultList]:
        """Each query's list, filled up to its first hit. Raises `SearchFailedError` only if all of them fail."""
        lists = await self._new_lists(queries)
        await self._for_each(lists, lambda results: results.fill(0, 1, deadline))
        self._router.raise_if_all_failed([results.search() for results in lists])
        return lists

    async def outcome(self, results: ResultList, offset: int = 0, count: int | None = None) -> Search:
        """What a list holds, with all that its reader should know of how it came about."""
        search = results.search(offset, count)
        notes = self._router.notes_on(search, results.query) + await self.searxng.notes_on(search, results)
        return search.with_notes(results.route_notes + notes)

    async def statuses(self) -> tuple[ProviderStatus, ...]:
        return tuple([await status_of(sender) for sender in self._senders.values()])

    async def reset_breakers(self) -> None:
        """End every cooldown whose cause the user may have mended."""
        for endpoint, sender in self._senders.items():
            await sender.breaker.reset(endpoint.provider)

    async def suggest(self, query: str, language: str = "") -> tuple[str, ...]:
        """SearXNG's completions of a query."""
        return await self.searxng.suggest(self._router.endpoints_of("searxng"), searchable(query), language)

    async def _new_lists(self, queries: Sequence[Query], provider: str = "", first_page: int = 1) -> list[ResultList]:
        """Every list is made here, so no query gets past the gate. The queries differ only in their text."""
        queries, route = await self._gate.admit(queries, self._router.route(queries[0], provider, first_page))
        route, route_notes = await self.searxng.narrow(route, queries[0])
        if not queries[0].language and any(endpoint.provider.assumes_english for endpoint in route):
            queries = [query._replace(likely_language=self._guess_language(query.text)) for query in queries]
        return [ResultList(self._senders, self._cache, query, route, route_notes, first_page) for query in queries]

    async def _for_each(self, lists: Sequence[ResultList], work: Callable[[ResultList], Awaitable[object]]) -> None:
        """Work on up to `max_parallel` lists at once."""
        remaining = iter(lists)

        async def worker() -> None:
            for results in remaining:
                await work(results)

        with self._meter.timing("search"):
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in lists[1 : self._settings.max_parallel]:
                        group.create_task(worker())
                    await worker()
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

    async def _search_from(self, results: ResultList, asked: Query, request: SearchRequest) -> Search:
        search = await self.outcome(results, 0 if request.page else request.offset, request.count)
        notes = []
        if results.query.text != asked.text:
            notes.append(
                "Pasted output and paths in a home folder are not sent to providers, so the query was cut down."
            )
        if request.page and request.offset:
            notes.append("`offset` was not applied, since `page` takes its place.")
        search = search.with_notes(notes)
        if request.page and request.page > 1:  # no offset is known to follow a page that was jumped to
            search = dataclasses.replace(search, next_offset=None)
        return search
