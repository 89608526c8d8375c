"""The search stage's front door."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Sequence

from citelode.arguments.requests import SearchRequest
from citelode.core.meter import Meter
from citelode.net.network import Network
from citelode.search.cache import ResultCache
from citelode.search.provider import Endpoint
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
        self._senders = {each: Sender(each, network, storage.shared, meter) for each in self._router.endpoints}
        self._cache = ResultCache(settings, storage, meter)
        self.searxng = Instances(self._senders)
        """SearXNG alone can describe itself, which lets a search be checked against what it offers."""

    async def search(self, request: SearchRequest, deadline: float) -> tuple[Search, ...]:
        """The outcome of each query. Raises `SearchFailedError` only if all of them fail."""
        first_page = request.page or 1
        queries = Query.all_of(request)
        route = self._router.route(queries[0], request.provider, first_page)
        route, route_notes = await self.searxng.narrow(route, queries[0])
        lists = [self._new_list(query, route, first_page) for query in queries]
        if request.page:
            await self._for_each(lists, lambda results: results.extend(deadline))
        else:
            await self._for_each(lists, lambda results: results.fill(request.offset, request.count, deadline))
        searches = [await self._search_from(results, request, route_notes) for results in lists]
        self._router.raise_if_all_failed(searches, request.provider)
        return tuple(searches)

    def result_list(self, query: Query, provider: str = "") -> ResultList:
        """A list with no page yet, from all providers or from the named one."""
        return self._new_list(query, self._router.route(query, provider))

    async def first_pages(self, queries: Sequence[Query], deadline: float) -> list[ResultList]:
        """Each query's list, filled up to its first hit. Raises `SearchFailedError` only if all of them fail."""
        lists = [self.result_list(query) for query in queries]
        await self._for_each(lists, lambda results: results.fill(0, 1, deadline))
        self._router.raise_if_all_failed([results.search() for results in lists])
        return lists

    async def statuses(self) -> tuple[ProviderStatus, ...]:
        return tuple([await status_of(sender) for sender in self._senders.values()])

    async def reset_breakers(self) -> None:
        """End every cooldown whose cause the user may have mended."""
        for endpoint, sender in self._senders.items():
            await sender.breaker.reset(endpoint.provider)

    async def suggest(self, query: str, language: str = "") -> tuple[str, ...]:
        """SearXNG's completions of a query."""
        return await self.searxng.suggest(self._router.endpoints_of("searxng"), query, language)

    def _new_list(self, query: Query, route: Sequence[Endpoint], first_page: int = 1) -> ResultList:
        if not query.language and any(endpoint.provider.assumes_english for endpoint in route):
            query = query._replace(likely_language=self._guess_language(query.text))
        return ResultList(self._senders, self._cache, query, route, first_page)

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

    async def _search_from(self, results: ResultList, request: SearchRequest, route_notes: list[str]) -> Search:
        offset = 0 if request.page else request.offset
        search = results.search(offset, request.count)
        notes = route_notes + self._router.notes_on(search, results.query)
        notes += await self.searxng.notes_on(search, results)
        if request.page and request.offset:
            notes.append("`offset` was not applied, since `page` takes its place.")
        search = search.with_notes(notes)
        if request.page and request.page > 1:  # no offset is known to follow a page that was jumped to
            search = dataclasses.replace(search, next_offset=None)
        return search
