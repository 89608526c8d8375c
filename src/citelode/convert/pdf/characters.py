"""Read a page's characters, with their boxes, out of PDFium."""

import math
import statistics
from dataclasses import dataclass

import numpy as np

from citelode.convert.pdf import bidi, bulk
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.geometry import View

_ANGLE_SAMPLES = 15
_HYPHEN_IN_TEXT, _HYPHEN_AS_CHARACTER = 0xFFFE, 0x02  # PDFium's marks for a hyphen that ends a line
_SOFT_HYPHEN = 0xAD
_IS_SPACE = np.zeros(0x10000, bool)
_IS_SPACE[[0, *b" \t\r\n", 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF]] = True
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_SIGNS = tuple(map(ord, "+-−"))
# In heights of a character's box.
_MAX_RAISED_WIDTH = 0.4  # an ordinary digit is wider
_MIN_RISE = 0.2
_MIN_SIGN_RISE = 0.33  # an ordinary minus is off the baseline too


@dataclass(frozen=True, slots=True)
class Characters:
    text: str
    """One code point for each of PDFium's characters, so a surrogate pair may be two."""
    ink: Array
    """The indexes of the characters that are not white space."""
    boxes: Array
    """The box of each of `ink`, as high as its font and as wide as its advance."""


def usual_quarter_turns(text_page: int) -> int:
    """The direction of most of the text, by a sample of it."""
    count = bulk.function("FPDFText_CountChars")(text_page)
    sample = range(0, count, count // _ANGLE_SAMPLES + 1)
    drawn = [index for index in sample if not bulk.function("FPDFText_IsGenerated")(text_page, index)]
    clockwise_angles = bulk.results("FPDFText_GetCharAngle", text_page, drawn)
    turns = [round(-angle / (math.pi / 2)) % 4 for angle in clockwise_angles if math.isfinite(angle)]
    return int(statistics.mode(turns or [0]))


def read_characters(text_page: int, view: View) -> Characters:
    codes = _codes(text_page)
    ink = np.flatnonzero(~_IS_SPACE[np.minimum(codes, 0xFFFF)])
    corners = bulk.outputs("FPDFText_GetLooseCharBox", ink.tolist(), np.float32, 4, text_page, is_struct=True)
    boxes = view.boxes(corners)
    for index in _raised_glyphs(text_page, codes, ink, boxes, view):
        codes[index] = _SUPERSCRIPTS[int(codes[index])]
    text = _decoded(codes)
    if bidi.has_right_to_left(text):
        order = bidi.visual_order(text, ink, boxes[:, ::2].mean(axis=1))
        codes[ink] = codes[ink[order]]
        return Characters(_decoded(codes), ink, boxes[order])
    return Characters(text, ink, boxes)


def _raised_glyphs(text_page: int, codes: Array, ink: Array, boxes: Array, view: View) -> list[int]:
    """The indexes of digits, and signs before them, that are set in a font's own superscript glyphs.

    Typst and InDesign use those. They have the size and baseline of the text and map to plain digits, so only their
    outlines tell 10⁶ from 106.
    """
    left, top, right, bottom = boxes.T
    heights = bottom - top
    inked = codes[ink]
    is_narrow = right - left < _MAX_RAISED_WIDTH * heights
    digits = np.flatnonzero(is_narrow & (inked >= ord("0")) & (inked <= ord("9")))
    if not len(digits):
        return []
    digits = digits[_rises(text_page, ink[digits], view) > _MIN_RISE * heights[digits]]
    before = digits[digits > 0] - 1
    signs = before[np.isin(inked[before], _SIGNS)]
    signs = signs[_rises(text_page, ink[signs], view) > _MIN_SIGN_RISE * heights[signs]]
    indexes: list[int] = ink[np.concatenate([digits, signs])].tolist()
    return indexes


def _rises(text_page: int, indexes: Array, view: View) -> Array:
    """How far above its baseline the outline of each character begins."""
    left, right, bottom, top = bulk.outputs("FPDFText_GetCharBox", indexes.tolist(), np.float64, 4, text_page).T
    x, y = bulk.outputs("FPDFText_GetCharOrigin", indexes.tolist(), np.float64, 2, text_page).T
    rises: Array = view.points(x, y)[1] - np.maximum(view.points(left, top)[1], view.points(right, bottom)[1])
    return rises


def _codes(text_page: int) -> Array:
    count = max(bulk.function("FPDFText_CountChars")(text_page), 0)
    units = np.zeros(2 * count + 1, np.uint16)
    written = bulk.function("FPDFText_GetText")(text_page, 0, count, units.ctypes.data) - 1
    codes = units[:count].astype("<u4")
    if written != count:  # the text leaves some characters out, so its offsets are not their indexes
        codes = np.array(bulk.results("FPDFText_GetUnicode", text_page, range(count)), "<u4")
        for index in np.flatnonzero(codes == _HYPHEN_AS_CHARACTER).tolist():
            if bulk.function("FPDFText_IsHyphen")(text_page, index):
                codes[index] = _HYPHEN_IN_TEXT
    codes[(codes == _HYPHEN_IN_TEXT) | (codes == _SOFT_HYPHEN)] = ord("-")
    # A glyph that its font maps to no character must leave a mark, since it may be a sign or a digit.
    is_control = (codes < ord(" ")) & ~_IS_SPACE[np.minimum(codes, 0xFFFF)]
    codes[is_control | (codes > 0x10FFFF)] = ord("\N{REPLACEMENT CHARACTER}")
    return codes


def _decoded(codes: Array) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")
