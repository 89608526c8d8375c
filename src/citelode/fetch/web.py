"""The web side of the reader: its parts joined together, and the choice between a site's API and its pages."""

import dataclasses
import functools
from typing import TYPE_CHECKING

from citelode.convert.workers.pool import WorkerPool
from citelode.core.meter import Meter
from citelode.core.urls import host_of, without_credentials
from citelode.fetch.access import Access
from citelode.fetch.background import BackgroundReads
from citelode.fetch.browser.launcher import Browser
from citelode.fetch.cache.changes import ChangeLog
from citelode.fetch.cache.entries import HttpCache
from citelode.fetch.converter import Converter
from citelode.fetch.http.addresses import download_address, parse_address
from citelode.fetch.http.resources import Resources
from citelode.fetch.http.retrieval import Retriever
from citelode.fetch.options import ReadOptions
from citelode.fetch.pages import WebPages
from citelode.fetch.results import PageCopy
from citelode.fetch.sites import is_known_site
from citelode.net.network import Network
from citelode.settings import Settings
from citelode.store.storage import Storage

if TYPE_CHECKING:
    from citelode.fetch.sites.pages import SitePages


class Web:
    """Its addresses have no `#fragment`."""

    def __init__(
        self, settings: Settings, network: Network, storage: Storage, workers: WorkerPool, meter: Meter
    ) -> None:
        cache = HttpCache(settings, storage)
        changes = ChangeLog(storage)
        converter = Converter(settings, workers, meter)
        self._retriever = Retriever(settings, network.pages, storage, cache, workers, meter)
        self._browser = Browser(settings, network.pages, self._retriever.scheduler)
        self._pages = WebPages(cache, changes, self._retriever, converter, self._browser, workers, meter)

        @functools.cache
        def site_pages() -> "SitePages":
            from citelode.fetch.sites.pages import SitePages

            return SitePages(settings, network, storage, workers, cache, meter)

        self._site_pages = site_pages
        self._background = BackgroundReads(settings.page_timeout)
        self.resources = Resources(cache, self._retriever)

    async def fetch(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        if options.finish_in_background:
            return await self._background.run(host_of(url), self._by_api_or_download(url, access, options, deadline))
        return await self._by_api_or_download(url, access, options, deadline)

    async def sitemaps(self, url: str) -> tuple[str, ...]:
        return await self._retriever.robots.sitemaps(parse_address(url))

    async def aclose(self) -> None:
        await self._background.aclose()
        await self._browser.aclose()

    async def _by_api_or_download(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        download = functools.partial(self._download, url, access, options, deadline)
        if is_known_site(url):
            return await self._site_pages().fetch(url, access, options, deadline, download)
        return await download()

    async def _download(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        address = download_address(url)
        fetched = await self._pages.fetch(address, access, options, deadline)
        if address == url:
            return fetched
        return dataclasses.replace(fetched, page=dataclasses.replace(fetched.page, url=without_credentials(url)))
