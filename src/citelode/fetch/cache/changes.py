"""Notice that a page has changed since it was last given out, which makes the caller's offsets wrong."""

import zlib

from citelode.core.page import Page
from citelode.fetch.options import ReadOptions
from citelode.store.base import key_for
from citelode.store.storage import Storage

_KEEP_SECONDS = 86_400


class ChangeLog:
    """Keeps a checksum of each page's text. It outlives the cached copy, and serves pages that may not be cached."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    async def record(self, url: str, options: ReadOptions, page: Page, *, private: bool) -> bool:
        """Remember a page that was just made. For a call that moves around it, say whether the last one differed."""
        conversion = options.conversion
        key = key_for("checksum", url, conversion.scope, conversion.links, conversion.first_ocr_page, options.render)
        store = self._storage.private if private else self._storage.shared
        checksum = zlib.crc32(page.markdown.encode(errors="replace")).to_bytes(4)
        previous = await store.get(key) if options.reuse_recent else None
        await store.set(key, checksum, _KEEP_SECONDS)
        return previous is not None and previous != checksum
