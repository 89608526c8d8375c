"""Get a page through its site's API, by way of the cache, or from its HTML where the API fails and the site allows."""

import dataclasses
import re
import time
from collections.abc import Awaitable, Callable

from citelode.convert.workers.pool import WorkerPool
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.core.single_flight import SingleFlight
from citelode.core.urls import address_without_credentials
from citelode.errors import ReadError, RefusedError
from citelode.fetch.access import Access
from citelode.fetch.cache.entries import CacheEntry, HttpCache
from citelode.fetch.cache.freshness import cache_policy
from citelode.fetch.converter import with_notice
from citelode.fetch.http.addresses import parse_address
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy
from citelode.fetch.sites.api import Steps
from citelode.fetch.sites.github.api import is_discussion
from citelode.fetch.sites.sender import ApiCall, ApiSender, api_senders
from citelode.fetch.sites.thread import Thread, render_thread
from citelode.net.network import Network
from citelode.settings import Settings
from citelode.store.storage import Storage

Download = Callable[[], Awaitable[PageCopy]]
"""Reads the address like any other."""

_VARIANT = "api"
# Requests end when this share of the time is gone, which leaves the rest for the part in hand or for the HTML.
_REQUEST_TIME_SHARE = 0.75
_WAIT_BEFORE_HTML_SECONDS = 1  # a pause is hardly worth waiting out when the HTML can be had at once
_WAIT_WITHOUT_HTML_SECONDS = 15  # Stack Exchange's usual `backoff` is 10
_DISCUSSION_NOTE = "GitHub's HTML leaves out the replies in a long discussion, and no API gives them without a token"
# Sites that leave a program no honest way in, and so are sent nothing. Each pattern matches the start of host and
# path. A company's help and developer sites are open, and must not match.
_CLOSED_SITES = {
    r"(?:(?:www|old|new|np|sh|m|amp)\.)?reddit\.com/|redd\.it/": (
        "Reddit refuses programs, and has no API without an approved app"
    ),
    r"(?:(?:www|mobile|m)\.)?(?:x|twitter)\.com/": "X refuses programs, and has no free API",
    r"(?:(?:www|m|music)\.)?youtube\.com/(?:watch/?$|shorts/|live/|embed/)|youtu\.be/.": (
        "YouTube gives programs no transcript of a video"
    ),
}


class SitePages:
    """The pages of the sites that `is_known_site` names. APIs set their own pace, and robots.txt omits them."""

    def __init__(
        self,
        settings: Settings,
        network: Network,
        storage: Storage,
        workers: WorkerPool,
        cache: HttpCache,
        meter: Meter,
    ) -> None:
        self._senders = api_senders(settings, network, storage)
        self._team_cache = storage.kind == "valkey"
        self._workers = workers
        self._cache = cache
        self._meter = meter
        self._reads: SingleFlight[PageCopy] = SingleFlight()

    async def fetch(
        self, url: str, access: Access, options: ReadOptions, deadline: float, download: Download
    ) -> PageCopy:
        """Raises `ReadError` if the page is not there, or if neither the API nor the HTML can give it."""
        address = parse_address(url)
        if address.port is not None:  # another port than the scheme's own is some other server
            return await download()
        address = address.copy_with(host=address.host.rstrip("."))
        for pattern, cause in _CLOSED_SITES.items():
            if re.match(pattern, address.host + address.path):
                raise RefusedError(cause, advice="Use the search result's own text", kind="closed_site")
        if is_discussion(address):
            return await _with_note(download, _DISCUSSION_NOTE)

        wants_html = options.conversion.scope == "raw" or options.render == "always"
        for sender in self._senders:
            api = sender.api
            steps = api.steps_for(address)
            if steps is None or (wants_html and api.html_caveat):
                continue
            try:
                return await self._through_api(sender, steps, url, access, options, deadline)
            except ReadError as error:
                if not api.html_caveat or error.kind == "not_found":
                    raise
                note = f"{api.label} could not be read through its API, so {api.html_caveat}: {error}"
            return await _with_note(download, note)
        return await download()

    async def _through_api(
        self, sender: ApiSender, steps: Steps[Thread], url: str, access: Access, options: ReadOptions, deadline: float
    ) -> PageCopy:
        api = sender.api
        key = self._cache.key(_VARIANT, url, options.conversion.links, options.conversion.collect_links)
        known = None if options.refresh else await self._cache.get(key)
        if usable := self._cache.if_usable(known, options):
            self._meter.cache_asked("page", hit=True)
            return usable.copy_of(usable.pages[_VARIANT])
        if not access.named and api.named_only_without_secret and not sender.secret:
            cause = f"{api.label} is read only on request: read_page gets the whole thread"
            raise RefusedError(cause, kind="named_only")

        now = time.monotonic()
        call = ApiCall(
            deadline=now + (deadline - now) * _REQUEST_TIME_SHARE,
            max_wait=_WAIT_BEFORE_HTML_SECONDS if api.html_caveat else _WAIT_WITHOUT_HTML_SECONDS,
            refresh=options.refresh,
            picked=not access.named,
        )

        async def read() -> PageCopy:
            self._workers.warm()  # so that it starts during the requests
            thread = await sender.run(steps, call)
            size = sum(len(post.body) for post in thread.posts)
            shown_url = address_without_credentials(url)
            page = await self._workers.run(render_thread, thread, shown_url, options.conversion, size=size)
            self._meter.cache_asked("page", hit=False)
            entry = self._entry_for(url, page, sender, call, thread)
            await self._cache.put(key, entry, replacing=True)
            return PageCopy(page, changed=await self._cache.record_text(url, options, page, private=entry.private))

        # A picked read can be refused where a named one is not.
        return await self._reads.run((key, access.named, options.refresh), read)

    def _entry_for(self, url: str, page: Page, sender: ApiSender, call: ApiCall, thread: Thread) -> CacheEntry:
        """A page is kept as briefly and as privately as the strictest of its replies asks."""
        policies = [cache_policy(reply.headers, shared=self._team_cache) for reply in call.replies]
        lifetimes = [policy.lifetime for policy in policies if policy.lifetime is not None]
        if thread.interrupted:
            lifetimes.append(0.0)  # the next read tries for the rest
        # A token may open what is private, and no reply says whether it did.
        private = sender.api.memory_only or bool(sender.secret)
        private = private or any(policy.private or not policy.storable for policy in policies)
        lifetime = self._cache.lifetime(min(lifetimes, default=None))
        return CacheEntry(url=url, lifetime=lifetime, private=private, pages={_VARIANT: page})


async def _with_note(download: Download, note: str) -> PageCopy:
    try:
        copy = await download()
    except ReadError as error:  # why the API was not used may be what the user can mend
        raise ReadError(f"{error.cause} ({note})", advice=error.advice, kind=error.kind) from None
    return dataclasses.replace(copy, page=with_notice(copy.page, note))
