"""Boxes on a page, many at a time: from PDF's coordinates, which run upwards, to a reader's."""

from dataclasses import dataclass

import numpy as np

from citelode.convert.pdf.bulk import Array

Bounds = tuple[float, float, float, float]
"""A page's left, bottom, right and top, as the file has them."""


@dataclass(frozen=True, slots=True)
class View:
    """A page, turned so that most of its text is upright."""

    bounds: Bounds
    quarter_turns: int
    """How far the text is turned anticlockwise in the file."""

    @property
    def size(self) -> tuple[float, float]:
        left, bottom, right, top = self.bounds
        width, height = right - left, top - bottom
        return (height, width) if self.quarter_turns % 2 else (width, height)

    def points(self, x: Array, y: Array) -> tuple[Array, Array]:
        left, bottom, right, top = self.bounds
        if self.quarter_turns == 0:
            return x - left, top - y
        if self.quarter_turns == 1:
            return y - bottom, x - left
        if self.quarter_turns == 2:
            return right - x, y - bottom
        return top - y, right - x

    def boxes(self, *corners: Array) -> Array:
        """Each row of `corners` is the x and y of two opposite corners. Each box is its left, top, right and bottom."""
        x0, y0, x1, y1 = np.concatenate(corners).T
        (x0, y0), (x1, y1) = self.points(x0, y0), self.points(x1, y1)
        return np.array([np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)]).T


def lie_in(boxes: Array, areas: Array) -> Array:
    """For each area and each box, whether the middle of the box is in the area."""
    x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
    left, top, right, bottom = areas.T[:, :, None]
    is_inside: Array = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
    return is_inside


def in_any_pair(pairs: Array) -> Array:
    """`pairs` says something of each two neighbours in a row. Whether it holds for each, with either neighbour."""
    in_pair: Array = np.append(pairs, False) | np.append(False, pairs)
    return in_pair
