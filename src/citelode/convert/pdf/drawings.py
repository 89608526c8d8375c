"""Read what is drawn on a page besides its text: rules, shaded areas and images."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pypdfium2.raw as pdfium

from citelode.convert.pdf import bulk
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.fonts import keep_text_without_glyphs
from citelode.convert.pdf.geometry import View, in_any_pair
from citelode.convert.pdf.model import Rule, Sheet

_MAX_RULE_WIDTH = 4.0  # points; a wider stroke is shading
_MIN_RULE_LENGTH = 5.0  # the stroke through one digit is longer
_SAME_POSITION = 1.6  # rules this close are one, such as the borders of two cells
_MAX_RULE_GAP = 3.0  # between the pieces of one rule
_MAX_BAR_GAP = 1.0  # between the borders of two cells
_RECTANGLE_SEGMENTS = 5
_PAPER = 245  # a colour with red, green and blue all above this is white to the eye
# A map or a plot has far more than any table.
_MAX_SEGMENTS = 4000
_MAX_RULES = 600
_MAX_FORM_DEPTH = 8  # a damaged form may hold itself
_NO_CORNERS = np.zeros((0, 4), np.float32)


def is_white(colours: Array) -> Array:
    """Each row is red, green, blue and alpha."""
    white: Array = colours[:, :3].min(axis=1) > _PAPER
    return white


class Drawings:
    """The objects of a page that are not text. Each list holds arrays of corners, in the file's coordinates."""

    def __init__(self, page: int) -> None:
        self._strokes = [_NO_CORNERS]
        self._images = [_NO_CORNERS]
        self.backdrops = [_NO_CORNERS]
        """All that is not white, on which white text can be seen."""
        self.shapes = [_NO_CORNERS]
        """All filled shapes, which may hide text."""
        self.turns: dict[int, float] = {}
        """When each object is painted, by its address. A later one covers an earlier."""
        self.shape_turns: list[float] = []
        self._path_count = 0
        self._segments_left = _MAX_SEGMENTS
        count = bulk.function("FPDFPage_CountObjects")(page)
        self._add(bulk.results("FPDFPage_GetObject", range(count), page), [])

    def sheet(self, view: View) -> Sheet:
        """The page with its rules, and no text yet."""
        left, top, right, bottom = view.boxes(*self._images).T
        picture_area = float((right - left) @ (bottom - top))
        left, top, right, bottom = view.boxes(*self._strokes).T
        widths, heights = right - left, bottom - top
        level = np.array([(top + bottom) / 2, left, right])[:, (heights <= _MAX_RULE_WIDTH) & (widths > heights)]
        upright = np.array([(left + right) / 2, top, bottom])[:, (widths <= _MAX_RULE_WIDTH) & (heights > widths)]
        return Sheet(
            view.size[1],
            horizontals=_joined(*level),
            verticals=_joined(*upright),
            bars=_bars(level),
            picture_share=picture_area / max(math.prod(view.size), 1),
            path_count=self._path_count,
        )

    def _add(self, objects: list[int], matrices: list[Array], start: float = 0, length: float = 1) -> None:
        """`matrices` are those of the form objects that these stand in, from the inside out.

        The objects share out the turns from `start` on, so that those of a form fall within its own.
        """
        fonts = bulk.results("FPDFTextObj_GetFont", objects)
        keep_text_without_glyphs(objects, fonts)
        drawn = [each for each, font in zip(objects, fonts, strict=True) if not font]
        by_type = defaultdict(list)
        for each, object_type in zip(drawn, bulk.results("FPDFPageObj_GetType", drawn), strict=True):
            by_type[object_type].append(each)
        step = length / (len(objects) + 1)
        if drawn or matrices:  # text alone covers nothing, and some files have an object for each letter
            self.turns.update(zip(objects, itertools.count(start + step, step), strict=False))
        if paths := by_type[pdfium.FPDF_PAGEOBJ_PATH]:
            self._add_paths(paths, matrices)
        if images := by_type[pdfium.FPDF_PAGEOBJ_IMAGE]:
            self._images.append(_bounds(images, matrices))
        if coloured := images + by_type[pdfium.FPDF_PAGEOBJ_SHADING]:
            self.backdrops.append(_bounds(coloured, matrices))
        if len(matrices) < _MAX_FORM_DEPTH:
            for form in by_type[pdfium.FPDF_PAGEOBJ_FORM]:
                count = bulk.function("FPDFFormObj_CountObjects")(form)
                inside = bulk.results("FPDFFormObj_GetObject", range(count), form)
                self._add(inside, [_matrix(form), *matrices], self.turns[form], step)

    def _add_paths(self, paths: list[int], matrices: list[Array]) -> None:
        self._path_count += len(paths)
        corners = _bounds(paths, matrices)
        is_thin = abs(corners[:, :2] - corners[:, 2:]).min(axis=1) <= _MAX_RULE_WIDTH
        self._strokes.append(corners[is_thin])
        shapes = list(itertools.compress(paths, (~is_thin).tolist()))
        if not shapes:
            return
        corners = corners[~is_thin]
        is_filled, is_stroked = bulk.outputs("FPDFPath_GetDrawMode", shapes, np.int32, 2).T != 0
        colours = bulk.outputs("FPDFPageObj_GetFillColor", shapes, np.uint32, 4)
        self.backdrops.append(corners[is_filled & ~is_white(colours)])
        self.shapes.append(corners[is_filled])
        self.shape_turns += [self.turns[shape] for shape in itertools.compress(shapes, is_filled)]
        counts = bulk.results("FPDFPath_CountSegments", shapes)
        for shape, count, has_outline in zip(shapes, counts, is_stroked, strict=True):
            # One path may draw a whole grid, as strokes or as many thin rectangles. One filled rectangle is shading.
            if (has_outline or count > _RECTANGLE_SEGMENTS) and 1 < count <= self._segments_left:
                self._segments_left -= count
                self._strokes.append(_straight_segments(shape, count, matrices))


