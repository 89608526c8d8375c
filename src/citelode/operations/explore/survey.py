"""Learn a site's pages from what it publishes, cheapest first, and keep them in a frontier."""

import asyncio
import functools
import re
import time
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args
from urllib.parse import urlsplit

from citelode.convert.options import ConvertOptions
from citelode.core.gunzip import GZIP_MAGIC
from citelode.core.page import Page
from citelode.core.site_part import SiteFilter, SitePart
from citelode.core.urls import site_of
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.fetch.sitemaps.site_map import MAX_MAP_BYTES, MapAddress, MapKind
from citelode.operations.explore.addresses import is_worth_reading, page_key, scope_for
from citelode.operations.explore.frontier import Frontier
from citelode.operations.explore.links import WithoutActions, names_an_action
from citelode.operations.explore.matching import BYTES_A_LINK, MapFindings, generators_maps, search_links, search_map
from citelode.operations.explore.start import (
    failure_to_start,
    folder_url,
    may_be_a_page,
    read_start_page,
    shown,
    start_url_of,
)
from citelode.operations.explore.terms import Terms


class Allowance(NamedTuple):
    """How much one question may ask of all its sites together. robots.txt, start pages and redirects come on top."""

    pages: int
    maps: int
    """Tries for llms.txt, search indexes and contents pages, those that turn out absent included."""
    sitemaps: int
    """The same. They have no words, so they must not crowd out the other maps."""


ALLOWANCES = {
    "quick": Allowance(pages=8, maps=5, sitemaps=8),
    "normal": Allowance(pages=24, maps=10, sitemaps=16),
    "wide": Allowance(pages=48, maps=20, sitemaps=40),
}

