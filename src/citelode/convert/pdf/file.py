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
from citelode.convert.pdf.drawings import Drawings
from citelode.convert.pdf.formulas import with_formulas_joined
from citelode.convert.pdf.model import Bookmark, Sheet
from citelode.convert.pdf.outline import read_outline, seen_in
from citelode.convert.pdf.spans import Words
from citelode.errors import ReadError

_PDFIUM = threading.Lock()  # the library is not thread-safe


@contextlib.contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """The file as a `pypdfium2.PdfDocument`. Servers put warnings before its header."""
    from_header = data[max(data.find(b"%PDF-"), 0) :]
    try:
        with _PDFIUM, contextlib.closing(pypdfium2.PdfDocument(from_header)) as file:
            if file.get_formtype() in (pdfium.FORMTYPE_ACRO_FORM, pdfium.FORMTYPE_XFA_FOREGROUND):
                file.init_forms(pdfium.FPDF_FORMFILLINFO(version=2))
            yield file
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise ReadError("the PDF is locked with a password", kind="locked") from None
        raise ReadError("the PDF is damaged or incomplete", kind="damaged") from None


def metadata(file: Any, key: bytes) -> str:
    return bulk.text_of(pdfium.FPDF_GetMetaText, file, key)


def attachments(file: Any) -> list[str]:
    """The names of the files that it holds, as a portfolio or an electronic invoice does."""
    indexes = range(file.count_attachments())
    return [bulk.text_of(pdfium.FPDFAttachment_GetName, pdfium.FPDFDoc_GetAttachment(file, index)) for index in indexes]


def is_dynamic_form(file: Any) -> bool:
    """Whether it is an XFA form, whose pages only stand in for those that Adobe Reader would make."""
    return bool(file.get_formtype() == pdfium.FORMTYPE_XFA_FULL)


def picture(file: Any, index: int, longest_side: int) -> Array:
    """A page as rows of blue, green and red pixels."""
    with contextlib.closing(file[index]) as page:
        scale = longest_side / max(*page.get_size(), 1)
        with contextlib.closing(page.render(scale=scale)) as bitmap:
            return np.array(bitmap.to_numpy()[:, :, :3], order="C")


def read_sheets(file: Any, *, with_links: bool) -> Iterator[Sheet]:
    """What is on each page."""
    outline = read_outline(file)
    for index in range(len(file)):
        try:
            # A file may give any number, so arithmetic may overflow. What is off the page is dropped.
            with contextlib.closing(file[index]) as page, np.errstate(all="ignore"):
                sheet = _sheet(page, outline[index], with_links)
        except pypdfium2.PdfiumError:
            sheet = Sheet(is_damaged=True)
        yield sheet


def _sheet(page: Any, bookmarks: list[Bookmark], with_links: bool) -> Sheet:
    drawings = Drawings(bulk.address_of(page.raw))  # before the text is read, which it makes whole
    with contextlib.closing(page.get_textpage()) as text:
        text_page = bulk.address_of(text.raw)
        characters, view = read_characters(text_page, page.get_bbox())
        sheet = drawings.sheet(view)
        annotations = read_annotations(page, view, sheet, with_links=with_links)
        if len(characters.ink):
            Words(text_page, characters, view).fill(sheet, page, drawings, annotations)
            sheet.spans = with_formulas_joined(sheet)
    sheet.bookmarks = [seen_in(view, bookmark) for bookmark in bookmarks]
    sheet.spans += annotations.fields
    return sheet
