"""Decide which words a reader of the page would see. The others may be redacted, or be meant only for a model."""

import contextlib
import ctypes
from typing import Any

import numpy as np

from citelode.convert.pdf import bulk
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.drawings import Paint
from citelode.convert.pdf.geometry import View
from citelode.convert.pdf.styles import Styles

MAX_PAIRS = 4_000_000
"""How many words and drawings are compared on one page."""

_LAYER_MARK = "OC\0".encode("utf-16-le")
_SCAN_SHARE = 0.5  # of the page, that images must cover for unpainted text to be taken for the text layer of a scan
_PICTURE_SIDE = 1200  # pixels, which give a small letter's stroke one of its own
_MIN_CONTRAST = 20  # of 255 greys


def visible(page: Any, view: View, boxes: Array, styles: Styles, paint: Paint, picture_share: float) -> Array:
    """`boxes` has the left, top, right and bottom of each word's letters."""
    width, height = view.size
    left, top, right, bottom = boxes.T
    is_seen: Array = (right > 0) & (left < width) & (bottom > 0) & (top < height)
    if picture_share < _SCAN_SHARE:
        is_seen &= ~styles.unpainted
    white = np.flatnonzero(styles.white)
    if len(white) and len(white) * len(paint.backdrops) < MAX_PAIRS:
        is_seen[white] &= _lie_in(boxes[white], paint.backdrops).any(axis=1)

    # A shape's box does not say whether it is opaque, nor does PDFium say whether a layer is on. A picture does.
    is_doubtful = _on_layers(styles.objects)[styles.object_of_word]
    if 0 < len(paint.shapes) < MAX_PAIRS / len(boxes):
        turns = np.array([paint.turns.get(each, 0) for each in styles.objects])[styles.object_of_word]
        later = paint.shape_turns > turns.min()
        is_doubtful |= (_lie_in(boxes, paint.shapes[later]) & (paint.shape_turns[later] > turns[:, None])).any(axis=1)
    doubtful = np.flatnonzero(is_doubtful & is_seen & ~styles.unpainted)
    if len(doubtful):
        is_seen[doubtful] = _have_ink(page, view, boxes[doubtful])
    return is_seen


def _lie_in(boxes: Array, areas: Array) -> Array:
    """For each box and each area, whether the middle of the box is in the area."""
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T[:, :, None]
    left, top, right, bottom = areas.T
    is_inside: Array = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
    return is_inside


def _on_layers(objects: list[int]) -> Array:
    """Whether each text object is marked as optional content. Many share a mark."""
    counts = bulk.results("FPDFPageObj_CountMarks", objects)
    is_on_layer = np.zeros(len(objects), bool)
    for depth in range(max(counts)):
        marks = bulk.results("FPDFPageObj_GetMark", objects, depth)
        layers = set(filter(_is_layer, set(marks)))
        is_on_layer |= [mark in layers for mark in marks]
    return is_on_layer


def _is_layer(mark: int | None) -> bool:
    name = ctypes.create_string_buffer(len(_LAYER_MARK))  # PDFium writes no name that is longer
    bulk.function("FPDFPageObjMark_GetName")(mark, name, len(name), ctypes.byref(ctypes.c_ulong()))
    return name.raw == _LAYER_MARK


def _have_ink(page: Any, view: View, boxes: Array) -> list[bool]:
    scale = _PICTURE_SIDE / max(*view.size, 1)
    rotation = (90 * view.quarter_turns - page.get_rotation()) % 360
    with contextlib.closing(page.render(scale, rotation, grayscale=True, draw_annots=False)) as bitmap:
        pixels = bitmap.to_numpy()
        patches = (pixels[top:bottom, left:right] for left, top, right, bottom in (boxes * scale).clip(0).astype(int))
        return [not patch.size or np.ptp(patch) > _MIN_CONTRAST for patch in patches]
