"""Get the page of a local file. Its text is the user's own, so no store ever gets it."""

import asyncio
import hashlib
import math
from pathlib import Path

from citelode.convert.document import Document
from citelode.convert.errors import UnsupportedError
from citelode.convert.options import ConvertOptions
from citelode.convert.workers.pool import WorkerPool
from citelode.core.lru import LruCache
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.converter import Converter
from citelode.fetch.local.files import MAX_FILES, read_file
from citelode.settings import Settings

_MAX_KEPT_CHARS = 10_000_000  # a few thousand pages of PDFs, and little beside what a worker takes to convert them
_CHARS_A_LINK = 200  # roughly, with its text and the words around it


class LocalPages:
    """The pages of local files. They stay in memory until the workers are idle, so a file is converted once.

    Each read still opens its file, so every check of access runs and an edit is seen at once.
    """

    def __init__(self, settings: Settings, workers: WorkerPool, meter: Meter) -> None:
        self._settings = settings
        self._converter = Converter(settings, workers, meter)
        self._kept: LruCache[Page] = LruCache(MAX_FILES, _MAX_KEPT_CHARS)
        workers.when_idle.append(self._kept.clear)

    async def read(self, path: Path, access: Access, options: ConvertOptions) -> Page:
        def read() -> tuple[bytes, bool, str]:
            data, cut = read_file(path, access, self._settings)
            return data, cut, f"{hashlib.sha256(data).hexdigest()} {cut} {options} {path}"

        data, cut, key = await asyncio.to_thread(read)
        page = self._kept.get(key) or await self._convert(Document(data, str(path)), options, cut=cut)
        if not page.unread_pages:  # the next read of a scan may have more time for OCR
            self._kept.set(key, page, math.inf, len(page.markdown) + _CHARS_A_LINK * len(page.links))
        return page

    async def _convert(self, document: Document, options: ConvertOptions, *, cut: bool) -> Page:
        conversion = await self._converter.convert(document, options, None, cut=cut)
        if conversion.page.markdown:
            return conversion.page
        if conversion.shell:
            cause = "the saved page is an empty shell that needs JavaScript"
            raise ReadError(cause, advice="Read its address instead", kind="needs_javascript")
        raise UnsupportedError("the file holds no text")
