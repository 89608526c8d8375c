"""How each word of a page is set: its baseline, size, font and direction, and whether a reader can see it."""

from dataclasses import dataclass

import numpy as np
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bulk
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.drawings import is_white
from citelode.convert.pdf.fonts import traits_of
from citelode.convert.pdf.geometry import View

_UPRIGHT_COSINE = 0.98  # about 11 degrees, which allows for a skewed scan


@dataclass(frozen=True, slots=True)
class Styles:
    """How the words of a page are set. Each array has an entry for each word."""

    baseline: Array
    size: Array
    bold: Array
    monospaced: Array
    upright: Array
    unpainted: Array
    """It is drawn with no ink, as the text layer of a scan is."""
    white: Array
    objects: list[int]
    """The addresses of the page's text objects, which `object_of_word` indexes."""
    object_of_word: Array


def read_styles(text_page: int, first_characters: Array, view: View) -> Styles:
    """PDFium is asked once for each text object, since all of its words are set alike."""
    handles = bulk.results("FPDFText_GetTextObject", first_characters.tolist(), text_page)
    addresses = np.array([handle or 0 for handle in handles], np.uint64)
    unique, first_words, of_word = np.unique(addresses, return_index=True, return_inverse=True)
    objects = unique.tolist()
    characters = first_characters[first_words].tolist()

    a, b, c, d = bulk.outputs("FPDFText_GetMatrix", characters, np.float32, 6, text_page, is_struct=True).T[:4]
    font_size = np.array(bulk.results("FPDFText_GetFontSize", characters, text_page))
    x, y = bulk.outputs("FPDFText_GetCharOrigin", characters, np.float64, 2, text_page).T
    advance = np.maximum(np.hypot(a, b), 1e-9)
    along_lines = (a, b, -a, -b)[view.quarter_turns]
    modes = np.array(bulk.results("FPDFTextObj_GetTextRenderMode", objects))
    colours = bulk.outputs("FPDFText_GetFillColor", characters, np.uint32, 4, text_page)
    is_filled = modes == pdfium.FPDF_TEXTRENDERMODE_FILL
    unpainted = (modes == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) | (is_filled & (colours[:, 3] == 0))
    fonts = bulk.results("FPDFTextObj_GetFont", objects)
    traits = {font: traits_of(font) for font in set(fonts)}
    bold, monospaced = np.array([traits[font] for font in fonts]).T
    return Styles(
        baseline=view.points(x, y)[1][of_word],
        size=abs(font_size * (a * d - b * c) / advance)[of_word],
        bold=(bold | (modes == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE))[of_word],  # a bold made by outlining
        monospaced=(monospaced & ~unpainted)[of_word],  # the font of a scan's text layer is not that of the page
        upright=(abs(along_lines) > _UPRIGHT_COSINE * advance)[of_word],
        unpainted=unpainted[of_word],
        white=(is_filled & is_white(colours))[of_word],
        objects=objects,
        object_of_word=of_word,
    )
