"""Get the page at a web address: from the cache, or by downloading, converting and perhaps rendering it."""

import dataclasses
from collections.abc import Sequence

from citelode.convert.document import Document
from citelode.convert.errors import BotWallError
from citelode.convert.formats import HTML
from citelode.convert.options import ConvertOptions
from citelode.convert.workers.pool import WorkerPool
from citelode.core.framing import address_field
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.core.single_flight import SingleFlight
from citelode.core.site_part import SiteFilter
from citelode.core.text import one_line
from citelode.core.urls import route_of, without_anchor
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.browser.launcher import Browser
from citelode.fetch.cache.entries import CacheEntry, HttpCache
from citelode.fetch.cache.freshness import conditional_headers
from citelode.fetch.converter import Converter, with_notice
from citelode.fetch.http.addresses import download_address
from citelode.fetch.http.download import NOT_FOUND_STATUSES, Download, bot_wall_error, status_error
from citelode.fetch.http.downloader import Downloader
from citelode.fetch.http.session import Session
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy
from citelode.net.network import Network
from citelode.settings import Settings
from citelode.store.storage import Storage

_ACCEPT_HTML = "text/html, application/xhtml+xml;q=0.9, */*;q=0.8"
_ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
_BOT_WALL_STATUSES = (401, 403, 405, 503)  # those under which the body may be a bot check
# That a site file is absent is cached too, since most sites lack most of them. Object stores answer 403 for that.
_ABSENT_STATUSES = (*NOT_FOUND_STATUSES, 403)
# A shell with less text than this is an error if its scripts cannot be run. With more, it is returned with a note.
_MIN_USEFUL_CHARS = 200


