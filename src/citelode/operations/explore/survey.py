"""Learn a site's pages from what it publishes, cheapest first, and keep them in a frontier."""

import asyncio
import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from citelode.convert.options import ConvertOptions
from citelode.core.framing import address_field
from citelode.core.gunzip import GZIP_MAGIC
from citelode.core.page import Page
from citelode.core.site_part import SiteFilter, SitePart
from citelode.core.urls import site_of
from citelode.errors import ReadError
from citelode.fetch.access import Access, OutsideError
from citelode.fetch.locations import location_of
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.fetch.sitemaps.site_map import MAX_MAP_BYTES, MapAddress
from citelode.operations.explore.addresses import is_worth_reading, page_key, scope_for
from citelode.operations.explore.frontier import Frontier
from citelode.operations.explore.matching import MapFindings, Terms, generators_maps, search_links, search_map


class Allowance(NamedTuple):
    """How much one question may ask of all its sites together. robots.txt, start pages and redirects come on top."""

    pages: int
    maps: int
    """Tries for llms.txt, search indexes, sitemaps and contents pages, those that turn out absent included."""


ALLOWANCES = {
    "quick": Allowance(pages=8, maps=6),
    "normal": Allowance(pages=24, maps=10),
    "wide": Allowance(pages=48, maps=20),
}

_MAX_PARTS = 5  # further entries of `sites` only filter a provider's results
_MAX_TOTAL_MAP_BYTES = 40_000_000  # no further map is asked for once this many have come
_MAP_SECONDS = 8  # a map is only a guide, so after this the pages are tried without it
_MAPS_AT_ONCE = 4  # as many as the scheduler lets through to one host
_FIRST_ROUNDS = 2  # an index page often only leads to the index
_MAX_LINKS = 20_000  # of one page
_BYTES_A_LINK = 200
_MAX_SHOWN_CHARS = 150
_ABSENT = ("not_found", "not_a_map", "http_status", "outside", "robots")  # what guessing at a map's address may meet
_UNREACHABLE = ("refused", "address", "connection", "tls", "proxy", "timeout", "rate_limited", "bot_wall")


