"""Put a slide's shapes in the order in which they are read. A file has them in the order in which they were made."""

import itertools
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from citelode.convert.office.package import Element

_OVERLAP = 0.1  # of a box, at each of its sides, may lie over its neighbours, as boxes that are placed by eye do
_LABEL_SHARE = 0.6  # a label is at most this long, against the text that it stands above or beside
_MAX_SHAPES = 500  # more are a drawing, and sorting them takes quadratic time


class Shape(NamedTuple):
    """A shape's box, and the length of its text."""

    element: Element
    left: float
    top: float
    width: float
    height: float
    chars: int


def in_reading_order(shapes: list[Shape]) -> list[Element]:
    """Recursive XY-cut: split the shapes into rows or columns, and order each in the same way."""
    rows = _bands(shapes, attrgetter("top", "height"))
    columns = _columns(shapes)
    if len(shapes) > _MAX_SHAPES or len(rows) == len(columns) == 1:
        return [shape.element for shape in sorted(shapes, key=attrgetter("top", "left"))]
    if len(columns) == 1:
        groups = _with_grids_joined(rows)
    elif len(rows) == 1 or _reads_down(rows, columns):
        groups = columns
    else:
        groups = rows
    return [element for group in groups for element in in_reading_order(group)]


def _columns(shapes: list[Shape]) -> list[list[Shape]]:
    return _bands(shapes, attrgetter("left", "width"))


def _bands(shapes: list[Shape], extent: Callable[[Shape], tuple[float, float]]) -> list[list[Shape]]:
    """The shapes in groups that do not overlap along one axis. `extent` gives a shape's start and length on it."""
    bands: list[list[Shape]] = []
    reached = 0.0
    for shape in sorted(shapes, key=extent):
        start, length = extent(shape)
        if not bands or start + _OVERLAP * length >= reached:
            bands.append([])
            reached = start
        bands[-1].append(shape)
        reached = max(reached, start + (1 - _OVERLAP) * length)
    return bands or [[]]


def _with_grids_joined(rows: list[list[Shape]]) -> list[list[Shape]]:
    """Between shapes that span the slide, neighbouring rows with the same gutter must be ordered together."""
    groups = [rows[0]]
    for above, row in itertools.pairwise(rows):
        if all(len(_columns(shapes)) > 1 for shapes in (above, row, groups[-1] + row)):
            groups[-1] = groups[-1] + row
        else:
            groups.append(row)
    return groups


def _reads_down(rows: list[list[Shape]], columns: list[list[Shape]]) -> bool:
    """A grid is read from its labels. With none, it is read down if its columns are further apart than its rows."""
    top_share, left_share = _share_of_first(rows), _share_of_first(columns)
    if min(top_share, left_share) <= _LABEL_SHARE:
        return top_share < left_share
    gutter = min(shape.left for shape in columns[1]) - max(shape.left + shape.width for shape in columns[0])
    return gutter > min(shape.top for shape in rows[1]) - max(shape.top + shape.height for shape in rows[0])


def _share_of_first(bands: list[list[Shape]]) -> float:
    """The length of the first band's longest text, against that of the second's."""
    first, second = (max(shape.chars for shape in band) for band in bands[:2])
    return first / max(second, 1)