class WebPages:
    """The pages and files of web sites. Callers that want the same one at the same time share all the work on it."""

    def __init__(
        self, settings: Settings, network: Network, storage: Storage, workers: WorkerPool, meter: Meter
    ) -> None:
        self.cache = HttpCache(settings, storage)
        self._workers = workers
        self._meter = meter
        self._converter = Converter(settings, workers, meter)
        self._downloader = Downloader(settings, network, storage, workers)
        self.robots = self._downloader.robots
        self._browser = Browser(settings, self._downloader)
        self._reads: SingleFlight[PageCopy] = SingleFlight()
        self._downloads: SingleFlight[Download] = SingleFlight()

    async def fetch(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        address = download_address(url)
        if address == url:
            return await self._fetch(url, access, options, deadline)
        # The same file on another host, which `sites` cannot be expected to name.
        copy = await self._fetch(address, dataclasses.replace(access, within=SiteFilter()), options, deadline)
        return dataclasses.replace(copy, page=dataclasses.replace(copy.page, url=url))

    async def site_file(self, url: str, access: Access, max_bytes: int) -> CacheEntry:
        key = self.cache.key("site file", url, max_bytes)
        entry = stale = await self.cache.get(key)
        if entry is None or not entry.is_fresh:
            with Session(access, max_bytes=max_bytes) as session:
                download = await self._get(session, url, "*/*", stale)
            entry = self.cache.entry_for(download, stale)
            if download.status in _ABSENT_STATUSES:
                entry = dataclasses.replace(entry, data=b"", headers={})
            elif not (stale and download.status == 304):
                download.raise_for_status()
            await self.cache.put(key, entry, replacing=stale is not None)
        if entry.status in _ABSENT_STATUSES:
            raise status_error(entry.status)
        return entry

    async def aclose(self) -> None:
        await self._browser.aclose()

    async def _fetch(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        key, known = await self._look_up(url, options)
        usable = self.cache.if_usable(known, options)
        self._meter.cache_asked("page", hit=usable is not None)
        if usable and (page := usable.page_for(options)):
            return usable.copy_of(page)

        async def make() -> PageCopy:
            with Session(access) as session:
                entry = usable or await self._download(session, url, options, known)
                entry, page = await self._page_of(entry, session, options, deadline)
                if options.refresh:
                    await self.cache.drop(self.cache.key(url, "html"))
                await self.cache.put(key, entry, replacing=options.refresh or known is not None)
            changed = await self.cache.record_text(url, options, page, private=entry.private)
            return entry.copy_of(page, changed=changed) if usable else PageCopy(page, changed=changed)

        self._workers.warm()  # so that it starts during the download
        return await self._reads.run((key, access, options), make)

    async def _look_up(self, url: str, options: ReadOptions) -> tuple[str, CacheEntry | None]:
        """The key to keep the page under, and the entry that is there.

        One copy of an address serves all options. Only if that is Markdown is there a second, for its HTML.
        """
        key = self.cache.key(url)
        if options.refresh:
            return key, None
        known = await self.cache.get(key)
        if known and options.needs_html and "markdown" in (known.content_type or ""):
            key = self.cache.key(url, "html")
            known = await self.cache.get(key)
        return key, known

    async def _get(self, session: Session, url: str, accept: str, stale: CacheEntry | None) -> Download:
        """Fetch `url`, or join the same download under way. The reply is a 304 if `stale` still holds."""
        conditions = {stale.url: conditional_headers(stale.headers)} if stale else {}

        async def get() -> Download:
            with self._meter.timing("download"):
                return await self._downloader.get(session, url, {"Accept": accept}, conditions)

        return await self._downloads.run((url, accept, session.access, session.max_bytes, repr(conditions)), get)

    async def _download(
        self, session: Session, url: str, options: ReadOptions, stale: CacheEntry | None = None
    ) -> CacheEntry:
        accept = _ACCEPT_HTML if options.needs_html or route_of(url) else _ACCEPT_MARKDOWN
        download = await self._get(session, url.partition("#")[0], accept, stale)
        entry = self.cache.entry_for(download, stale)
        if download.status in _BOT_WALL_STATUSES and await self._is_bot_wall(entry.document):
            raise bot_wall_error(download.status)
        if not (stale and download.status == 304):
            download.raise_for_status()
        # As in a browser, a route outlasts each redirect that names none of its own.
        routes = [route_of(url), *(route_of(each.redirect_target()) for each in download.redirects)]
        return dataclasses.replace(entry, route=next(filter(None, reversed(routes)), ""))

    async def _is_bot_wall(self, document: Document) -> bool:
        try:
            if document.format is HTML:  # of at most the few bytes that are read of an error, so it needs no deadline
                await self._converter.convert(document, ConvertOptions(), None)
        except ReadError as error:
            return isinstance(error, BotWallError)
        return False

    async def _page_of(
        self, entry: CacheEntry, session: Session, options: ReadOptions, deadline: float
    ) -> tuple[CacheEntry, Page]:
        """The page that the options ask for, and the entry to keep: that of its target, after a meta refresh."""
        if page := entry.page_for(options):  # as after a 304
            return entry, page
        document = entry.document
        conversion = await self._converter.convert(document, options.conversion, deadline, cut=entry.cut)
        if conversion.refresh:
            route = "" if route_of(conversion.refresh) else entry.route
            target = await self._download(session, without_anchor(conversion.refresh) + route, options)
            target = target.joined_with(entry.lifetime, private=entry.private or not entry.storable)
            return await self._page_of(target, session, options, deadline)
        page, complete = conversion.page, True
        needs_scripts = conversion.shell or (entry.route and options.conversion.scope != "raw")
        if document.format is HTML and (needs_scripts or options.render == "always"):
            entry, page, complete = await self._render(entry, page, session.access, options, deadline)
        if not page.markdown and not page.links:  # a frameset or an image map still leads an explorer on
            raise _no_text(conversion.frames)
        if complete:
            entry = entry.with_page_for(options, document.format, page)
        return entry, page

    async def _render(
        self, entry: CacheEntry, unrendered: Page, access: Access, options: ReadOptions, deadline: float
    ) -> tuple[CacheEntry, Page, bool]:
        """The entry to keep, the page after its scripts have run, and whether that page is complete."""
        # A public page must not be a way into the user's network.
        access = dataclasses.replace(access, private_hosts=access.private_hosts and entry.private_host)
        shell = dataclasses.replace(entry.document, url=entry.url + entry.route)
        try:
            if options.render == "never":
                raise ReadError("read it with render=auto", kind="needs_javascript")
            with self._meter.timing("render"):
                rendering = await self._browser.render(shell, access)
        except ReadError as error:
            if error.kind in ("outside", "robots"):  # its scripts lead on, as a redirect would
                raise
            if options.render == "always" or len(unrendered.markdown) < _MIN_USEFUL_CHARS:
                cause = f"the page needs JavaScript: {error.cause}"
                raise type(error)(cause, advice=error.advice, kind=error.kind) from None
            # With no browser the next read would end the same way. After any other failure it may do better.
            is_lasting = error.kind == "needs_javascript"
            notice = "more of the page may need JavaScript"
            if entry.route:
                notice = f"this is the app's start page, and not {one_line(entry.route, 100)}, which needs JavaScript"
            return entry, with_notice(unrendered, f"{notice}: {error}"), is_lasting
        conversion = await self._converter.convert(rendering.document, options.conversion, deadline, cut=rendering.cut)
        entry = entry.joined_with(rendering.lifetime, private=rendering.private)
        if rendering.problem:
            # The shell is not kept either: it is one half of a page that failed.
            entry = dataclasses.replace(entry, storable=False)
        return entry, with_notice(conversion.page, rendering.problem), not rendering.problem


def _no_text(frames: Sequence[str]) -> ReadError:
    advice = f"Read its frames: {', '.join(map(address_field, frames))}" if frames else ""
    return ReadError("the page holds no text", advice=advice, kind="empty")
