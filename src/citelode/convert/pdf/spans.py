"""Group a page's characters into words, and its words into spans. Arrays do the work, since there are thousands."""

import re
import unicodedata
from typing import Any

import numpy as np

from citelode.convert.pdf import visibility
from citelode.convert.pdf.annotations import Annotations
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.characters import Characters
from citelode.convert.pdf.drawings import Drawings
from citelode.convert.pdf.geometry import View, in_any_pair, lie_in
from citelode.convert.pdf.hyphens import UNSPACED
from citelode.convert.pdf.model import WIDE_GAP, Rule, Sheet, TextSpan
from citelode.convert.pdf.styles import read_styles
from citelode.convert.pdf.visibility import MAX_PAIRS
from citelode.core.text import inert

# In ems, or heights of a character's box.
_SHIFT = 0.1  # a change of baseline or size that may begin a superscript
_WORD_GAP = 0.22  # Ghostscript sets some spaces, of a quarter em, as letter spacing
_MAX_OVERLAP = 0.9  # the letters of a ligature share one box
_MAX_STRETCHED_SPACE = 2.0  # a wider gap parts cells
_EQUAL_GAPS = 0.04  # what rounding leaves between the spaces of one line
_TURNED_GAP = 1.0  # the heads of two narrow columns are further apart
_MAX_CELL_PADDING = 1.95  # from a cell's rule to its text
_LAYER_SIZE_JITTER = 0.35  # a heading differs by more
_UNDERSCORE_REACH = 0.17  # a minus sign is higher
_ASCENT = 0.65  # as far up and down as it takes to reach an asterisk and an underscore
_DESCENT = 0.15
_MAX_ROOT_HEIGHT = 1.3  # of a root's bar above the baseline
_MIN_STRIKE_HEIGHT = 0.17  # above the baseline
_MAX_STRIKE_HEIGHT = 0.45  # higher is the rule above a cell

_MIN_LEGIBLE_POINTS = 1.2  # the small print of a drawing is larger
_LINE_BREAK_IN_WIDE_TEXT = re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")
_PRINTERS_FORM = re.compile("[ﬀ-ﬆ\ufe10-\ufe19\ufe30-\ufe44]")  # ligatures, and punctuation for vertical lines

_MAX_BOX_EMS = 4  # no font's own box is so high


