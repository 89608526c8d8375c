"""Read a page's characters, with their boxes, out of PDFium."""

import math
import statistics
import unicodedata
from dataclasses import dataclass, field

import numpy as np

from citelode.convert.pdf import bidi, bulk
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.geometry import Bounds, View
from citelode.convert.pdf.vertical import vertical_lines

_ANGLE_SAMPLES = 15  # enough to outvote a stamp in the margin
_HYPHEN_IN_TEXT, _HYPHEN_AS_CHARACTER = 0xFFFE, 0x02  # PDFium's marks for a hyphen that ends a line
_SOFT_HYPHEN = 0xAD
# Tables by code point. One past their end is clipped to the last entry, which is false.
_IS_SPACE = np.zeros(0x10000, bool)
_IS_SPACE[[0, *b" \t\r\n", 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF]] = True
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_SPACING_ACCENTS = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛"
_COMBINING_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = str.maketrans(_SPACING_ACCENTS, _COMBINING_ACCENTS)
_IS_ACCENT = np.zeros(0x10000, bool)
_IS_ACCENT[list(_ACCENTS)] = True
_ACCENT_REACH = 100  # characters, which is a line
_SIGNS = list(map(ord, "+-−"))
# In heights of a character's box.
_MAX_RAISED_WIDTH = 0.4  # an ordinary digit is wider
_TOUCHING = 0.12  # a space is wider
_MIN_RISE = 0.2  # an ordinary digit rests on the baseline
_MIN_SIGN_RISE = 0.33  # an ordinary minus is off the baseline too


@dataclass(slots=True)
class Characters:
    """The characters of a page. Each array has an entry for each one that is not white space."""

    text: str
    """All of them, with a code point for each, so a surrogate pair may be two."""
    ink: Array
    """Where it is in `text`."""
    indexes: Array
    """PDFium's index of it."""
    corners: Array
    """Its box in the file's coordinates, as high as its font and as wide as its advance."""
    vertical_ends: list[int] = field(default_factory=list)
    """Vertical lines come last, with one entry in the arrays for each. This is where in `text` each ends."""
    runs_down: bool = False
    """Most of the page's text is vertical."""

    def add_vertical(self, text: str, index: int, corners: Array) -> None:
        """Append a line, whose first character has PDFium's `index`."""
        points = corners.reshape(-1, 2)
        self.ink = np.append(self.ink, len(self.text) + 1)
        self.indexes = np.append(self.indexes, index)
        self.corners = np.vstack([self.corners, [*points.min(axis=0), *points.max(axis=0)]])
        self.text += " " + text
        self.vertical_ends.append(len(self.text))


def read_characters(text_page: int, bounds: Bounds) -> tuple[Characters, View]:
    """The characters, and the page as it is turned to read most of them."""
    codes = _codes(text_page)
    view = View(bounds, _usual_quarter_turns(text_page, len(codes)))
    ink = np.flatnonzero(~_IS_SPACE.take(codes, mode="clip"))
    corners = bulk.outputs("FPDFText_GetLooseCharBox", ink.tolist(), np.float32, 4, text_page, is_struct=True)
    boxes = view.boxes(corners)
    _raise_glyphs(text_page, codes, ink, boxes, view)
    if bidi.has_right_to_left(text := _decoded(codes)):
        order = bidi.visual_order(text, ink, boxes[:, ::2].mean(axis=1))
        codes[ink], corners, boxes = codes[ink[order]], corners[order], boxes[order]
    is_kept = np.ones(len(codes), bool)
    _join_accents(codes, ink, boxes, is_kept)

    lines = vertical_lines(codes[ink], boxes)
    if not lines and is_kept.all():  # as on most pages
        return Characters(_decoded(codes), ink, ink, corners), view
    for line in lines:
        is_kept[ink[line]] = False
    level = is_kept[ink]
    characters = Characters(_decoded(codes[is_kept]), np.cumsum(is_kept)[ink[level]] - 1, ink[level], corners[level])
    for line in lines:
        characters.add_vertical(_vertical_text(codes, ink[line]), ink[line[0]], corners[line])
    if 2 * level.sum() < len(ink) and lines:
        view = View(bounds, (view.quarter_turns + 3) % 4)
        characters.runs_down = True
    return characters, view


