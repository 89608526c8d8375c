"""The way into `fetch`: get one page, from the web or the disk, behind a fault boundary."""

import asyncio
import contextlib
import functools
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from citelode.convert.document import Document
from citelode.convert.errors import UnsupportedError
from citelode.convert.workers.crashes import report_crash, traceback_of
from citelode.convert.workers.pool import WorkerPool
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.errors import CitelodeError, ReadError
from citelode.fetch.access import Access
from citelode.fetch.converter import Converter
from citelode.fetch.local.files import read_file
from citelode.fetch.locations import Location
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy, SiteFile
from citelode.settings import Settings
from citelode.store.storage import Storage

if TYPE_CHECKING:
    from citelode.fetch.web import Web
    from citelode.net.network import Network


class Reader:
    """Whatever a page does, its read fails with a `ReadError`, whose message does not repeat the address.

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
        self._converter = Converter(settings, workers, meter)

    async def read(self, location: Location, access: Access, options: ReadOptions, deadline: float) -> Page:
        return (await self.fetch(location, access, options, deadline)).page

    async def fetch(self, location: Location, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        """The page, with its age and whether it has changed."""
        if isinstance(location, Path):
            async with _fault_boundary(None):
                access.check_path(location)
                return PageCopy(await self._from_disk(location, options))
        async with _fault_boundary(deadline):
            return await self._web.fetch(location.partition("#")[0], access, options, deadline)

    async def site_file(
        self, url: str, access: Access, deadline: float, *, max_bytes: int | None = None, refresh: bool = False
    ) -> SiteFile:
        """The bytes of a site's file, such as its sitemap, through the cache."""
        max_bytes = max_bytes or self._settings.max_page_bytes
        url = url.partition("#")[0]
        async with _fault_boundary(deadline):
            return await self._web.resources.get(url, access, max_bytes=max_bytes, refresh=refresh)

    async def sitemaps(self, url: str, access: Access, deadline: float) -> tuple[str, ...]:
        """The sitemaps that the robots.txt of `url`'s site names."""
        async with _fault_boundary(deadline):
            return await self._web.sitemaps(url)

    async def aclose(self) -> None:
        if "_web" in vars(self):
            await self._web.aclose()

    @functools.cached_property
    def _web(self) -> "Web":
        from citelode.fetch.web import Web

        return Web(self._settings, self._network(), self._storage, self.workers, self._meter)

    async def _from_disk(self, path: Path, options: ReadOptions) -> Page:
        self.workers.warm()
        data, cut = await asyncio.to_thread(read_file, path, self._settings)
        conversion = await self._converter.convert(Document(data, str(path)), options.conversion, None, cut=cut)
        if conversion.page.markdown:
            return conversion.page
        if conversion.shell:
            cause = "the saved page is an empty shell that needs JavaScript"
            raise ReadError(cause, advice="Read its address instead", kind="needs_javascript")
        raise UnsupportedError("the file holds no text")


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
