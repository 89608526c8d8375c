"""The library's entry point. It owns the connections, the stores, the workers and the browser."""

import dataclasses
import functools
import importlib
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast, overload

from citelode.arguments.declare import Request
from citelode.arguments.requests import DeepSearchRequest, ReadRequest, SearchRequest, StatusRequest, SuggestRequest
from citelode.arguments.signature import request_from, signature_of
from citelode.core.affinity import LoopAffinity
from citelode.core.fairness import as_call
from citelode.core.meter import Meter
from citelode.errors import CitelodeError
from citelode.fetch.access import Access
from citelode.settings import Settings
from citelode.store.storage import Storage

if TYPE_CHECKING:
    from citelode.convert.workers.pool import WorkerPool
    from citelode.evidence.result import Evidence
    from citelode.fetch.reader import Reader
    from citelode.net.network import Network
    from citelode.net.pinning import Resolver
    from citelode.operations.ranking import Ranking, RankingThreads
    from citelode.operations.read_page.reading import Reading
    from citelode.operations.search_status.result import Status
    from citelode.operations.search_web.result import SearchResults
    from citelode.search.searcher import Searcher

# Hosts give up on a call after 60 s, and we promise 45. This much is for waiting; the rest is for ranking.
_WAITING_SECONDS = 40
_WORKERS_FOR_A_SEARCH = 2