def _vertical_text(codes: Array, indexes: Array) -> str:
    """PDFium takes each step down for a line break. Only a Latin word has a real space after it."""
    has_space = (codes[indexes] <= ord("~")) & (np.append(codes, 0)[indexes + 1] == ord(" "))
    return _decoded(np.insert(codes[indexes], np.flatnonzero(has_space) + 1, ord(" ")))


def _usual_quarter_turns(text_page: int, count: int) -> int:
    """The direction of most of the text, by a sample of it."""
    sample = range(0, count, count // _ANGLE_SAMPLES + 1)
    drawn = [index for index in sample if not bulk.function("FPDFText_IsGenerated")(text_page, index)]
    clockwise_angles = bulk.results("FPDFText_GetCharAngle", drawn, text_page)
    turns: list[int] = [round(-angle / (math.pi / 2)) % 4 for angle in clockwise_angles if math.isfinite(angle)]
    return statistics.mode(turns or [0])


def _join_accents(codes: Array, ink: Array, boxes: Array, is_kept: Array) -> None:
    """TeX draws an accent as a glyph of its own. Give it to the letter that it stands over or under."""
    left, top, right, bottom = boxes.T
    for accent in np.flatnonzero(_IS_ACCENT.take(codes[ink], mode="clip")).tolist():
        # PDFium sorts a line by where its pieces begin, so the accent may follow the rest of its letter's piece.
        near = np.arange(max(accent - _ACCENT_REACH, 0), min(accent + 2, len(ink)))
        x, y = (left[accent] + right[accent]) / 2, (top[accent] + bottom[accent]) / 2
        for letter in near[(left[near] < x) & (x < right[near]) & (top[near] < y) & (y < bottom[near])].tolist():
            plain = chr(codes[ink[letter]]).replace("ı", "i")
            accented = unicodedata.normalize("NFC", plain + chr(_ACCENTS[codes[ink[accent]]]))
            if plain.isalpha() and len(accented) == 1:
                codes[ink[letter]] = ord(accented)
                before, after = max(accent - 1, 0), min(accent + 1, len(ink) - 1)
                is_kept[ink[accent]] = False
                if abs(left[after] - right[before]) < _TOUCHING * (bottom[letter] - top[letter]):
                    is_kept[ink[before] + 1 : ink[after]] = False  # nor is the white space that PDFium put around it
                break


def _raise_glyphs(text_page: int, codes: Array, ink: Array, boxes: Array, view: View) -> None:
    """Make superscripts of the digits, and signs before them, that are set in a font's own superscript glyphs.

    Typst and InDesign use those. They have the size and baseline of the text and map to plain digits, so only their
    outlines tell 10⁶ from 106.
    """
    left, top, right, bottom = boxes.T
    heights = bottom - top
    inked = codes[ink]
    is_narrow = right - left < _MAX_RAISED_WIDTH * heights
    digits = np.flatnonzero(is_narrow & (inked >= ord("0")) & (inked <= ord("9")))
    if not len(digits):
        return
    digits = digits[_rises(text_page, ink[digits], view) > _MIN_RISE * heights[digits]]
    before = digits[digits > 0] - 1
    signs = before[np.isin(inked[before], _SIGNS)]
    signs = signs[_rises(text_page, ink[signs], view) > _MIN_SIGN_RISE * heights[signs]]
    for index in ink[[*digits, *signs]]:
        codes[index] = _SUPERSCRIPTS[codes[index]]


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
        codes = np.array(bulk.results("FPDFText_GetUnicode", range(count), text_page), "<u4")
        for index in np.flatnonzero(codes == _HYPHEN_AS_CHARACTER).tolist():
            if bulk.function("FPDFText_IsHyphen")(text_page, index):
                codes[index] = _HYPHEN_IN_TEXT
    codes[(codes == _HYPHEN_IN_TEXT) | (codes == _SOFT_HYPHEN)] = ord("-")
    # A glyph that its font maps to no character must leave a mark, since it may be a sign or a digit.
    is_control = (codes < ord(" ")) & ~_IS_SPACE.take(codes, mode="clip")
    codes[is_control | (codes > 0x10FFFF)] = ord("\N{REPLACEMENT CHARACTER}")
    return codes


def _decoded(codes: Array) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")
