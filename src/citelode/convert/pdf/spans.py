"""Group a page's characters into words, and its words into spans. Arrays do the work, since there are thousands."""

import re
import unicodedata

import numpy as np

from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.characters import Characters
from citelode.convert.pdf.geometry import View
from citelode.convert.pdf.model import WIDE_GAP, Rule, Sheet, TextSpan
from citelode.convert.pdf.styles import read_styles
from citelode.core.text import inert

# In ems, or heights of a character's box.
_SHIFT = 0.1  # a change of baseline or size that may begin a superscript
_WORD_GAP = 0.25
_MAX_OVERLAP = 0.9  # the letters of a ligature share one box
_MAX_STRETCHED_SPACE = 2.0
_EQUAL_GAPS = 0.04
_TURNED_GAP = 2.5
_MAX_CELL_PADDING = 1.95
_MAX_ROOT_HEIGHT = 1.3
_MIN_STRIKE_HEIGHT = 0.17  # above the baseline
_MAX_STRIKE_HEIGHT = 0.45

_MIN_LEGIBLE_POINTS = 1.2
_SCAN_SHARE = 0.5  # of the page, that images must cover for unpainted text to be taken for the text layer of a scan
_MAX_PAIRS = 4_000_000  # of words and drawings that are compared
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
# An acute accent that opens a word may stand for a quotation mark.
_TO_MEND = re.compile(f"[{''.join(_LIGATURES)}]|(?:(?<=[^\\W\\d])|(?!´))[{''.join(_ACCENTS)}][aeiouyncszAEIOU]")

_MAX_BOX_EMS = 4  # no font's own box is so high


