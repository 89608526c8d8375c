"""The way into `fetch`: get one page, from the web or the disk, behind a fault boundary."""

import asyncio
import contextlib
import functools
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from citelode.convert.workers.pool import WorkerPool
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.core.urls import has_unescaped_password, host_of, without_anchor
from citelode.errors import CitelodeError, ReadError
from citelode.fetch.access import Access
from citelode.fetch.background import BackgroundReads
from citelode.fetch.local.pages import LocalPages
from citelode.fetch.locations import Location
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy
from citelode.fetch.sites.domains import is_known_site
from citelode.settings import Settings
from citelode.store.storage import Storage
from citelode.workers.crashes import report_crash, traceback_of

if TYPE_CHECKING:
    from citelode.fetch.cache.entries import CacheEntry
    from citelode.fetch.libraries.indexes import Indexes
    from citelode.fetch.pages import WebPages
    from citelode.fetch.sites.pages import SitePages
    from citelode.net.network import Network

_ENCODE_ADVICE = "Percent-encode the password (@ as %40, / as %2F, ? as %3F, # as %23), and any @ after the host"


class Reader:
    """The way from an address or a path to a page, shared by all of a client's calls.

    Whatever a page does, its read fails with a `ReadError`, whose message does not repeat the address.
    A `deadline` is on `time.monotonic()`, and holds for the web. A local file takes the time that it needs.
    """

    def __init__(
        self, settings: Settings, network: Callable[[], "Network"], storage: Storage, workers: WorkerPool, meter: Meter
    ) -> None:
        """`network` is called for the first web address, so reading files loads no HTTP library."""
        self._settings = settings
        self._network = network
        self._storage = storage
        self._meter = meter
        self.workers = workers
        """Whoever parses what a read gave needs them too."""
        self._files = LocalPages(settings, workers, meter)
        self._background = BackgroundReads(settings.page_timeout)

    async def read(self, location: Location, access: Access, options: ReadOptions, deadline: float) -> Page:
        return (await self.fetch(location, access, options, deadline)).page

    async def fetch(self, location: Location, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        """The page, with its age and whether it has changed."""
        if isinstance(location, Path):
            async with _fault_boundary(None):
                return PageCopy(await self._from_disk(location, access, options))
        async with _fault_boundary(deadline):
            if access.named and has_unescaped_password(location):
                raise ReadError("its password or its host is in doubt", advice=_ENCODE_ADVICE, kind="address")
            read = self._from_web(without_anchor(location), access, options, deadline)
            if options.finish_in_background:
                return await self._background.run(host_of(location), read)
            return await read

    async def site_file(self, url: str, access: Access, deadline: float, *, max_bytes: int) -> "CacheEntry":
        """A file that is no page, such as a sitemap, through the cache."""
        async with _fault_boundary(deadline):
            return await self._pages.site_file(url.partition("#")[0], access, max_bytes)

    async def sitemaps(self, url: str, access: Access, deadline: float) -> tuple[str, ...]:
        """The sitemaps that the robots.txt of `url`'s site names."""
        async with _fault_boundary(deadline):
            return await self._pages.robots.sitemaps(url, access)

    async def is_private(self, host: str) -> bool:
        return await self._network().is_private(host)

    async def aclose(self) -> None:
        await self._background.aclose()
        if "_pages" in vars(self):
            await self._pages.aclose()

    @functools.cached_property
    def libraries(self) -> "Indexes":
        from citelode.fetch.libraries.indexes import Indexes

        return Indexes(self.workers)

    @functools.cached_property
    def _pages(self) -> "WebPages":
        from citelode.fetch.pages import WebPages

        return WebPages(self._settings, self._network(), self._storage, self.workers, self._meter)

    @functools.cached_property
    def _site_pages(self) -> "SitePages":
        from citelode.fetch.sites.pages import SitePages

        return SitePages(self._settings, self._network(), self._storage, self.workers, self._pages.cache, self._meter)

    async def _from_web(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        access.check_site(url)
        download = functools.partial(self._pages.fetch, url, access, options, deadline)
        if is_known_site(url):
            return await self._site_pages.fetch(url, access, options, deadline, download)
        return await download()

    async def _from_disk(self, path: Path, access: Access, options: ReadOptions) -> Page:
        self.workers.warm()
        if options.cited_line and (library := await asyncio.to_thread(access.library_with, path)):
            index = await self.libraries.index_of(library)
            if page := index.cited_page(path, options.cited_line):
                return page
        return await self._files.read(path, access, options.conversion)


@contextlib.asynccontextmanager
async def _fault_boundary(deadline: float | None) -> AsyncIterator[None]:
    """End the body at the deadline, and let a bug in it cost only this page."""
    allowed = None if deadline is None else max(deadline - time.monotonic(), 0)
    timeout = asyncio.timeout(allowed)
    try:
        async with timeout:
            yield
    except CitelodeError:  # a `SettingsError` among them is no fault of the page, and fails the call
        raise
    except Exception as error:
        if timeout.expired():
            raise ReadError(f"timed out after {allowed:.0f} s", kind="timeout") from None
        raise report_crash(traceback_of(error)) from None
