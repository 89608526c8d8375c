"""Get a site's own files about itself, such as llms.txt and sitemaps, through the cache."""

import dataclasses

from citelode.fetch.access import Access
from citelode.fetch.cache.entries import CacheEntry, HttpCache
from citelode.fetch.http.download import Visit
from citelode.fetch.http.retrieval import Retriever
from citelode.fetch.http.statuses import NOT_FOUND_STATUSES, check_status, status_error
from citelode.fetch.results import SiteFile

# That a file is absent is cached too, since most sites lack most of them. Object stores answer 403 for a missing one.
_ABSENT_STATUSES = (*NOT_FOUND_STATUSES, 403)


class Resources:
    """Citelode picks these addresses, so robots.txt holds for them."""

    def __init__(self, cache: HttpCache, retriever: Retriever) -> None:
        self._cache = cache
        self._retriever = retriever

    async def get(self, url: str, access: Access, *, max_bytes: int, refresh: bool) -> SiteFile:
        key = self._cache.key("resource", url, max_bytes)
        entry = None if refresh else await self._cache.get(key)
        if entry is None or not entry.is_fresh:
            replacing = refresh or entry is not None
            with self._retriever.visit(picked=not access.named, within=access.within, max_bytes=max_bytes) as visit:
                entry = await self._download(visit, url, entry)
            await self._cache.put(key, entry, replacing=replacing)
        if entry.status in _ABSENT_STATUSES:
            raise status_error(entry.status)
        return SiteFile(entry.url, entry.data, entry.content_type, entry.cut)

    async def _download(self, visit: Visit, url: str, stale: CacheEntry | None) -> CacheEntry:
        download = await self._retriever.download(visit, url, "*/*", stale)
        entry = self._retriever.entry_for(download, stale)
        if download.status in _ABSENT_STATUSES:
            return dataclasses.replace(entry, data=b"", headers={})
        if not (stale and download.status == 304):
            check_status(download)
        return entry
