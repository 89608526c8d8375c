"""Have a worker convert a document, and say what its ceiling cut."""

import dataclasses
import time

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.formats import is_whole_only
from citelode.convert.options import ConvertOptions
from citelode.convert.workers.conversion import convert_by
from citelode.convert.workers.pool import WorkerPool
from citelode.core.meter import Meter
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.settings import Settings

# What OCR leaves of the deadline, for its last page to overrun and for the rest of the conversion.
_AFTER_OCR_SECONDS = 3
# The largest web pages take a few seconds. Documents have the call's deadline, since a long PDF can need it.
_TEXT_SECONDS = 20


class Converter:
    """The only way from bytes to a page in `fetch`."""

    def __init__(self, settings: Settings, workers: WorkerPool, meter: Meter) -> None:
        self._settings = settings
        self._workers = workers
        self._meter = meter

    async def convert(
        self, document: Document, options: ConvertOptions, deadline: float | None, *, cut: bool = False
    ) -> Conversion:
        """With no `deadline`, as for a local file, it takes the time that it needs."""
        if cut and document.format.whole_only:
            megabytes = self._settings.max_document_bytes / 1e6
            cause = f"too large: the limit for a document is {megabytes:g} MB (CITELODE_MAX_DOCUMENT_BYTES)"
            raise ReadError(cause, kind="too_large")
        options = dataclasses.replace(
            options,
            max_unpacked_bytes=self._settings.max_page_bytes,
            max_unpacked_document_bytes=self._settings.max_document_bytes,
        )
        heavy = not document.format.is_text
        ocr_deadline = None
        if deadline is not None:
            ocr_deadline = time.time() + deadline - time.monotonic() - _AFTER_OCR_SECONDS
        seconds = None if heavy or deadline is None else _TEXT_SECONDS
        with self._meter.timing("convert"):
            conversion = await self._workers.run(
                convert_by, document, options, ocr_deadline, size=len(document.data), heavy=heavy, seconds=seconds
            )
        if not cut:
            return conversion
        notice = f"only its first {self._settings.max_page_bytes / 1e6:g} MB were read (CITELODE_MAX_PAGE_BYTES)"
        return dataclasses.replace(conversion, page=with_notice(conversion.page, notice))


def ceiling_for(start: bytes, settings: Settings) -> int:
    """The most bytes that are read of a document that begins with `start`, from the web or from a file."""
    return settings.max_document_bytes if is_whole_only(start) else settings.max_page_bytes


def with_notice(page: Page, notice: str) -> Page:
    """The page with one more notice."""
    if not notice:
        return page
    return dataclasses.replace(page, notice=f"{page.notice}; {notice}" if page.notice else notice)
