"""Open a PDF with PDFium, and get its pages out of it."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bulk
from citelode.convert.pdf.annotations import read_annotations
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.characters import read_characters
from citelode.convert.pdf.drawings import read_drawings
from citelode.convert.pdf.formulas import with_formulas_joined
from citelode.convert.pdf.model import Sheet
from citelode.convert.pdf.outline import read_outline, seen_in
from citelode.convert.pdf.spans import Words
from citelode.core.text import one_line
from citelode.errors import ReadError

_PDFIUM = threading.Lock()  # the library is not thread-safe


class PdfFile:
    """An open PDF. Its pages count from zero."""

    def __init__(self, document: Any, *, with_links: bool) -> None:
        self._with_links = with_links
        self._document = document
        if document.get_formtype() in (pdfium.FORMTYPE_ACRO_FORM, pdfium.FORMTYPE_XFA_FOREGROUND):
            document.init_forms(pdfium.FPDF_FORMFILLINFO(version=2))
        self._outline = read_outline(document.raw)

    def __len__(self) -> int:
        return len(self._document)

    def metadata(self, key: str) -> str:
        try:
            return one_line(self._document.get_metadata_value(key))
        except UnicodeError:
            return ""

    def attachments(self) -> list[str]:
        """The names of the files that it holds, as a portfolio or an electronic invoice does."""
        indexes = range(self._document.count_attachments())
        return [
            bulk.text_of(pdfium.FPDFAttachment_GetName, pdfium.FPDFDoc_GetAttachment(self._document, index))
            for index in indexes
        ]

    def is_dynamic_form(self) -> bool:
        """Whether it is an XFA form, whose pages only stand in for those that Adobe Reader would make."""
        return bool(self._document.get_formtype() == pdfium.FORMTYPE_XFA_FULL)

    def sheet(self, index: int) -> Sheet | None:
        """What is on a page, or None if the page is damaged."""
        try:
            with (
                contextlib.closing(self._document[index]) as page,
                contextlib.closing(page.get_textpage()) as text,
                np.errstate(all="ignore"),  # a file may give any number, and what is off the page is dropped
            ):
                return self._sheet(index, page, bulk.address_of(text.raw))
        except pypdfium2.PdfiumError:
            return None

    def picture(self, index: int, longest_side: int) -> Array:
        """A page as rows of blue, green and red pixels."""
        with contextlib.closing(self._document[index]) as page:
            scale = longest_side / max(*page.get_size(), 1)
            with contextlib.closing(page.render(scale=scale)) as bitmap:
                pixels: Array = bitmap.to_numpy()[:, :, :3].copy()
        return pixels

    def _sheet(self, index: int, page: Any, text_page: int) -> Sheet:
        characters, view = read_characters(text_page, page.get_bbox())
        sheet, paint = read_drawings(bulk.address_of(page.raw), view)
        sheet.bookmarks = [seen_in(view, bookmark) for bookmark in self._outline.get(index, ())]
        annotations = read_annotations(page, view, sheet, with_links=self._with_links)
        if len(characters.ink):
            Words(text_page, characters, view).fill(sheet, page, paint, annotations)
            sheet.spans = with_formulas_joined(sheet)
        sheet.spans += annotations.fields
        return sheet


@contextlib.contextmanager
def opened(data: bytes, *, with_links: bool = False) -> Iterator[PdfFile]:
    from_header = data[max(data.find(b"%PDF-"), 0) :]
    try:
        with _PDFIUM, contextlib.closing(pypdfium2.PdfDocument(from_header)) as document:
            yield PdfFile(document, with_links=with_links)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise ReadError("the PDF is locked with a password", kind="locked") from None
        raise ReadError("the PDF is damaged or incomplete", kind="damaged") from None
