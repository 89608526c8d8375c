"""Which of a cache entry's pages answers a read. One download gives a page for each set of options that matter."""

import dataclasses

from citelode.convert.formats import HTML, Format
from citelode.core.page import Page
from citelode.fetch.cache.entries import CacheEntry
from citelode.fetch.options import ReadOptions


def cached_page(entry: CacheEntry, options: ReadOptions) -> Page | None:
    if not entry.pages:
        return None
    document_format = entry.document.format
    # Where OCR starts matters only if the page wanted is one that OCR from the start did not reach.
    from_start = entry.pages.get(_variant(document_format, options, first_ocr_page=1))
    wanted = options.conversion.first_ocr_page
    if from_start and wanted not in from_start.unread_pages:
        return from_start
    return entry.pages.get(_variant(document_format, options, first_ocr_page=wanted))


def with_cached_page(entry: CacheEntry, document_format: Format, options: ReadOptions, page: Page) -> CacheEntry:
    wanted = options.conversion.first_ocr_page
    if wanted in page.unread_pages:  # there was no time for OCR, and the next read may have some
        return entry
    first_ocr_page = wanted if page.unread_pages else 1
    return entry.with_page(_variant(document_format, options, first_ocr_page=first_ocr_page), page)


def _variant(document_format: Format, options: ReadOptions, *, first_ocr_page: int) -> str:
    variant = document_format.variant(dataclasses.replace(options.conversion, first_ocr_page=first_ocr_page))
    if document_format is HTML:
        return f"{variant} render={options.render}"
    return variant
