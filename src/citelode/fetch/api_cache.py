"""Get a page through its site's official API, by way of the cache."""

from citelode.core.meter import Meter
from citelode.core.single_flight import SingleFlight
from citelode.fetch.access import Access
from citelode.fetch.cache.changes import ChangeLog
from citelode.fetch.cache.entries import CacheEntry, HttpCache
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy, UseHtml
from citelode.fetch.sites.site_apis import SiteApis

_VARIANT = "api"


class ApiPages:
    """What `WebPages` is for downloads. The API readers pace themselves, and robots.txt does not speak of APIs."""

    def __init__(self, apis: SiteApis, cache: HttpCache, changes: ChangeLog, meter: Meter) -> None:
        self._apis = apis
        self._cache = cache
        self._changes = changes
        self._meter = meter
        self._reads: SingleFlight[PageCopy | UseHtml] = SingleFlight()

    async def fetch(self, url: str, access: Access, options: ReadOptions, deadline: float) -> PageCopy | UseHtml:
        if not self._apis.matches(url):
            return UseHtml()
        conversion = options.conversion
        # Of the scopes only `raw` matters: like `render=always`, it asks for the HTML where the site has any to give.
        wants_html = conversion.scope == "raw" or options.render == "always"
        key = self._cache.key(_VARIANT, url, conversion.links, conversion.collect_links, wants_html)
        known = None if options.refresh else await self._cache.get(key)
        if known and self._cache.is_usable(known, reuse_recent=options.reuse_recent):
            self._meter.cache_asked("page", hit=True)
            return PageCopy(known.pages[_VARIANT], age=known.age, stale=not known.is_fresh)
        # A picked read can be refused where a named one is not.
        flight = (key, access.named, options.refresh)
        return await self._reads.run(flight, lambda: self._read(url, key, access, options, deadline))

    async def _read(
        self, url: str, key: str, access: Access, options: ReadOptions, deadline: float
    ) -> PageCopy | UseHtml:
        answer = await self._apis.read(url, access, options, deadline)
        if isinstance(answer, UseHtml):
            return answer
        self._meter.cache_asked("page", hit=False)
        entry = CacheEntry(url=url, lifetime=self._cache.lifetime(answer.lifetime), private=answer.private)
        await self._cache.put(key, entry.with_page(_VARIANT, answer.page), replacing=True)
        changed = await self._changes.record(url, options, answer.page, private=answer.private)
        return PageCopy(answer.page, changed=changed)
