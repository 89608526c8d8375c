"""Keep downloads, with the pages made from them, so that getting around a page costs no second download."""

import asyncio
import dataclasses
import math
import sys
import time
import zlib
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, TypeAdapter

from citelode import __version__
from citelode.convert.document import Document
from citelode.convert.formats import HTML, Format
from citelode.core.page import Page
from citelode.fetch.cache.freshness import STORED_HEADERS, cache_policy, conditional_headers
from citelode.fetch.http.addresses import may_hold_secret
from citelode.fetch.http.download import Download
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy
from citelode.settings import Settings
from citelode.store.base import key_for
from citelode.store.storage import Storage

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_FORMAT = 2  # raised when the rules for an entry change, so that those made under older rules are not used
# A call that moves around a page may use a copy of this age, whatever its lifetime. Its offsets then stay true.
_RECENT_SECONDS = 300
_REVALIDATE_SECONDS = 86_400  # how long a stale copy is kept in the hope of a 304
_CHECKSUM_SECONDS = 86_400  # a caller may come back to an offset long after the copy has gone
_MAX_INLINE_BYTES = 1_000_000  # more than this is packed and unpacked on a thread
# Most entries are never read again, so a negative level's speed counts for more than a higher one's size.
_FAST_AND_CHECKED: dict[int, int] = {
    zstd.CompressionParameter.compression_level: -3,
    zstd.CompressionParameter.checksum_flag: 1,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CacheEntry:
    """A download, and the pages made from it so far."""

    url: str
    """Where the redirects ended."""
    route: str = ""
    """The fragment that names a page of the single-page app at `url`, if any."""
    status: int = 200
    content_type: str | None = None
    data: Annotated[bytes, Field(exclude=True)] = b""  # stored as it is, after the JSON of the other fields
    cut: bool = False
    headers: dict[str, str] = field(default_factory=dict)
    """Those that revalidation needs."""
    checked: float = field(default_factory=time.time)
    """When the site last sent or confirmed it."""
    lifetime: float
    """The seconds from then for which it is fresh."""
    storable: bool = True
    private: bool = False
    """It must not leave this process."""
    private_host: bool = False
    pages: dict[str, Page] = field(default_factory=dict)
    """By variant: the options that each was converted with."""

    @property
    def document(self) -> Document:
        return Document(self.data, self.url, self.content_type)

    @property
    def age(self) -> float:
        return time.time() - self.checked

    @property
    def is_fresh(self) -> bool:
        return 0 <= self.age < self.lifetime  # a negative age means that the clock was set back

    def joined_with(self, lifetime: float, *, private: bool) -> "CacheEntry":
        """The entry of a page that also depends on other replies, as one behind a meta refresh or with scripts does.

        It cannot be revalidated, since a 304 for this reply would say nothing of the others.
        """
        lifetime = min(self.lifetime, lifetime)
        return dataclasses.replace(self, headers={}, lifetime=lifetime, private=self.private or private)

    def page_for(self, options: ReadOptions) -> Page | None:
        """The page that answers a read, if it has been made. One download gives a page for each set of options."""
        if not self.pages:
            return None
        document_format = self.document.format
        # Where OCR starts matters only if the page wanted is one that OCR from the start did not reach.
        from_start = self.pages.get(_variant(document_format, options, first_ocr_page=1))
        wanted = options.conversion.first_ocr_page
        if from_start and wanted not in from_start.unread_pages:
            return from_start
        return self.pages.get(_variant(document_format, options, first_ocr_page=wanted))

    def with_page_for(self, options: ReadOptions, document_format: Format, page: Page) -> "CacheEntry":
        wanted = options.conversion.first_ocr_page
        if wanted in page.unread_pages:  # there was no time for OCR, and the next read may have some
            return self
        first_ocr_page = wanted if page.unread_pages else 1
        variant = _variant(document_format, options, first_ocr_page=first_ocr_page)
        return dataclasses.replace(self, pages=self.pages | {variant: page})

    def copy_of(self, page: Page, *, changed: bool = False) -> PageCopy:
        """One of its pages, given out without asking the site."""
        return PageCopy(page, self.age, stale=not self.is_fresh, changed=changed)


class HttpCache:
    """Downloads and their pages. Private entries stay in this process; the others go to the shared store."""

    def __init__(self, settings: Settings, storage: Storage) -> None:
        self._settings = settings
        self._storage = storage
        # A lifetime of 0 is how a user asks for every read to go to the site.
        self._recent_seconds = _RECENT_SECONDS if settings.page_cache_ttl else 0

    def key(self, *request: object) -> str:
        return key_for(
            "page", __version__, _FORMAT, self._settings.max_page_bytes, self._settings.max_document_bytes, *request
        )

    def lifetime(self, given: float | None, guess: float = math.inf) -> float:
        """The lifetime of a reply for which the site has `given` one, or None. `guess` bounds that of the latter."""
        if given is None or not self._settings.page_cache_ttl:
            return min(self._settings.page_cache_ttl, guess)
        return given

    def entry_for(self, download: Download, stale: CacheEntry | None = None) -> CacheEntry:
        """The entry for a download, or `stale` renewed if the download is a 304."""
        headers = dict(download.headers)
        if stale and download.status == 304:
            entry = stale
            headers = stale.headers | headers
        else:
            entry = CacheEntry(
                url=download.url,
                status=download.status,
                content_type=headers.get("content-type"),
                data=download.body,
                cut=download.cut,
                lifetime=0,
            )
        shared = self._storage.kind == "valkey"
        policy = cache_policy(headers, shared=shared)
        # The address can lead elsewhere as soon as any redirect on the way is stale.
        on_the_way = [cache_policy(each.headers, shared=shared, status=each.status) for each in download.redirects]
        # A redirect that may not be kept often leads to an address that was made for one user.
        is_personal = policy.private or any(each.private or not each.storable for each in on_the_way)
        return dataclasses.replace(
            entry,
            headers={name: headers[name] for name in STORED_HEADERS if name in headers},
            checked=time.time(),
            lifetime=min(self.lifetime(each.lifetime, each.guess) for each in (policy, *on_the_way)),
            storable=policy.storable,
            private=entry.private or download.private or is_personal,
            private_host=download.private_host,
        )

    def if_usable(self, entry: CacheEntry | None, options: ReadOptions) -> CacheEntry | None:
        """The entry, if it may be used without asking the site."""
        recent_seconds = self._recent_seconds if options.reuse_recent else 0
        return entry if entry and 0 <= entry.age < max(entry.lifetime, recent_seconds) else None

    async def get(self, key: str) -> CacheEntry | None:
        if not self._storage.caching:
            return None
        packed = await self._storage.private.get(key) or await self._storage.shared.get(key)
        if not packed:
            return None
        try:
            if len(packed) > _MAX_INLINE_BYTES:
                return await asyncio.to_thread(_unpack, packed)
            return _unpack(packed)
        except (zstd.ZstdError, ValueError):  # a damaged entry is a miss
            return None

    async def put(self, key: str, entry: CacheEntry, *, replacing: bool = False) -> None:
        """`replacing` says that there may be an older entry, which must go even if this one is not kept beside it."""
        if not self._storage.caching:
            return
        if replacing:
            await self.drop(key)
        seconds = max(entry.lifetime, self._recent_seconds) - entry.age
        if conditional_headers(entry.headers):
            seconds += _REVALIDATE_SECONDS
        if not entry.storable or seconds <= 0:
            return
        try:
            if len(entry.data) > _MAX_INLINE_BYTES:
                packed = await asyncio.to_thread(_pack, entry)
            else:
                packed = _pack(entry)
        except ValueError:  # a lone surrogate, which JSON in UTF-8 cannot hold. The page can still be returned
            return
        # Scripts can give a page another address than any that was asked for.
        addresses = {entry.url, *(page.url for page in entry.pages.values())}
        is_private = entry.private or any(map(may_hold_secret, addresses))
        store = self._storage.private if is_private else self._storage.shared
        await store.set(key, packed, seconds)

    async def record_text(self, url: str, options: ReadOptions, page: Page, *, private: bool) -> bool:
        """Keep a checksum of a page that was just made. It outlives the entry, and serves pages that have none.

        For a call that moves around the page, say whether the last one differed, which makes its offsets wrong.
        """
        conversion = options.conversion
        key = key_for("checksum", url, conversion.scope, conversion.links, conversion.first_ocr_page, options.render)
        store = self._storage.private if private else self._storage.shared
        checksum = zlib.crc32(page.markdown.encode(errors="replace")).to_bytes(4)
        previous = await store.get(key) if options.reuse_recent else None
        await store.set(key, checksum, _CHECKSUM_SECONDS)
        return previous is not None and previous != checksum

    async def drop(self, key: str) -> None:
        await self._storage.shared.delete(key)  # which deletes from memory too


def _variant(document_format: Format, options: ReadOptions, *, first_ocr_page: int) -> str:
    variant = document_format.variant(dataclasses.replace(options.conversion, first_ocr_page=first_ocr_page))
    if document_format is HTML:
        return f"{variant} render={options.render}"
    return variant


_JSON = TypeAdapter(CacheEntry)


def _pack(entry: CacheEntry) -> bytes:
    # JSON and not pickle: whoever can write to a team's store must not be able to run code here.
    compressor = zstd.ZstdCompressor(options=_FAST_AND_CHECKED)
    head = compressor.compress(_JSON.dump_json(entry) + b"\n")
    return head + compressor.compress(entry.data, compressor.FLUSH_FRAME)


def _unpack(packed: bytes) -> CacheEntry:
    head, _, data = zstd.decompress(packed).partition(b"\n")
    return dataclasses.replace(_JSON.validate_json(head), data=data)