class Client:
    """Search and read the web. Use it as `async with Client() as web`; calls may run at the same time.

    Each stage is imported when it is first used, so a program pays only for what it calls.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        files: bool = False,
        libraries: bool = True,
        wait_for_model: bool = True,
        meter: Meter | None = None,
        resolver: "Resolver | None" = None,
    ) -> None:
        """Without `settings`, the environment is read. With `files=True`, a string may name any local file.

        With `libraries=False`, `library` reads no project but the one that the settings name.
        """
        self.settings = settings or Settings.from_environment()
        self.storage = Storage(self.settings)
        self._files = files
        self._libraries = libraries
        self._wait_for_model = wait_for_model
        self._meter = meter or Meter()
        self._resolver = resolver
        self._affinity = LoopAffinity()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    @signature_of(DeepSearchRequest)
    async def deep_search(self, *positional: Any, **named: Any) -> "Evidence":
        """Search, or read `urls`, and return the passages that answer the question."""
        request = request_from(DeepSearchRequest, positional, named)
        return cast("Evidence", await self._run(request, self._access_for(positional, named)))

    @signature_of(SearchRequest)
    async def search(self, *positional: Any, **named: Any) -> "SearchResults":
        """Return the results of each query. Raises `SearchError` only if every query failed."""
        return await self.run(request_from(SearchRequest, positional, named))

    @signature_of(ReadRequest)
    async def read(self, *positional: Any, **named: Any) -> "Reading":
        """Return each address as Markdown, or the part asked for. Raises `ReadError` only if none could be read."""
        request = request_from(ReadRequest, positional, named)
        return cast("Reading", await self._run(request, self._access_for(positional, named)))

    @signature_of(StatusRequest)
    async def status(self, *positional: Any, **named: Any) -> "Status":
        """Return each provider's health, and what SearXNG offers."""
        return await self.run(request_from(StatusRequest, positional, named))

    @signature_of(SuggestRequest)
    async def suggest(self, *positional: Any, **named: Any) -> tuple[str, ...]:
        """Return SearXNG's completions of a query."""
        return await self.run(request_from(SuggestRequest, positional, named))

    @overload
    async def run(self, request: DeepSearchRequest) -> "Evidence": ...
    @overload
    async def run(self, request: SearchRequest) -> "SearchResults": ...
    @overload
    async def run(self, request: ReadRequest) -> "Reading": ...
    @overload
    async def run(self, request: StatusRequest) -> "Status": ...
    @overload
    async def run(self, request: SuggestRequest) -> tuple[str, ...]: ...

    async def run(self, request: Request) -> object:
        """Carry out a request that is already checked. The server and the command line call this."""
        return await self._run(request, self._access)

    def _access_for(self, positional: Sequence[object], named: Mapping[str, object]) -> Access:
        """A `Path` among a call's arguments is open to that call: a program made it, not a model."""
        if self._access.folders == "any":
            return self._access
        paths = []
        for value in (*positional, *named.values()):
            items = value if isinstance(value, list | tuple) else [value]
            paths += [Path(item).expanduser() for item in items if isinstance(item, os.PathLike)]
        return dataclasses.replace(self._access, folders=(*self._access.folders, *paths))

    async def _run(self, request: Request, access: Access) -> object:
        self._affinity.check()
        deadline = time.monotonic() + _WAITING_SECONDS
        with as_call(joining=True):  # its downloads, conversions and ranking queue as one, in turn with other calls'
            match request:
                case DeepSearchRequest():
                    return await self._deep_search(request, access, deadline)
                case ReadRequest():
                    self._workers.warm()  # first, so that a worker starts during the imports
                    from citelode.operations.read_page.run import read_pages

                    return await read_pages(request, self._reader, access, self._ranking, deadline)
                case SearchRequest():
                    from citelode.operations.search_web.run import search_web

                    return await search_web(request, self._searcher, lambda: self._reader, access, deadline)
                case StatusRequest():
                    from citelode.operations.search_status.run import search_status

                    return await search_status(request, self._searcher, self.settings, self.network, self.storage)
                case SuggestRequest():
                    return await self._searcher.suggest(request.query, request.language)
        raise TypeError(f"No operation takes a {type(request).__name__}.")

    def prepare(self) -> None:
        """Load every stage now, and begin loading the models, so that the first call is as quick as the rest."""
        self._workers.warm()
        importlib.import_module("citelode.fetch.pages")
        for module in ("run", "sources.search", "sources.site"):
            importlib.import_module(f"citelode.operations.deep_search.{module}")
        importlib.import_module("citelode.operations.read_page.run")
        for loader in self._ranking_threads.models.loaders():
            loader.start()

    async def clear_cache(self) -> None:
        """Forget every cached search and page, and every provider's rest period."""
        self._affinity.check()
        await self.storage.shared.clear()
        if self.storage.problem:
            raise CitelodeError(f"The cache could not be cleared ({self.storage.problem}).")
        vars(self).pop("_searcher", None)  # it keeps some results in memory

    async def aclose(self) -> None:
        """End the workers, the browser and every connection."""
        self._affinity.check()
        for stage in ("_reader", "_workers", "_ranking_threads", "network"):
            if stage in vars(self):
                await vars(self).pop(stage).aclose()
        vars(self).pop("_searcher", None)  # it holds the network that was just closed
        await self.storage.aclose()
        self._affinity.release()

    @functools.cached_property
    def _access(self) -> Access:
        """What the addresses that the caller names may touch."""
        from citelode.fetch.libraries.project import Project

        settings = self.settings
        environments = tuple(filter(None, (settings.virtual_env, settings.conda_prefix)))
        folder = settings.project or (Path.cwd() if self._libraries else None)
        project = Project(folder, environments) if folder else None
        return Access(
            named=True, private_hosts=True, folders="any" if self._files else settings.folders, project=project
        )

    @functools.cached_property
    def network(self) -> "Network":
        from citelode.net.network import Network

        return Network(self.settings, self._resolver)

    @functools.cached_property
    def _searcher(self) -> "Searcher":
        from citelode.evidence.languages import language_of_question
        from citelode.search.searcher import Searcher

        return Searcher(self.settings, self.network, self.storage, self._meter, language_of_question)

    @functools.cached_property
    def _workers(self) -> "WorkerPool":
        from citelode.convert.workers.pool import WorkerPool

        return WorkerPool(self.settings.idle_seconds)

    @functools.cached_property
    def _reader(self) -> "Reader":
        from citelode.fetch.reader import Reader

        return Reader(self.settings, lambda: self.network, self.storage, self._workers, self._meter)

    @functools.cached_property
    def _ranking_threads(self) -> "RankingThreads":
        from citelode.operations.ranking import RankingThreads

        return RankingThreads(self.settings)

    async def _deep_search(self, request: DeepSearchRequest, access: Access, deadline: float) -> "Evidence":
        # A search brings many pages at once, and leaves time to start the workers for them.
        self._workers.warm(1 if request.urls or request.library else _WORKERS_FOR_A_SEARCH)
        # First, so that the model loads meanwhile.
        ranking = self._ranking(request.query, request.expect, request.more_queries, request.parts)
        from citelode.operations.deep_search.run import deep_search, plan_for
        from citelode.operations.deep_search.source import Call

        call = Call(request, self.settings, self._reader, access, ranking, deadline)
        return await deep_search(call, await plan_for(call, lambda: self._searcher))

    def _ranking(
        self, question: str, expect: str, more_queries: Sequence[str] = (), parts: Sequence[str] = ()
    ) -> "Ranking":
        from citelode.inference.models import Models

        Models(self.settings).reranker_loader.start()  # first, so that it loads during the imports
        from citelode.operations.ranking import Ranking

        return Ranking(
            question,
            self._ranking_threads,
            self._meter,
            expect=expect,
            more_queries=more_queries,
            parts=parts,
            wait_for_model=self._wait_for_model,
        )
