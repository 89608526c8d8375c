"""Fetch, remember and obey robots.txt, for the pages that Citelode picks by itself."""

import re
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import httpx2

from citelode.convert.workers.pool import WorkerPool
from citelode.core.single_flight import SingleFlight
from citelode.errors import ReadError, RefusedError
from citelode.fetch.access import Access
from citelode.fetch.http.addresses import origin_of, parse_address
from citelode.fetch.http.download import Download
from citelode.fetch.http.robots_rules import crawl_delay_for, sitemaps_in
from citelode.fetch.http.scheduler import Pace
from citelode.fetch.http.session import Session
from citelode.fetch.sitemaps.site_map import resolver
from citelode.store.base import key_for
from citelode.store.storage import Storage

T = TypeVar("T")
Get = Callable[[Session, str, Mapping[str, str]], Awaitable[Download]]
"""Downloads an address with some headers, as `Downloader.get` does."""

_KEEP_SECONDS = 3600  # RFC 9309 allows a day at most
_KEEP_FAILURE_SECONDS = 120  # short, since a failure shuts the whole site
_MAX_BYTES = 512_000  # what RFC 9309 requires a parser to read
# Parsing this much takes a few milliseconds. A longer file is parsed in a worker.
_MAX_INLINE_BYTES = 8000
_HAS_RULES = re.compile(rb"(?:^|\r)(?:\xef\xbb\xbf)?[ \t]{0,9}(user-agent|sitemap) ?:", re.IGNORECASE | re.MULTILINE)

# What is remembered of a site is one of these bytes, and then its rules or the reason why they could not be had.
_RULES = b"R"
_PRIVATE_HOSTS_RULES = b"P"  # the user's own server needs no more courtesy than it asks for
_FAILURE = b"F"


class Robots:
    """The robots.txt of each site, fetched once an hour."""

    def __init__(self, get: Get, user_agent: str, storage: Storage, workers: WorkerPool) -> None:
        self._get = get
        self._user_agent = user_agent
        self._storage = storage
        self._workers = workers
        self._lookups: SingleFlight[bytes] = SingleFlight()

    async def permit(self, url: httpx2.URL, access: Access) -> Pace:
        """Return the pace to keep with the site, or raise `RefusedError` if its rules forbid `url` to us."""
        record = await self._record(url, access)
        delay = await self._consult(crawl_delay_for, record[1:], str(url), self._user_agent)
        if delay is None:
            raise RefusedError("robots.txt forbids it", kind="robots")
        return Pace(delay, is_limited=not record.startswith(_PRIVATE_HOSTS_RULES))

    async def sitemaps(self, address: str, access: Access) -> tuple[str, ...]:
        """The sitemaps that the robots.txt of an address's site names."""
        url = parse_address(address)
        named = await self._consult(sitemaps_in, (await self._record(url, access))[1:])
        return tuple(map(resolver(origin_of(url)), named))

    async def _consult(self, function: Callable[..., T], rules: bytes, *arguments: object) -> T:
        if len(rules) <= _MAX_INLINE_BYTES:
            return function(rules, *arguments)
        return await self._workers.run(function, rules, *arguments, size=len(rules))

    async def _record(self, url: httpx2.URL, access: Access) -> bytes:
        origin = origin_of(url)
        key = key_for("robots.txt", origin)
        # The file lies outside any part of its site, and may redirect to another.
        anywhere = Access(private_hosts=access.private_hosts)

        async def look_up() -> bytes:
            if record := await self._storage.shared.get(key):
                return record
            record, private = await self._download(origin, anywhere)
            seconds = _KEEP_FAILURE_SECONDS if record.startswith(_FAILURE) else _KEEP_SECONDS
            store = self._storage.private if private else self._storage.shared
            await store.set(key, record, seconds)
            return record

        record = await self._storage.private.get(key) or await self._lookups.run((key, anywhere), look_up)
        if record.startswith(_FAILURE):  # the RFC reads a server's failure as "keep out"
            reason = record.removeprefix(_FAILURE).decode()
            raise RefusedError(f"its robots.txt cannot be had ({reason})", kind="robots")
        return record

    async def _download(self, origin: str, access: Access) -> tuple[bytes, bool]:
        """The record to remember, and whether it must stay in this process."""
        session = Session(access, "robots.txt", _MAX_BYTES)
        try:
            download = await self._get(session, f"{origin}/robots.txt", {"Accept": "text/plain, */*"})
        except ReadError as error:
            if error.kind in ("redirects", "address"):  # redirects that lead nowhere mean no rules (2.3.1.2)
                return _RULES, True
            if error.kind == "timeout":
                return _FAILURE + error.cause.encode(), True
            raise  # the page itself would fail in the same way, and as quickly
        if download.status == 429:  # the scheduler remembers it
            download.raise_for_status()
        if download.status >= 500:
            return _FAILURE + f"HTTP {download.status}".encode(), download.private
        mark = _PRIVATE_HOSTS_RULES if download.private_host else _RULES
        has_rules = download.status == 200 or _HAS_RULES.search(download.body)  # under an odd status they still hold
        return mark + (download.body if has_rules else b""), download.private
