"""The way into `sites`. The readers are imported only when an address needs one, which spares every other read."""

import functools
from typing import TYPE_CHECKING

from citelode.convert.workers.pool import WorkerPool
from citelode.core.urls import host_of, in_domain
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import ApiPage, UseHtml
from citelode.net.network import Network
from citelode.settings import Settings
from citelode.store.storage import Storage

if TYPE_CHECKING:
    from citelode.fetch.sites.readers import SiteReaders

DOMAINS = (
    "github.com",
    "news.ycombinator.com",
    # The Stack Exchange Network
    "askubuntu.com",
    "mathoverflow.net",
    "serverfault.com",
    "stackapps.com",
    "stackexchange.com",
    "stackoverflow.com",
    "superuser.com",
    # Those of `closed.py`
    "redd.it",
    "reddit.com",
    "twitter.com",
    "x.com",
    "youtu.be",
    "youtube.com",
)


class SiteApis:
    """Reads an address through its site's API, or says why not."""

    def __init__(self, settings: Settings, network: Network, storage: Storage, workers: WorkerPool) -> None:
        self._resources = (settings, network, storage, workers)

    def matches(self, url: str) -> bool:
        """Whether `read` has anything to say about the address."""
        host = host_of(url)
        return any(in_domain(host, domain) for domain in DOMAINS) and self._readers.matches(url)

    async def read(self, url: str, access: Access, options: ReadOptions, deadline: float) -> ApiPage | UseHtml:
        """Raises `ReadError` if the page is not there, or if neither the API nor the HTML can give it."""
        return await self._readers.read(url, access, options, deadline)

    @functools.cached_property
    def _readers(self) -> "SiteReaders":
        from citelode.fetch.sites.readers import SiteReaders

        return SiteReaders(*self._resources)
