"""Get the bytes at an address as a cache entry: under robots.txt, once for all who ask, revalidating a stale copy."""

import contextlib
import dataclasses
import time
from collections.abc import Iterator

from citelode.convert.workers.pool import WorkerPool
from citelode.core.meter import Meter
from citelode.core.single_flight import SingleFlight
from citelode.core.site_part import SiteFilter
from citelode.errors import RefusedError
from citelode.fetch.cache.entries import CacheEntry, HttpCache
from citelode.fetch.cache.freshness import STORED_HEADERS, cache_policy, conditional_headers
from citelode.fetch.http.addresses import parse_address
from citelode.fetch.http.download import Download, Visit
from citelode.fetch.http.large_bodies import LargeBodyPlace, large_body_slots
from citelode.fetch.http.robots import Robots
from citelode.fetch.http.scheduler import HostScheduler
from citelode.net.transport import Transport
from citelode.settings import Settings
from citelode.store.storage import Storage


class Retriever:
    """Downloads, with all the courtesy that is due to the host."""

    def __init__(
        self,
        settings: Settings,
        transport: Transport,
        storage: Storage,
        cache: HttpCache,
        workers: WorkerPool,
        meter: Meter,
    ) -> None:
        self._settings = settings
        self._transport = transport
        self._cache = cache
        self._meter = meter
        self._is_team_cache = storage.kind == "valkey"
        self.scheduler = HostScheduler(storage.shared)
        self.robots = Robots(settings, transport, self.scheduler, storage, workers)
        self._large_bodies = large_body_slots()
        self._downloads: SingleFlight[Download] = SingleFlight()

    @contextlib.contextmanager
    def visit(self, *, picked: bool, within: SiteFilter | None, max_bytes: int | None = None) -> Iterator[Visit]:
        """The requests of one read. What they download counts as held in memory until the block ends."""
        with contextlib.closing(LargeBodyPlace(self._large_bodies)) as place:
            yield Visit(
                self._transport,
                self.scheduler,
                self._settings,
                named=not picked,
                permit=self.robots.permit if picked else None,
                within=within,
                max_bytes=max_bytes,
                place=place,
            )

    async def download(self, visit: Visit, url: str, accept: str, stale: CacheEntry | None) -> Download:
        """Fetch `url`, or join the same download under way. The reply is a 304 if `stale` still holds."""
        conditions = {stale.url: conditional_headers(stale.headers)} if stale else {}

        async def get() -> Download:
            with self._meter.timing("download"):
                return await visit.get(url, {"Accept": accept}, conditions)

        key = (url, accept, visit.within, visit.max_bytes, repr(conditions))
        # The download may be another caller's, whom robots.txt binds while it does not bind this one, or the reverse.
        if visit.permit:
            await visit.permit(parse_address(url))
        try:
            download = await self._downloads.run(key, get)
        except RefusedError as error:
            if visit.permit or error.kind != "robots":
                raise
            download = await get()
        if visit.permit and download.redirects:
            await visit.permit(parse_address(download.url))
        return download

    def entry_for(self, download: Download, stale: CacheEntry | None = None) -> CacheEntry:
        """The entry for a download, or `stale` renewed if the download is a 304."""
        headers = dict(download.headers)
        if stale and download.status == 304:
            entry = stale
            headers = stale.headers | headers
        else:
            entry = CacheEntry(
                url=download.url,
                status=download.status,
                content_type=headers.get("content-type"),
                data=download.body,
                cut=download.cut,
                lifetime=0,
            )
        policy = cache_policy(headers, shared=self._is_team_cache)
        # The address can lead elsewhere as soon as any redirect on the way is stale.
        on_the_way = [cache_policy(each, shared=self._is_team_cache) for each in download.redirects]
        return dataclasses.replace(
            entry,
            headers={name: headers[name] for name in STORED_HEADERS if name in headers},
            checked=time.time(),
            lifetime=min(self._cache.lifetime(each.lifetime) for each in (policy, *on_the_way)),
            storable=policy.storable,
            private=download.private or policy.private or (entry is stale and stale.private),
            private_host=download.private_host,
        )
