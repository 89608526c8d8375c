"""What a PDF's fonts tell of their text. A font is given by its address, and is None for an object that is not text."""

import ctypes
import itertools
import re

import numpy as np
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bulk

_MONOSPACED = re.compile(
    rb"mono(?!type)|monl|courier|consol|menlo|monaco|cm\w{0,2}tt|sf\w?tt|txtt|typewriter|code(?!c)|lettergothic",
    re.IGNORECASE,
)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|-bd|cm\w{0,2}bx|sf[bs]x|cmb\d", re.IGNORECASE)
# Of a font descriptor (ISO 32000-1, table 123).
_FIXED_PITCH_FLAG = 1
_FORCE_BOLD_FLAG = 1 << 18
# In ems, of the monospaced fonts in use. A font that lacks all three letters gives them one width too.
_MIN_CELL_WIDTH = 0.45
_MAX_CELL_WIDTH = 0.65


def traits_of(font: int | None) -> tuple[bool, bool]:
    """Whether a font is bold, and whether it is monospaced."""
    buffer = ctypes.create_string_buffer(128)
    bulk.function("FPDFFont_GetBaseFontName")(font, buffer, len(buffer))
    name = buffer.value.rpartition(b"+")[2]  # less the tag of a subset
    flags = max(bulk.function("FPDFFont_GetFlags")(font), 0)
    is_monospaced = bool(_MONOSPACED.search(name)) and b"unicode" not in name.lower()
    if flags & _FIXED_PITCH_FLAG and not is_monospaced:  # some producers set the flag on every font
        is_monospaced = _MIN_CELL_WIDTH < _width(font, "i") == _width(font, "m") == _width(font, "e") < _MAX_CELL_WIDTH
    return bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG), is_monospaced


def keep_text_without_glyphs(objects: list[int], fonts: list[int | None]) -> None:
    """Keep PDFium from dropping Chinese, Japanese or Korean text that this machine has no font for.

    Such a font is often named and not embedded. Without its glyphs, a lone character or a vertical line has no width,
    and PDFium leaves it out of the page's text. Stroked text is wider by its stroke, so it is measured again as that.
    """
    borrowed = {font for font in set(fonts) if not bulk.function("FPDFFont_GetIsEmbedded")(font)}
    # An ideograph takes an em, which is negative in a vertical font.
    if ideographic := {font for font in borrowed if abs(_width(font, "日")) == 1}:
        texts = [text for text, font in zip(objects, fonts, strict=True) if font in ideographic]
        left, _, right, _ = bulk.outputs("FPDFPageObj_GetBounds", texts, np.float32, 4).T
        for text in itertools.compress(texts, left == right):
            mode = bulk.function("FPDFTextObj_GetTextRenderMode")(text)
            bulk.function("FPDFPageObj_SetStrokeWidth")(text, 1)
            bulk.function("FPDFTextObj_SetTextRenderMode")(text, pdfium.FPDF_TEXTRENDERMODE_STROKE)
            bulk.function("FPDFPageObj_Transform")(text, 1, 0, 0, 1, 0, 0)
            bulk.function("FPDFTextObj_SetTextRenderMode")(text, mode)


def _width(font: int | None, letter: str) -> float:
    """In ems."""
    width = ctypes.c_float()
    bulk.function("FPDFFont_GetGlyphWidth")(font, ord(letter), 1, ctypes.addressof(width))
    return width.value