_MAX_PARTS = 5  # further entries of `sites` only filter a provider's results
_MAX_TOTAL_MAP_BYTES = 40_000_000  # no further map is asked for once this many have come
_MAP_SECONDS = 8  # a map is only a guide, so after this the pages are tried without it
_MAPS_AT_ONCE = 4  # as many as the scheduler lets through to one host
_FIRST_ROUNDS = 2  # an index page often only leads to the index
_MAX_LINKS = 20_000  # of one page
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
        self.ages: dict[str, float] = {}
        """Of the copy of each page that was read, in seconds."""
        self._access = access
        self._terms = terms
        self._sites = access.within  # `start` may widen them
        self._reader = reader
        self._deadline = deadline
        self._left = allowance._asdict()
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
        await self._read_first_maps()
        leaves = {part: page for part, page in zip(parts, pages, strict=True) if page and self._is_leaf(part, page)}
        if leaves:
            included = tuple(part.parent if part in leaves else part for part in self._sites.included)
            self._sites = replace(self._sites, included=included)
            self._tried.clear()  # what the maps said of the neighbours was dropped
            await asyncio.gather(*(self._learn_maps(part.parent, page.url, page) for part, page in leaves.items()))
            await self._read_first_maps()
        return [page for page in pages if page]

    @property
    def notes_on_a_miss(self) -> list[str]:
        """Where else an answer might be."""
        notes = []
        sitemaps = {page_key(address.url) for address in self._waiting if address.kind == "sitemap"} - self._tried
        if sitemaps:
            notes.append(f"Of the site's sitemaps, {len(sitemaps):,} were not read.")
        if self.frontier.passed_over:
            notes.append(
                f"Links not followed, since they might do more than show a page: {self.frontier.passed_over:,}."
            )
        return notes

    async def read_page(self, url: str, *, is_start: bool = False) -> Page:
        """Raises `ReadError`, also for an address that leads outside, or to an action."""
        conversion = ConvertOptions(scope=scope_for(url), collect_links=True)
        options = ReadOptions(conversion=conversion, finish_in_background=True)
        access = self._access.picking(self._sites) if is_start else self._access_to(url)
        copy = await self._reader.fetch(url, access, options, self._deadline)
        page = copy.page
        self.ages[page.url] = copy.age
        access.check_site(page.url)  # it may be a copy that was cached for another call
        self.frontier.mark_taken(page.url)
        return page

    async def learn_links(self, page: Page) -> None:
        self._learn(await self._findings_in_links(page))

    async def read_more_maps(self, kinds: Container[str] = get_args(MapKind)) -> bool:
        """Read the surest of the maps that have come to light, and say whether the allowance had room for one."""
        self._waiting.sort(key=lambda address: -address.confidence)
        chosen: list[MapAddress] = []
        for address in self._waiting:
            is_needed = address.kind in kinds and not any(part.contains(address.url) for part in self._indexed)
            if is_needed and len(chosen) < _MAPS_AT_ONCE and self._claim(address):
                chosen.append(address)
        # Learnt in a fixed order, so that the same site gives the same walk.
        for findings in await asyncio.gather(*map(self._read_map, chosen)):
            self._learn(findings)
        return bool(chosen)

    async def _read_first_maps(self) -> None:
        end = self._map_deadline()
        for _ in range(_FIRST_ROUNDS):
            await self.read_more_maps()
        # Any part of a sitemap index may hold the page, and nothing else would tell.
        while time.monotonic() < end and await self.read_more_maps(["sitemap"]):
            pass

    async def _start_part(self, part: SitePart) -> Page | None:
        url = start_url_of(part)
        self.frontier.mark_taken(url)
        try:
            page = await read_start_page(part, url, functools.partial(self.read_page, is_start=True), self._reader)
        except ReadError as error:
            self.errors.append(failure_to_start(url, error))
            self.notes.append(str(self.errors[-1]))
            if error.kind not in _UNREACHABLE:
                await self._learn_maps(part, url, None)
            return None
        await self._learn_maps(part, page.url, page)
        return page

    async def _learn_maps(self, part: SitePart, url: str, page: Page | None) -> None:
        """Learn what the start page at `url` leads to, and queue the maps that are needed only without a full index."""
        folder = folder_url(url, part.folder)
        jobs = [self._try_map(MapAddress("llms_txt", folder + "llms.txt"))]
        if page:
            jobs += [self._findings_in_links(page), self._read_generators_maps(page)]
        all_findings = await asyncio.gather(*jobs)
        for findings in all_findings:
            self._learn(findings)
        if all_findings[-1].has_full_text:
            self._indexed.append(part)
            return
        if not all_findings[0].pages:
            self._waiting.append(MapAddress("llms_txt", folder_url(url, "") + "llms.txt"))
        of_whole_site = await self._declared_sitemaps(url) or [folder_url(url, "") + "sitemap.xml"]
        self._queue(MapAddress("sitemap", sitemap) for sitemap in (folder + "sitemap.xml", *of_whole_site))

    def _is_leaf(self, part: SitePart, page: Page) -> bool:
        """Whether an entry has turned out to be a page, with nothing under it. It then stands for its folder."""
        return may_be_a_page(part, page) and not any(part.contains(known.url) for known in self.frontier.waiting)

    async def _findings_in_links(self, page: Page) -> MapFindings:
        self._tried.add(page_key(page.url))
        links = page.links[:_MAX_LINKS]
        try:
            return await self._search(search_links, links, size=len(links) * BYTES_A_LINK)
        except (ReadError, TimeoutError):
            self.notes.append(f"The links of {shown(page.url)} were not followed.")
            return MapFindings()

    async def _read_generators_maps(self, page: Page) -> MapFindings:
        """What the program that made a manual is known to publish beside its pages."""
        if page.kind != "html":
            return MapFindings()
        # The start page's download is in the cache, unless a redirect led to it.
        options = ReadOptions(conversion=ConvertOptions(scope="raw"), reuse_recent=True)
        try:
            source = (
                await self._reader.read(page.url, self._access.picking(self._sites), options, self._map_deadline())
            ).markdown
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
        sort = "sitemaps" if address.kind == "sitemap" else "maps"
        if key in self._tried or self._left[sort] <= 0 or self._map_bytes >= _MAX_TOTAL_MAP_BYTES:
            return False
        self._tried.add(key)
        self._left[sort] -= 1
        return True

    async def _read_map(self, address: MapAddress) -> MapFindings:
        try:
            access = self._access_to(address.url)
            resource = await self._reader.site_file(address.url, access, self._map_deadline(), max_bytes=MAX_MAP_BYTES)
            self._map_bytes += len(resource.data)
            if resource.cut:
                self.notes.append(f"{shown(address.url)} is over {MAX_MAP_BYTES / 1e6:g} MB, so pages may be missed.")
            arguments = (address._replace(url=resource.url), resource.data, resource.content_type)
            size = MAX_MAP_BYTES if resource.data.startswith(GZIP_MAGIC) else len(resource.data)
            return await self._search(search_map, *arguments, size=size)
        except TimeoutError:
            self.notes.append(f"{shown(address.url)} took too long to parse, so pages may be missed.")
        except ReadError as error:
            if error.kind not in _ABSENT and address.kind != "llms_txt":
                self.notes.append(f"Could not use {shown(address.url)}: {error.cause}.")
        return MapFindings()

    async def _search(self, job: Callable[..., MapFindings], *arguments: object, size: int) -> MapFindings:
        """Have a worker search a map for the terms. The time that it waits for its turn counts too."""
        async with asyncio.timeout(self._map_deadline() - time.monotonic()):
            return await self._reader.workers.run(job, *arguments, self._terms, self._sites, size=size)

    def _learn(self, findings: MapFindings) -> None:
        self.frontier.add(findings)
        self._queue(findings.further_maps)

    def _queue(self, addresses: Iterable[MapAddress]) -> None:
        for address in addresses:
            if address.kind == "sitemap":
                if self._is_on_site(address.url):
                    self._waiting.append(address._replace(confidence=self._promise_of_sitemap(address.url)))
            elif self._sites.admits(address.url) and is_worth_reading(address.url):
                self._waiting.append(address)

    def _promise_of_sitemap(self, url: str) -> float:
        """Of a large site's many sitemaps, those first whose names hold the part, a term or the language."""
        folders = " ".join(part.folder for part in self._sites.included)
        wanted = {*self._terms.words, *_words(folders), self._terms.asked_in, "en"}
        return 1 + len(wanted & _words(urlsplit(url).path))

    def _is_on_site(self, url: str) -> bool:
        """A search index or a sitemap that the site itself names may lie above the part, but not on another site."""
        return any(site_of(url) == site_of(part.start_url) for part in self._sites.included)

    def _access_to(self, url: str) -> Access:
        """Where the redirects of a page or a map may lead."""
        if not self._sites.admits(url):  # a map above the part
            return self._access.picking(SiteFilter((SitePart(site_of(url)),)))
        if names_an_action(url):  # the site's maps list it as a page
            return self._access.picking(self._sites)
        return self._access.picking(WithoutActions(self._sites.included, self._sites.excluded))

    def _map_deadline(self) -> float:
        return min(self._deadline, time.monotonic() + _MAP_SECONDS)


def _words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.lower()))