def _bounds(objects: list[int], matrices: list[Array]) -> Array:
    return _placed(bulk.outputs("FPDFPageObj_GetBounds", objects, np.float32, 4), matrices)


def _matrix(page_object: int) -> Array:
    return bulk.outputs("FPDFPageObj_GetMatrix", [page_object], np.float32, 6, is_struct=True).ravel()


def _placed(corners: Array, matrices: list[Array]) -> Array:
    """Pairs of points, after each PDF matrix (a, b, c, d, e, f) in turn."""
    for matrix in matrices:
        corners = (corners.reshape(-1, 2) @ matrix[:4].reshape(2, 2) + matrix[4:]).reshape(-1, 4)
    return corners


def _straight_segments(path: int, count: int, matrices: list[Array]) -> Array:
    segments = bulk.results("FPDFPath_GetPathSegment", range(count), path)
    points = bulk.outputs("FPDFPathSegment_GetPoint", segments, np.float32, 2)
    is_line = np.array(bulk.results("FPDFPathSegment_GetType", segments[1:])) == pdfium.FPDF_SEGMENT_LINETO
    return _placed(np.hstack([points[:-1], points[1:]])[is_line], [_matrix(path), *matrices])


def _bars(level: Array) -> list[Rule]:
    """`level` has a row for each field of a rule. A stroke that another continues is the border of a cell."""
    if not 0 < level.shape[1] <= _MAX_RULES:
        return []
    level = level[:, np.lexsort((level[1], level[0].round()))]
    positions, starts, ends = level
    goes_on = (abs(np.diff(positions)) < _MAX_BAR_GAP) & (abs(starts[1:] - ends[:-1]) < _MAX_BAR_GAP)
    return list(map(Rule, *level[:, ~in_any_pair(goes_on)].tolist()))


def _joined(positions: Array, starts: Array, ends: Array) -> list[Rule]:
    """Join the pieces that continue each other. The rules come in order of position."""
    if not len(positions):
        return []
    order = positions.argsort()
    positions = positions[order]
    tracks = np.cumsum(np.diff(positions, prepend=0) > _SAME_POSITION)
    pieces = sorted(np.array([tracks, starts[order], ends[order], positions]).T.tolist())
    rules: list[Rule] = []
    last_track = None
    for track, start, end, position in pieces:
        if track != last_track or start > rules[-1].end + _MAX_RULE_GAP:
            rules.append(Rule(position, start, end))
        elif end > rules[-1].end:
            rules[-1] = rules[-1]._replace(end=end)
        last_track = track
    rules = [rule for rule in rules if rule.length >= _MIN_RULE_LENGTH]
    return sorted(rules) if len(rules) <= _MAX_RULES else []
