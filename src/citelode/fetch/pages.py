"""Get the page at a web address: from the cache, or by downloading, converting and perhaps rendering it."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from citelode.convert.errors import BotWallError
from citelode.convert.formats import HTML
from citelode.convert.options import ConvertOptions
from citelode.convert.workers.pool import WorkerPool
from citelode.core.framing import address_field
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.core.single_flight import SingleFlight
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.browser.launcher import Browser
from citelode.fetch.cache.changes import ChangeLog
from citelode.fetch.cache.entries import CacheEntry, HttpCache
from citelode.fetch.cache.variants import cached_page, with_cached_page
from citelode.fetch.converter import Converter, with_notice
from citelode.fetch.http.download import Download, Visit
from citelode.fetch.http.retrieval import Retriever
from citelode.fetch.http.statuses import BOT_WALL_STATUSES, bot_wall_error, check_status
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy

_ACCEPT_HTML = "text/html, application/xhtml+xml;q=0.9, */*;q=0.8"
_ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
# A shell with less text than this is an error if its scripts cannot be run. With more, it is returned with a note.
_MIN_USEFUL_CHARS = 200


@dataclass(frozen=True, slots=True)
class _Read:
    """One read under way."""

    visit: Visit
    options: ReadOptions
    deadline: float


class WebPages:
    """Callers that want the same page at the same time share all the work on it."""

    def __init__(
        self,
        cache: HttpCache,
        changes: ChangeLog,
        retriever: Retriever,
        converter: Converter,
        browser: Browser,
        workers: WorkerPool,
        meter: Meter,
    ) -> None:
        self._cache = cache
        self._changes = changes
        self._retriever = retriever
        self._converter = converter
        self._browser = browser
        self._workers = workers
        self._meter = meter
        self._reads: SingleFlight[PageCopy] = SingleFlight()

    async def fetch(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy:
        key, known = await self._look_up(url, options)
        usable = known is not None and self._cache.is_usable(known, reuse_recent=options.reuse_recent)
        self._meter.cache_asked("page", hit=usable)
        if known and usable:
            page = cached_page(known, options)
            if page:
                return PageCopy(page, age=known.age, stale=not known.is_fresh)
        self._workers.warm()  # so that it starts during the download
        return await self._reads.run(
            (key, access, options), lambda: self._make(url, key, known, access, options, deadline, download=not usable)
        )

    async def _look_up(self, url: str, options: ReadOptions) -> tuple[str, CacheEntry | None]:
        """The key to keep the page under, and the entry that is there.

        One copy of an address serves all options. Only if that is Markdown is there a second, for its HTML.
        """
        key = self._cache.key(url)
        if options.refresh:
            return key, None
        known = await self._cache.get(key)
        if known and options.needs_html and "markdown" in (known.content_type or ""):
            key = self._cache.key(url, "html")
            known = await self._cache.get(key)
        return key, known

    async def _make(
        self,
        url: str,
        key: str,
        known: CacheEntry | None,
        access: Access,
        options: ReadOptions,
        deadline: float,
        *,
        download: bool,
    ) -> PageCopy:
        with self._retriever.visit(picked=not access.named, within=access.within) as visit:
            read = _Read(visit, options, deadline)
            entry = known if known and not download else await self._download(read, url, known)
            entry, page = await self._page_of(entry, read)
            if options.refresh:
                await self._cache.drop(self._cache.key(url, "html"))
            await self._cache.put(key, entry, replacing=options.refresh or known is not None)
        changed = await self._changes.record(url, options, page, private=entry.private)
        if download:
            return PageCopy(page, changed=changed)
        return PageCopy(page, age=entry.age, stale=not entry.is_fresh, changed=changed)

    async def _download(self, read: _Read, url: str, stale: CacheEntry | None = None) -> CacheEntry:
        accept = _ACCEPT_HTML if read.options.needs_html else _ACCEPT_MARKDOWN
        download = await self._retriever.download(read.visit, url, accept, stale)
        if not (stale and download.status == 304):
            if download.status in BOT_WALL_STATUSES and await self._is_bot_wall(download, read):
                raise bot_wall_error(download.status)
            check_status(download)
        return self._retriever.entry_for(download, stale)

    async def _is_bot_wall(self, download: Download, read: _Read) -> bool:
        document = self._retriever.entry_for(download).document
        try:
            if document.format is HTML:
                await self._converter.convert(document, ConvertOptions(), read.deadline)
        except ReadError as error:
            return isinstance(error, BotWallError)
        return False

    async def _page_of(self, entry: CacheEntry, read: _Read) -> tuple[CacheEntry, Page]:
        """The page that the options ask for, and the entry to keep: that of its target, after a meta refresh."""
        options = read.options
        page = cached_page(entry, options)
        if page:
            return entry, page
        document = entry.document
        conversion = await self._converter.convert(document, options.conversion, read.deadline, cut=entry.cut)
        if conversion.refresh:
            return await self._page_of(await self._follow_refresh(entry, conversion.refresh, read), read)
        page, complete = conversion.page, True
        if document.format is HTML and (conversion.shell or options.render == "always"):
            entry, page, complete = await self._render(entry, page, read)
        if not page.markdown and not page.links:  # a frameset or an image map still leads an explorer on
            raise _no_text(conversion.frames)
        if complete:
            entry = with_cached_page(entry, document.format, options, page)
        return entry, page

    async def _follow_refresh(self, entry: CacheEntry, target: str, read: _Read) -> CacheEntry:
        read.visit.check_redirect(target)
        found = await self._download(read, target)
        return dataclasses.replace(
            found,
            headers={},  # revalidation would start at the first address, and never get here
            lifetime=min(found.lifetime, entry.lifetime),
            private=found.private or entry.private,
        )

    async def _render(self, entry: CacheEntry, unrendered: Page, read: _Read) -> tuple[CacheEntry, Page, bool]:
        """The entry to keep, the page after its scripts have run, and whether that page is complete."""
        options = read.options
        try:
            if options.render == "never":
                raise ReadError("read it with render=auto", kind="needs_javascript")
            with self._meter.timing("render"):
                rendering = await self._browser.render(entry.document, private_host=entry.private_host)
        except ReadError as error:
            if options.render == "always" or len(unrendered.markdown) < _MIN_USEFUL_CHARS:
                cause = f"the page needs JavaScript: {error.cause}"
                raise type(error)(cause, advice=error.advice, kind=error.kind) from None
            # With no browser the next read would end the same way. After any other failure it may do better.
            is_lasting = error.kind == "needs_javascript"
            return entry, with_notice(unrendered, f"more of the page may need JavaScript: {error}"), is_lasting
        conversion = await self._converter.convert(
            rendering.document, options.conversion, read.deadline, cut=rendering.cut
        )
        lifetime = entry.lifetime
        if rendering.lifetime is not None:
            lifetime = min(lifetime, rendering.lifetime)
        # What the scripts fetch can change while the shell does not, so a 304 for the shell would prove nothing.
        entry = dataclasses.replace(entry, headers={}, lifetime=lifetime, private=entry.private or rendering.private)
        if rendering.problem:
            # The shell is not kept either: it is one half of a page that failed.
            entry = dataclasses.replace(entry, storable=False)
        return entry, with_notice(conversion.page, rendering.problem), not rendering.problem


def _no_text(frames: Sequence[str]) -> ReadError:
    advice = f"Read its frames: {', '.join(map(address_field, frames))}" if frames else ""
    return ReadError("the page holds no text", advice=advice, kind="empty")
