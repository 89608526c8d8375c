"""From PDF's coordinates, which run upwards, to a reader's."""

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

    def boxes(self, corners: Array) -> Array:
        """Each row of `corners` is the x and y of two opposite corners. Each box is its left, top, right and bottom."""
        x0, y0 = self.points(corners[:, 0], corners[:, 1])
        x1, y1 = self.points(corners[:, 2], corners[:, 3])
        return np.array([np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)]).T
