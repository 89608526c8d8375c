"""A gzipped document is read as the document inside it."""

import dataclasses
import re

from citelode.convert import dispatch, formats
from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.errors import UnsupportedError
from citelode.convert.options import ConvertOptions
from citelode.core.gunzip import gunzip
from citelode.errors import ReadError

_GZIP_SUFFIX = re.compile(r"\.gz(?=$|[?#])", re.IGNORECASE)


def convert(document: Document, options: ConvertOptions) -> Conversion:
    start, is_whole = gunzip(document.data, formats.SIGNATURE_BYTES)
    if not (start or is_whole):
        raise ReadError("the compressed file is damaged", kind="damaged")
    whole_only = formats.is_whole_only(start)
    limit = options.max_unpacked_document_bytes if whole_only else options.max_unpacked_bytes
    data, is_whole = gunzip(document.data, limit)
    inner = Document(data, _GZIP_SUFFIX.sub("", document.url), document.content_type)
    if inner.format is formats.GZIP:
        raise UnsupportedError("unsupported: it is an archive inside an archive")
    if whole_only and len(data) == limit and not is_whole:
        cause = f"too large: the limit for a document is {limit / 1e6:g} MB once unpacked"
        raise ReadError(cause, advice="Raise CITELODE_MAX_DOCUMENT_BYTES", kind="too_large")
    conversion = dispatch.convert(inner, options)
    if is_whole:
        return conversion
    if len(data) == limit:
        notice = f"only its first {limit / 1e6:g} MB, once unpacked, were read (CITELODE_MAX_PAGE_BYTES)"
    else:
        notice = "the compressed file is incomplete, so only its start was read"
    page = conversion.page
    notices = "; ".join(filter(None, [notice, page.notice]))
    return dataclasses.replace(conversion, page=dataclasses.replace(page, notice=notices))