class Survey:
    """One question's knowledge of the parts of sites that it names. Nothing here raises for a site's fault."""

    def __init__(self, terms: Terms, reader: Reader, access: Access, allowance: Allowance, deadline: float) -> None:
        """The sites are those that `access` lies `within`."""
        self.frontier = Frontier(terms)
        self.notes: list[str] = []
        self.errors: list[ReadError] = []
        """Why start pages could not be read."""
        self._access = access
        self._terms = terms
        self._sites = access.within
        self._reader = reader
        self._deadline = deadline
        self._maps_left = allowance.maps
        self._sitemaps_left = allowance.maps // 2  # a sitemap has no words, so it must not crowd out contents pages
        self._map_bytes = 0
        self._waiting: list[MapAddress] = []
        self._tried: set[str] = set()
        self._indexed: list[SitePart] = []  # the parts whose full text is known, which need no other map

    async def start(self) -> list[Page]:
        """Read each part's start page and its maps. Returns the start pages that could be read."""
        parts = self._sites.included[:_MAX_PARTS]
        if len(self._sites.included) > _MAX_PARTS:
            self.notes.append(f"Only the first {_MAX_PARTS} sites were explored.")
        pages = await asyncio.gather(*map(self._start_part, parts))
        for _ in range(_FIRST_ROUNDS):
            await self.read_more_maps()
        return [page for page in pages if page]

    async def read_page(self, url: str) -> Page:
        """Raises `ReadError`, also for an address that leads outside."""
        conversion = ConvertOptions(scope=scope_for(url), collect_links=True)
        options = ReadOptions(conversion=conversion, finish_in_background=True)
        page = await self._reader.read(url, self._access, options, self._deadline)
        self._access.check_site(page.url)  # it may be a copy that was cached for another call
        self.frontier.mark_taken(page.url)
        return page

    async def learn_links(self, page: Page) -> None:
        self._tried.add(page_key(page.url))
        links = page.links[:_MAX_LINKS]
        if not links:
            return
        try:
            async with asyncio.timeout(self._map_deadline() - time.monotonic()):
                arguments = (links, self._terms, self._sites)
                findings = await self._reader.workers.run(search_links, *arguments, size=len(links) * _BYTES_A_LINK)
        except (ReadError, TimeoutError):
            self.notes.append(f"The links of {_shown(page.url)} were not followed.")
        else:
            self._learn(findings)

    async def read_more_maps(self) -> None:
        """Read the surest of the maps that have come to light, while the allowance lasts."""
        self._waiting.sort(key=lambda address: -address.sureness)
        chosen: list[MapAddress] = []
        while self._waiting and len(chosen) < _MAPS_AT_ONCE:
            address = self._waiting.pop(0)
            if not any(part.contains(address.url) for part in self._indexed) and self._claim(address):
                chosen.append(address)
        # Learnt in a fixed order, so that the same site gives the same walk.
        for findings in await asyncio.gather(*map(self._read_map, chosen)):
            self._learn(findings)

    async def _start_part(self, part: SitePart) -> Page | None:
        start_url = _start_url(part)
        origin = urlsplit(start_url)
        folder_url = f"{origin.scheme}://{origin.netloc}{part.folder}/"
        self.frontier.mark_taken(start_url)
        start, listed = await asyncio.gather(
            self._read_start_page(start_url, folder_url), self._try_map(MapAddress("llms_txt", folder_url + "llms.txt"))
        )
        if isinstance(start, ReadError) and start.kind in _UNREACHABLE:
            return None
        self._learn(listed)
        page = start if isinstance(start, Page) else None
        if page:
            indexed, _ = await asyncio.gather(self._read_generators_maps(page), self.learn_links(page))
            self._learn(indexed)
            if indexed.has_full_text:
                self._indexed.append(part)
                return page
        declared = [MapAddress("sitemap", url) for url in await self._declared_sitemaps(start_url)]
        self._queue([MapAddress("sitemap", folder_url + "sitemap.xml"), *declared])
        return page

    async def _read_start_page(self, url: str, folder_url: str) -> Page | ReadError:
        try:
            return await self._read_page_or_folder(url, folder_url)
        except OutsideError as error:
            cause = f"{_shown(url)} leads to {_shown(error.target)}, which is outside `sites`"
            failure = ReadError(cause, advice="Give that address if it is the one that you mean.", kind=error.kind)
        except ReadError as error:
            advice = error.advice and error.advice.removesuffix(".") + "."
            failure = ReadError(f"Could not read {_shown(url)}: {error.cause}", advice=advice, kind=error.kind)
        self.errors.append(failure)
        self.notes.append(str(failure).removesuffix(".") + ".")
        return failure

    async def _read_page_or_folder(self, url: str, folder_url: str) -> Page:
        """Not every server redirects `/docs` to `/docs/`, and a page that is gone still stands for its folder."""
        try:
            return await self.read_page(url)
        except ReadError as error:
            if error.kind != "not_found" or url == folder_url:
                raise
        return await self.read_page(folder_url)

    async def _read_generators_maps(self, page: Page) -> MapFindings:
        """What the program that made a manual is known to publish beside its pages."""
        if page.kind != "html":
            return MapFindings()
        # The start page's download is in the cache, unless a redirect led to it.
        options = ReadOptions(conversion=ConvertOptions(scope="raw"), reuse_recent=True)
        try:
            source = (await self._reader.read(page.url, self._access, options, self._map_deadline())).markdown
            address, contents = await self._reader.workers.run(generators_maps, source, page.url, size=len(source))
        except ReadError:
            return MapFindings()
        self._queue(contents)
        if not address or not self._is_on_site(address.url):
            return MapFindings()
        return await self._try_map(address)

    async def _declared_sitemaps(self, url: str) -> Sequence[str]:
        try:
            return await self._reader.sitemaps(url, self._access, self._map_deadline())
        except ReadError:
            return ()

    async def _try_map(self, address: MapAddress) -> MapFindings:
        return await self._read_map(address) if self._claim(address) else MapFindings()

    def _claim(self, address: MapAddress) -> bool:
        """Spend a part of the allowance on a map, unless it is spent or the map was tried."""
        key = page_key(address.url)
        if key in self._tried or self._maps_left <= 0 or self._map_bytes >= _MAX_TOTAL_MAP_BYTES:
            return False
        if address.kind == "sitemap":
            if self._sitemaps_left <= 0:
                return False
            self._sitemaps_left -= 1
        self._tried.add(key)
        self._maps_left -= 1
        return True

    async def _read_map(self, address: MapAddress) -> MapFindings:
        try:
            access = self._access.picking(self._bounds(address))
            resource = await self._reader.site_file(address.url, access, self._map_deadline(), max_bytes=MAX_MAP_BYTES)
            self._map_bytes += len(resource.data)
            if resource.cut:
                self.notes.append(f"{_shown(address.url)} is over {MAX_MAP_BYTES / 1e6:g} MB, so pages may be missed.")
            arguments = (address._replace(url=resource.url), resource.data, resource.content_type)
            size = MAX_MAP_BYTES if resource.data.startswith(GZIP_MAGIC) else len(resource.data)
            async with asyncio.timeout(self._map_deadline() - time.monotonic()):
                return await self._reader.workers.run(search_map, *arguments, self._terms, self._sites, size=size)
        except TimeoutError:
            self.notes.append(f"{_shown(address.url)} took too long to parse, so pages may be missed.")
        except ReadError as error:
            if error.kind not in _ABSENT and address.kind != "llms_txt":
                self.notes.append(f"Could not use {_shown(address.url)}: {error.cause}.")
        return MapFindings()

    def _learn(self, findings: MapFindings) -> None:
        self.frontier.add(findings)
        self._queue(findings.further_maps)

    def _queue(self, addresses: Iterable[MapAddress]) -> None:
        for address in addresses:
            if address.kind == "sitemap":
                if self._is_on_site(address.url):
                    self._waiting.append(address._replace(sureness=self._promise_of_sitemap(address.url)))
            elif self._sites.admits(address.url) and is_worth_reading(address.url):
                self._waiting.append(address)

    def _promise_of_sitemap(self, url: str) -> float:
        """Of a large site's many sitemaps, those first whose names share words with the part or the question."""
        wanted = set(self._terms.words).union(*(_words(part.folder) for part in self._sites.included))
        return 1 + len(wanted & _words(urlsplit(url).path))

    def _is_on_site(self, url: str) -> bool:
        """A search index or a sitemap that the site itself names may lie above the part, but not on another site."""
        return any(site_of(url) == site_of(part.start_url) for part in self._sites.included)

    def _bounds(self, address: MapAddress) -> SiteFilter:
        """Where a map's redirects may lead."""
        if self._sites.admits(address.url):
            return self._sites
        return SiteFilter((SitePart(site_of(address.url)),))

    def _map_deadline(self) -> float:
        return min(self._deadline, time.monotonic() + _MAP_SECONDS)


def _shown(url: str) -> str:
    return address_field(url, _MAX_SHOWN_CHARS)


def _start_url(part: SitePart) -> str:
    """An entry without a scheme gets the one that `read_page` would give it."""
    if part.scheme:
        return part.start_url
    located = str(location_of(part.start_url.removeprefix("https://"), Access()))
    return located if "://" in located else part.start_url


def _words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.lower()))
