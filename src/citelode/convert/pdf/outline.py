"""Read a file's bookmarks out of PDFium."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bulk
from citelode.convert.pdf.geometry import View
from citelode.convert.pdf.model import Bookmark

_MAX_TITLE_CHARS = 300


def read_outline(document: Any) -> dict[int, list[Bookmark]]:
    """The bookmarks of each page, by its index. Their points are in the file's coordinates, and NaN if not given."""
    outline: dict[int, list[Bookmark]] = defaultdict(list)
    seen = set()  # a damaged outline may run in a circle
    waiting: list[tuple[str, int]] = []  # entries that only group others begin where the next one does
    stack = [(pdfium.FPDFBookmark_GetFirstChild(document, None), 1)]
    while stack:
        entry, level = stack.pop()
        if not entry or bulk.address_of(entry) in seen:
            continue
        seen.add(bulk.address_of(entry))
        child = pdfium.FPDFBookmark_GetFirstChild(document, entry)
        stack += [(pdfium.FPDFBookmark_GetNextSibling(document, entry), level), (child, level + 1)]

        is_remote = pdfium.FPDFAction_GetType(pdfium.FPDFBookmark_GetAction(entry)) == pdfium.PDFACTION_REMOTEGOTO
        target = pdfium.FPDFBookmark_GetDest(document, entry)
        page = -1 if is_remote else pdfium.FPDFDest_GetDestPageIndex(document, target)
        title = bulk.text_of(pdfium.FPDFBookmark_GetTitle, entry)[:_MAX_TITLE_CHARS]
        if title and (child or page >= 0):
            waiting.append((title, level))
        if page >= 0:
            outline[page] += [Bookmark(*each, *_point(target, document)) for each in waiting]
            waiting = []
    return outline


def seen_in(view: View, bookmark: Bookmark) -> Bookmark:
    """With its point as the page is read. A point that is not given is at the top left."""
    x, y = np.nan_to_num(view.points(np.array(bookmark.x), np.array(bookmark.y))).tolist()
    return bookmark._replace(x=x, y=y)


def _point(target: Any, document: Any) -> tuple[float, float]:
    mode, numbers = pypdfium2.PdfDest(target, document).get_view()
    if mode == pdfium.PDFDEST_VIEW_XYZ and len(numbers) > 1:
        return numbers[0], numbers[1] or math.nan  # PDFium gives zero for a null
    if mode in (pdfium.PDFDEST_VIEW_FITH, pdfium.PDFDEST_VIEW_FITBH) and numbers:
        return math.nan, numbers[0] or math.nan
    return math.nan, math.nan
