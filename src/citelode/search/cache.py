"""Ask for each result page once: for this process's callers, other processes and replicas, and for a while after."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from pydantic import ConfigDict, TypeAdapter, ValidationError

from citelode.core.fairness import current_client
from citelode.core.lru import LruCache
from citelode.core.meter import Meter
from citelode.core.single_flight import SingleFlight
from citelode.search.hedge import HedgeOutcome
from citelode.search.provider import ResultPage
from citelode.settings import Settings
from citelode.store.storage import Storage

AskProviders = Callable[[], Awaitable[HedgeOutcome]]

# A request that runs into its deadline needs a moment more to say why it failed.
_GRACE_SECONDS = 0.1
# Whoever asks for a page puts this in its entry, so that other processes wait for it. A miss is then one round trip.
_LEASE = b"fetching"
# Long enough for a provider to stall and the next to answer. A process that dies holds the others up no longer.
_LEASE_SECONDS = 6.0
# How often a process that waits for another's page looks for it: a small share of the time that a search takes.
_POLL_SECONDS = 0.025
_NO_PAGE = HedgeOutcome(page=None)


class _StoredPage(NamedTuple):
    """An entry of the shared store."""

    expires: float
    """On the wall clock, which all processes share."""
    outcome_id: str
    page: ResultPage


_CODEC = TypeAdapter(_StoredPage, config=ConfigDict(defer_build=True))


class ResultCache:
    """Result pages in memory, in front of the store that processes and replicas share."""

    def __init__(self, settings: Settings, storage: Storage, meter: Meter) -> None:
        self._storage = storage
        self._meter = meter
        is_on = storage.caching and settings.search_cache_entries
        self._lifetime = settings.search_cache_ttl_ms / 1000 if is_on else 0
        self._is_shared = self._lifetime and storage.shared is not storage.private
        self._memory: LruCache[HedgeOutcome] = LruCache(settings.search_cache_entries)
        self._generation = 0
        self._flights: SingleFlight[tuple[HedgeOutcome, AskProviders, float]] = SingleFlight()

    async def get(self, key: str, ask: AskProviders, deadline: float, *, private: bool) -> HedgeOutcome:
        """The page under `key`, or an outcome without one if the deadline comes first.

        A page that is likely to be `private` takes no lease, since those who waited could not be given it.
        """
        generation = await self._storage.generation()
        if generation != self._generation:  # some process has cleared the shared store
            self._generation = generation
            self._memory.clear()
        outcome = self._memory.get(key)
        if not (outcome and _may_be_reused(outcome)):
            outcome = await self._load_once(key, ask, deadline, private=private)
        if self._lifetime:
            self._meter.cache_asked("search", hit=outcome.cached)
        return outcome

    async def _load_once(self, key: str, ask: AskProviders, deadline: float, *, private: bool) -> HedgeOutcome:
        """Share one load among all who want the page at the same time."""

        async def load() -> tuple[HedgeOutcome, AskProviders, float]:
            return await self._load(key, ask, private=private), ask, deadline

        try:
            async with asyncio.timeout(deadline - time.monotonic() + _GRACE_SECONDS):
                while True:
                    outcome, asked_by, their_deadline = await self._flights.run(key, load)
                    if asked_by is not ask and not _may_be_reused(outcome):
                        return await ask()
                    only_their_time_ran_out = their_deadline <= time.monotonic() < deadline - _GRACE_SECONDS
                    if outcome.page or not only_their_time_ran_out:
                        return outcome
        except TimeoutError:
            return _NO_PAGE

    async def _load(self, key: str, ask: AskProviders, *, private: bool) -> HedgeOutcome:
        stored = await self._stored(key, lease=not private) if self._is_shared else None
        if stored:
            outcome = HedgeOutcome(stored.page, id=stored.outcome_id, cached=True)
            self._memory.set(key, outcome, stored.expires - time.time())
            return outcome
        outcome = _NO_PAGE
        try:
            outcome = await ask()
        finally:
            await self._keep(key, outcome)
        return outcome

    async def _stored(self, key: str, *, lease: bool) -> _StoredPage | None:
        """The shared entry. With `lease`, whoever holds that is waited for, and after a miss it is ours."""
        store = self._storage.shared
        while not (lease and await store.add(key, _LEASE, _LEASE_SECONDS)):
            value = await store.get(key) or _LEASE
            if value != _LEASE or not lease:
                try:
                    return _CODEC.validate_json(value)
                except ValidationError:  # there is none, or it is damaged, or another version wrote it
                    return None
            await asyncio.sleep(_POLL_SECONDS)
        return None

    async def _keep(self, key: str, outcome: HedgeOutcome) -> None:
        """Keep the page wherever it may be kept, and end the lease."""
        page = outcome.page
        # An empty page is not kept if a provider that failed might have had results.
        if page and not page.has_results and any(failure.kind != "empty" for failure in outcome.failures):
            page = None
        if page and _may_be_reused(outcome):
            self._memory.set(key, outcome._replace(failures=(), cached=True), self._lifetime)
        if not self._is_shared:
            return
        if page and not outcome.private:
            entry = _StoredPage(time.time() + self._lifetime, outcome.id, page)
            await self._storage.shared.set(key, _CODEC.dump_json(entry), self._lifetime)
        else:
            await self._storage.shared.delete(key)


def _may_be_reused(outcome: HedgeOutcome) -> bool:
    """Whether the current caller may share a page with another call.

    A reserved page is reused only for the process's own user. A server's client may stand for many people, as a chat
    application with one token does.
    """
    return outcome.reserved_for is None or not (outcome.reserved_for or current_client())
