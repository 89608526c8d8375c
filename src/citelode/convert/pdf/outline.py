"""Read a file's bookmarks out of PDFium."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bulk
from citelode.convert.pdf.geometry import View
from citelode.convert.pdf.model import Bookmark

_MAX_TITLE_CHARS = 300  # some programs put a whole paragraph there
_MAX_DEPTH = 50  # the outline is walked by recursion


def read_outline(file: Any) -> dict[int, list[Bookmark]]:
    """The bookmarks of each page, by its index. Their points are in the file's coordinates, and NaN if not given."""
    outline: dict[int, list[Bookmark]] = defaultdict(list)
    waiting: list[tuple[str, int]] = []  # entries that only group others begin where the next one does
    for entry in file.get_toc(_MAX_DEPTH):
        is_remote = pdfium.FPDFAction_GetType(pdfium.FPDFBookmark_GetAction(entry)) == pdfium.PDFACTION_REMOTEGOTO
        target = entry.get_dest()
        page = target.get_index() if target and not is_remote else None
        title = bulk.text_of(pdfium.FPDFBookmark_GetTitle, entry)[:_MAX_TITLE_CHARS]
        if title and (page is not None or pdfium.FPDFBookmark_GetFirstChild(file, entry)):
            waiting.append((title, entry.level + 1))
        if page is not None:
            outline[page] += [Bookmark(*each, *_point(target)) for each in waiting]
            waiting = []
    return outline


def seen_in(view: View, bookmark: Bookmark) -> Bookmark:
    """With its point as the page is read. A point that is not given is at the top left."""
    x, y = np.nan_to_num(view.points(np.array(bookmark.x), np.array(bookmark.y))).tolist()
    return bookmark._replace(x=x, y=y)


def _point(target: Any) -> tuple[float, float]:
    mode, numbers = target.get_view()
    if mode == pdfium.PDFDEST_VIEW_XYZ and len(numbers) > 1:
        return numbers[0], numbers[1] or math.nan  # PDFium gives zero for a null
    if mode in (pdfium.PDFDEST_VIEW_FITH, pdfium.PDFDEST_VIEW_FITBH) and numbers:
        return math.nan, numbers[0] or math.nan
    return math.nan, math.nan