class Words:
    """The words of a page, in the order of the file. A change of baseline also ends a word."""

    def __init__(self, text_page: int, characters: Characters, view: View) -> None:
        self._text = characters.text
        self._view = view
        ink = characters.ink
        left, top, right, bottom = characters.boxes.T
        firsts = _word_starts(characters)
        self._starts = ink[firsts]
        self._ends = ink[np.append(firsts[1:], len(ink)) - 1] + 1
        self._left = np.minimum.reduceat(left, firsts)
        self._right = np.maximum.reduceat(right, firsts)
        self._styles = read_styles(text_page, self._starts, view)
        self._baseline = self._styles.baseline
        self._middle = (top + bottom)[firsts] / 2
        # A Type 3 font scales its own glyphs, so its nominal size means nothing.
        height = np.maximum.reduceat(bottom - top, firsts)
        is_nominal = self._styles.upright & (height > _MAX_BOX_EMS * self._styles.size)
        self._size = np.where(is_nominal, height, self._styles.size)
        self._y = self._baseline - self._size / 3  # the middle of the small letters

    def spans(self, sheet: Sheet, backdrops: Array, strike_outs: list[Rule]) -> tuple[list[TextSpan], list[TextSpan]]:
        """The spans that a reader can see: the upright ones, and the turned ones."""
        styles = self._styles
        visible = self._visible(sheet, backdrops)
        after_rule = self._after_rule(sheet.verticals)
        after_space = np.append(True, self._starts[1:] > self._ends[:-1])
        struck = self._struck(sheet.horizontals + strike_outs)
        ends_span = np.where(styles.upright[1:], self._ends_upright(after_space), self._ends_turned())
        for trait in (visible, struck, styles.upright, styles.bold, styles.monospaced):
            ends_span |= trait[1:] != trait[:-1]
        if "√" in self._text:
            ends_span |= self._ends_with_bar(sheet.bars)[:-1]
        firsts = np.flatnonzero(np.append(True, ends_span | after_rule[1:]))
        lasts = np.append(firsts[1:], len(visible)) - 1

        bounds = zip(self._starts[firsts].tolist(), self._ends[lasts].tolist(), strict=True)
        texts = [_cleaned(self._text[start:end]) for start, end in bounds]
        for index in np.flatnonzero(struck[firsts]).tolist():
            texts[index] = f"~~{texts[index]}~~"
        edges = (np.minimum.reduceat(self._left, firsts), np.maximum.reduceat(self._right, firsts))
        traits = (self._baseline, self._size, styles.bold, styles.monospaced, after_space, after_rule)
        spans = map(TextSpan, texts, *(edge.tolist() for edge in edges), *(trait[firsts].tolist() for trait in traits))
        upright: list[TextSpan] = []
        turned: list[TextSpan] = []
        for span, is_visible, is_upright in zip(
            spans, visible[firsts].tolist(), styles.upright[firsts].tolist(), strict=True
        ):
            if is_visible and span.text:
                (upright if is_upright else turned).append(span)
        return upright, turned

    def _ends_upright(self, after_space: Array) -> Array:
        """For each word but the last, whether the next one begins another span."""
        size = self._size[1:]
        gaps = (self._left[1:] - self._right[:-1]) / np.maximum(size, _MIN_LEGIBLE_POINTS)
        is_wide = gaps > WIDE_GAP
        # Justification stretches all the spaces of a line alike, which the gaps between cells seldom are.
        is_equal = np.abs(np.diff(gaps)) < _EQUAL_GAPS
        is_stretched = (np.append(is_equal, False) | np.append(False, is_equal))[: len(gaps)]
        is_stretched &= is_wide & (gaps < _MAX_STRETCHED_SPACE) & ~self._styles.monospaced[1:]
        for index in np.flatnonzero(is_stretched).tolist():
            initials = (self._text[start] for start in self._starts[index : index + 3].tolist())
            is_wide[index] = not any(map(str.islower, initials))
        is_shifted = (np.abs(np.diff(self._baseline)) > _SHIFT * size) | (np.abs(np.diff(self._size)) > _SHIFT * size)
        lacks_space = (gaps > _WORD_GAP) & ~after_space[1:]
        ends: Array = is_wide | is_shifted | lacks_space | (gaps < -_MAX_OVERLAP)
        return ends

    def _ends_turned(self) -> Array:
        ends: Array = np.hypot(np.diff(self._left), np.diff(self._middle)) > self._size[1:] * (
            _TURNED_GAP + (self._ends - self._starts)[:-1]
        )
        return ends

    def _ends_with_bar(self, bars: list[Rule]) -> Array:
        """Whether each word ends where a bar just above it does, as the last word under a root sign does."""
        position, _, end = self._comparable(bars)
        size = self._size[:, None]
        height = self._baseline[:, None] - position
        is_above = (height > 0) & (height < _MAX_ROOT_HEIGHT * size)
        ends: Array = (is_above & (np.abs(self._right[:, None] - end) < _WORD_GAP * size)).any(axis=1)
        return ends

    def _visible(self, sheet: Sheet, backdrops: Array) -> Array:
        width, height = self._view.size
        x, y = (self._left + self._right) / 2, self._y
        visible: Array = (self._right > 0) & (self._left < width) & (y > 0) & (y < height)
        visible &= self._size > _MIN_LEGIBLE_POINTS
        if sheet.picture_share < _SCAN_SHARE:
            visible &= ~self._styles.unpainted
        white = np.flatnonzero(self._styles.white)
        if len(white) * len(backdrops) < _MAX_PAIRS:
            left, top, right, bottom = backdrops.T
            x, y = x[white, None], y[white, None]
            visible[white] &= ((left <= x) & (x <= right) & (top <= y) & (y <= bottom)).any(axis=1)
        return visible

    def _after_rule(self, verticals: list[Rule]) -> Array:
        position, start, end = self._comparable(verticals)
        y, left = self._y[:, None], self._left[:, None]
        is_near = (position < left + 1) & (position > left - _MAX_CELL_PADDING * self._size[:, None])
        is_between = position > np.append(-np.inf, self._right[:-1] - 1)[:, None]
        after_rule: Array = (is_near & is_between & (start < y) & (y < end)).any(axis=1)
        return after_rule

    def _comparable(self, rules: list[Rule]) -> Array:
        """The positions, starts and ends of rules, unless there are too many to compare with each word."""
        return np.array(rules if len(rules) * len(self._left) < _MAX_PAIRS else []).reshape(-1, 3).T

    def _struck(self, horizontals: list[Rule]) -> Array:
        """A rule strikes words out if it runs through their middle and ends with them, as a grid line does not."""
        struck = np.zeros(len(self._left), bool)
        position, start, end = self._comparable(horizontals)
        above = self._baseline[:, None] - position
        size = self._size[:, None]
        crosses = (above > _MIN_STRIKE_HEIGHT * size) & (above < _MAX_STRIKE_HEIGHT * size)
        crosses &= (start < self._left[:, None] + 1) & (end > self._right[:, None] - size / 2)
        for rule in np.flatnonzero(crosses.any(axis=0)).tolist():
            words = crosses[:, rule]
            slack = self._size[words].max() / 2
            if self._left[words].min() < start[rule] + slack and self._right[words].max() > end[rule] - slack:
                struck |= words
        return struck & self._styles.upright


def _word_starts(characters: Characters) -> Array:
    left, top, right, bottom = characters.boxes.T
    height = (bottom - top)[1:]
    gaps = left[1:] - right[:-1]
    ends_word = (np.diff(characters.ink) > 1) | (gaps > _WORD_GAP * height) | (gaps < -_MAX_OVERLAP * height)
    ends_word |= (np.abs(np.diff(bottom)) > _SHIFT * height) | (np.abs(np.diff(top)) > 2 * _SHIFT * height)
    return np.flatnonzero(np.append(True, ends_word))


def _cleaned(text: str) -> str:
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    if not text.isprintable():
        text = inert(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")).strip()
    return _TO_MEND.sub(_mended, text)


def _mended(match: re.Match[str]) -> str:
    """A ligature as its letters, or a letter with the accent that TeX draws before it."""
    found = match[0]
    return _LIGATURES.get(found) or unicodedata.normalize("NFC", found[1] + _ACCENTS[found[0]])