class Words:
    """The words of a page, in the order of the file. A change of baseline also ends a word."""

    def __init__(self, text_page: int, characters: Characters, view: View) -> None:
        self._text = characters.text
        self._view = view
        ink = characters.ink
        boxes = view.boxes(characters.corners)
        left, top, right, bottom = boxes.T
        firsts = _word_starts(characters, boxes)
        self._starts = ink[firsts]
        self._ends = ink[np.append(firsts[1:], len(ink)) - 1] + 1
        self._left = np.minimum.reduceat(left, firsts)
        self._right = np.maximum.reduceat(right, firsts)
        self._top = np.minimum.reduceat(top, firsts)
        self._bottom = np.maximum.reduceat(bottom, firsts)
        self._styles = styles = read_styles(text_page, characters.indexes[firsts], view)
        # A Type 3 font scales its own glyphs, so its nominal size means nothing.
        height = np.maximum.reduceat(bottom - top, firsts)
        self._size = np.where(styles.upright & (height > _MAX_BOX_EMS * styles.size), height, styles.size)
        self._baseline, self._upright = styles.baseline, styles.upright
        if characters.vertical_ends:
            # The glyphs of a vertical line stand across it, so only its box tells where it runs.
            lines = slice(-len(characters.vertical_ends), None)
            self._ends[lines] = characters.vertical_ends
            self._size[lines], self._upright[lines] = styles.size[lines], characters.runs_down
            self._baseline[lines] = ((self._top + self._bottom) / 2 + self._size / 3)[lines]
        if styles.unpainted.any():
            self._even_out_text_layer()

    def _even_out_text_layer(self) -> None:
        """OCR fits each word to its picture, and the jitter would pass for superscripts and for headings."""
        is_layer = self._styles.unpainted
        usual = np.median(self._size[is_layer])
        self._size[is_layer & (abs(self._size / usual - 1) < _LAYER_SIZE_JITTER)] = usual
        goes_on = is_layer[1:] & (abs(np.diff(self._baseline)) < usual / 2) & (np.diff(self._left) > 0)
        line = np.cumsum(np.append(0, ~goes_on))
        self._baseline = (np.bincount(line, self._baseline) / np.bincount(line))[line]

    def fill(self, sheet: Sheet, page: Any, drawings: Drawings, annotations: Annotations) -> None:
        """Give the sheet the spans that a reader can see."""
        styles = self._styles
        # A box that covers a word may be no higher than its letters.
        ink = [self._baseline - _ASCENT * self._size, self._baseline + _DESCENT * self._size]
        top, bottom = np.where(self._upright, ink, [self._top, self._bottom])
        boxes = np.array([self._left, top, self._right, bottom]).T
        visible = visibility.visible(page, self._view, boxes, styles, drawings, sheet.picture_share)
        visible &= self._size > _MIN_LEGIBLE_POINTS
        after_rule = self._after_rule(sheet.verticals)
        after_space = np.append(True, self._starts[1:] > self._ends[:-1])
        # White space in the file says nothing of a word whose neighbour on the page was drawn at another time.
        after_space[1:] &= (abs(np.diff(self._baseline)) < self._size[1:]) & (np.diff(self._left) > 0)
        struck = self._struck(sheet.horizontals + annotations.strike_outs)
        em = self._size.max()
        if short_bars := [bar for bar in sheet.bars if bar.length < em]:
            self._fill_in_underscores(short_bars)
        links = np.zeros(len(boxes), int)  # each word's place in `addresses`
        addresses = ["", *annotations.links.values()]
        if areas := list(annotations.links)[: MAX_PAIRS // len(boxes)]:
            for number, is_inside in enumerate(lie_in(boxes, np.array(areas)), 1):
                links[is_inside] = number
        ends_span = np.where(self._upright[1:], self._ends_upright(after_space), self._ends_turned())
        for trait in (visible, struck, links, self._upright, styles.bold, styles.monospaced):
            ends_span |= trait[1:] != trait[:-1]
        if "√" in self._text:
            ends_span |= self._ends_with_bar(sheet.bars)[:-1]
        firsts = np.flatnonzero(np.append(True, ends_span | after_rule[1:]))
        lasts = np.append(firsts[1:], len(visible)) - 1

        # Each span, by its first and last word.
        bounds = zip(self._starts[firsts].tolist(), self._ends[lasts].tolist(), strict=True)
        texts = [_cleaned(self._text[start:end]) for start, end in bounds]
        for index in np.flatnonzero(struck[firsts]).tolist():
            texts[index] = f"~~{texts[index]}~~"
        for index in np.flatnonzero(links[firsts]).tolist():
            texts[index] = _linked(texts[index], addresses[links[firsts[index]]])
        edges = (np.minimum.reduceat(self._left, firsts), np.maximum.reduceat(self._right, firsts))
        traits = (self._baseline, self._size, styles.bold, styles.monospaced, after_space, after_rule)
        spans = map(TextSpan, texts, *(edge.tolist() for edge in edges), *(trait[firsts].tolist() for trait in traits))
        is_seen, is_level = visible[firsts].tolist(), self._upright[firsts].tolist()
        for index, span in enumerate(spans):
            if not (is_seen[index] and span.text):
                sheet.has_hidden_text |= any(map(str.isalnum, span.text))
            elif is_level[index]:
                sheet.spans.append(span)
            else:
                sheet.turned.append(self._as_turned(span, slice(firsts[index], lasts[index] + 1)))

    def _as_turned(self, span: TextSpan, words: slice) -> TextSpan:
        """A span that stands at an angle has no baseline across the page, so it is placed by its words' boxes."""
        span.text = _LINE_BREAK_IN_WIDE_TEXT.sub("", span.text)
        span.baseline = float(self._bottom[words].max())
        span.height = span.baseline - float(self._top[words].min())
        if span.height > 2 * span.size:  # a slanted line belongs where it begins
            span.right = min(span.right, span.left + 2 * span.size)
        return span

    def _fill_in_underscores(self, bars: list[Rule]) -> None:
        """TeX draws the underscore of `tm_hour` as a rule, in a gap that PDFium takes for a space."""
        position, start, end = self._comparable(bars)
        reach = _UNDERSCORE_REACH * self._size[1:]
        is_between = (abs(start - self._right[:-1]) < reach) & (abs(end - self._left[1:]) < reach)
        rise = self._baseline[1:] - position  # an underline is below the baseline
        has_underscore = (is_between & (rise >= 0) & (rise < reach)).any(axis=0)
        for word in np.flatnonzero(has_underscore & (self._starts[1:] == self._ends[:-1] + 1)):
            self._text = f"{self._text[: self._ends[word]]}_{self._text[self._starts[word + 1] :]}"

    def _ends_upright(self, after_space: Array) -> Array:
        """For each word but the last, whether the next one begins another span."""
        size = self._size[1:]
        gaps = (self._left[1:] - self._right[:-1]) / np.maximum(size, _MIN_LEGIBLE_POINTS)
        is_wide = gaps > WIDE_GAP
        # Justification stretches all the spaces of a line alike, which the gaps between cells seldom are.
        is_stretched = in_any_pair(abs(np.diff(gaps)) < _EQUAL_GAPS)[: len(gaps)]
        is_stretched &= is_wide & (gaps < _MAX_STRETCHED_SPACE) & ~self._styles.monospaced[1:]
        for index in np.flatnonzero(is_stretched).tolist():
            initials = (self._text[start] for start in self._starts[index : index + 3].tolist())
            is_wide[index] = not any(map(str.islower, initials))
        is_shifted = (abs(np.diff(self._baseline)) > _SHIFT * size) | (abs(np.diff(self._size)) > _SHIFT * size)
        lacks_space = (gaps > _WORD_GAP) & ~after_space[1:]
        ends: Array = is_wide | is_shifted | lacks_space | (gaps < -_MAX_OVERLAP)
        return ends

    def _ends_turned(self) -> Array:
        """Turned text may run in any direction, so only the gap between two words' boxes tells."""
        across = np.maximum(self._left[1:] - self._right[:-1], self._left[:-1] - self._right[1:])
        down = np.maximum(self._top[1:] - self._bottom[:-1], self._top[:-1] - self._bottom[1:])
        ends: Array = np.maximum(across, down) > _TURNED_GAP * self._size[1:]
        return ends

    def _ends_with_bar(self, bars: list[Rule]) -> Array:
        """Whether each word ends where a bar just above it does, as the last word under a root sign does."""
        position, _, end = self._comparable(bars)
        height = self._baseline - position
        is_above = (height > 0) & (height < _MAX_ROOT_HEIGHT * self._size)
        ends: Array = (is_above & (abs(self._right - end) < _WORD_GAP * self._size)).any(axis=0)
        return ends

    def _after_rule(self, verticals: list[Rule]) -> Array:
        """Whether a vertical rule stands between each word and the one before."""
        if not verticals:  # as on most pages
            return np.zeros_like(self._upright)
        position, start, end = self._comparable(verticals)
        y = self._baseline - self._size / 3  # the middle of the small letters
        is_near = (position < self._left + 1) & (position > self._left - _MAX_CELL_PADDING * self._size)
        is_between = position > np.append(-np.inf, self._right[:-1] - 1)
        after_rule: Array = (is_near & is_between & (start < y) & (y < end)).any(axis=0)
        return after_rule

    def _comparable(self, rules: list[Rule]) -> Array:
        """The positions, starts and ends of rules, unless there are too many to compare with each word.

        Each is a column, so that a comparison with the words gives a row for each rule.
        """
        return np.array(rules if len(rules) * len(self._left) < MAX_PAIRS else []).T.reshape(3, -1, 1)

    def _struck(self, horizontals: list[Rule]) -> Array:
        """A rule strikes words out if it runs through their middle and ends with them, as a grid line does not."""
        position, start, end = self._comparable(horizontals)
        crosses = (position < self._baseline - _MIN_STRIKE_HEIGHT * self._size) & (start < self._left + 1)
        crosses &= (position > self._baseline - _MAX_STRIKE_HEIGHT * self._size) & (end > self._right - self._size / 2)
        struck = np.zeros_like(self._upright)
        for rule in np.flatnonzero(crosses.any(axis=1)):
            words = crosses[rule]
            slack = self._size[words].max() / 2
            if self._left[words].min() < start[rule] + slack and self._right[words].max() > end[rule] - slack:
                struck |= words & self._upright
        return struck


def _word_starts(characters: Characters, boxes: Array) -> Array:
    left, top, right, bottom = boxes.T
    height = (bottom - top)[1:]
    gaps = left[1:] - right[:-1]
    ends_word = (np.diff(characters.ink) > 1) | (gaps > _WORD_GAP * height) | (gaps < -_MAX_OVERLAP * height)
    ends_word |= (abs(np.diff(bottom)) > _SHIFT * height) | (abs(np.diff(top)) > 2 * _SHIFT * height)
    return np.flatnonzero(np.append(True, ends_word))


def _linked(text: str, address: str) -> str:
    """Words as a link in Markdown. The link's area covers no punctuation after them, but a word ends with it."""
    words = text.rstrip(".,;:")
    if words.strip("<>()") in ("", address):
        return text
    escaped = words.replace("[", r"\[").replace("]", r"\]")
    return f"[{escaped}]({address}){text[len(words) :]}"


def _cleaned(text: str) -> str:
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    if not text.isprintable():
        text = inert(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")).strip()
    return _PRINTERS_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
