"""Decide which words a reader of the page would see. The others may be redacted, or be meant only for a model."""

import contextlib
import ctypes
import itertools
from typing import Any

import numpy as np

from citelode.convert.pdf import bulk
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.drawings import Drawings
from citelode.convert.pdf.geometry import View, lie_in
from citelode.convert.pdf.styles import Styles

MAX_PAIRS = 4_000_000
"""How many words and drawings are compared on one page."""

_LAYER_MARK = "OC\0".encode("utf-16-le")
_SCAN_SHARE = 0.5  # of the page, that images must cover for unpainted text to be taken for the text layer of a scan
_PICTURE_SIDE = 1200  # pixels, which give a small letter's stroke one of its own
_MIN_CONTRAST = 20  # of 255 greys


def visible(page: Any, view: View, boxes: Array, styles: Styles, drawings: Drawings, picture_share: float) -> Array:
    """`boxes` has the left, top, right and bottom of each word's letters."""
    width, height = view.size
    left, top, right, bottom = boxes.T
    is_seen: Array = (right > 0) & (left < width) & (bottom > 0) & (top < height)
    if picture_share < _SCAN_SHARE:
        is_seen &= ~styles.unpainted
    if white_count := styles.white.sum():
        backdrops = view.boxes(*drawings.backdrops)
        if white_count * len(backdrops) < MAX_PAIRS:
            is_seen[styles.white] &= lie_in(boxes[styles.white], backdrops).any(axis=0)

    # A shape's box does not say whether it is opaque, nor does PDFium say whether a layer is on. A picture does.
    is_doubtful = _on_layers(styles.objects)[styles.object_of_word]
    shape_turns = np.array(drawings.shape_turns)
    if 0 < len(shape_turns) < MAX_PAIRS / len(boxes):
        turns = np.array([drawings.turns.get(each, 0) for each in styles.objects])[styles.object_of_word]
        later = shape_turns > turns.min()
        overlaps = lie_in(boxes, view.boxes(*drawings.shapes)[later])
        is_doubtful |= (overlaps & (shape_turns[later, None] > turns)).any(axis=0)
    is_doubtful &= is_seen & ~styles.unpainted
    if is_doubtful.any():
        is_seen[is_doubtful] = _have_ink(page, view, boxes[is_doubtful])
    return is_seen


def _on_layers(objects: list[int]) -> Array:
    """Whether each text object is marked as optional content. Many share a mark."""
    counts = bulk.results("FPDFPageObj_CountMarks", objects)
    is_on_layer = np.zeros(len(objects), bool)
    for depth in range(max(counts)):
        marks = bulk.results("FPDFPageObj_GetMark", objects, 0, itertools.repeat(depth))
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
