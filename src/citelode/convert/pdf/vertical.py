"""Find the lines that run down the page, as those of Japanese and Chinese may.

Many programs place each glyph of such a line by itself, and PDFium then sorts them across the page. So the lines are
found by position.
"""

import numpy as np

from citelode.convert.pdf.bulk import Array

_FIRST_WIDE_CHARACTER = 0x3000
_PRIVATE_USE, _VERTICAL_FORMS = 0xE000, 0xFE10  # between them are bullets, ligatures and Arabic
# In ems, from the middle of one character to that of the next.
_MAX_STEP = 1.35  # the rows of a table are further apart
_MAX_GAP = 1.8  # a full stop sits in a corner of its square
_MAX_LINES = 300  # each is compared with every character


def vertical_lines(codes: Array, boxes: Array) -> list[Array]:
    """The characters of each line, from the top down, as indexes into the arguments. The lines come from the right."""
    is_wide = (codes >= _FIRST_WIDE_CHARACTER) & ((codes < _PRIVATE_USE) | (codes >= _VERTICAL_FORMS))
    if not is_wide.any():
        return []
    left, top, right, bottom = boxes.T
    em = np.minimum(right - left, bottom - top)
    # Where this machine lacks a vertical font's glyph, PDFium's box of it reaches an em too far to the left.
    x, y = right - em / 2, (top + bottom) / 2
    across, down = np.diff(x) / em[1:], np.diff(y) / em[1:]
    is_below = is_wide[1:] & (abs(across) < 1 / 2) & (down > 1 / 2) & (down < _MAX_STEP)
    is_beside = (abs(down) < 1 / 2) & (abs(across) < _MAX_STEP)
    # One step down may be a line break, after a line of one character.
    seeds = np.flatnonzero(is_below[1:] & is_below[:-1]) + 1
    if len(seeds) > is_beside.sum():  # on a vertical page, a character or two by themselves end a paragraph
        seeds = np.append(seeds, np.flatnonzero(is_wide & ~np.append(is_beside, False) & ~np.append(False, is_beside)))

    lines: list[Array] = []
    is_free = np.ones(len(codes), bool)
    for seed in seeds.tolist():
        if is_free[seed] and len(lines) < _MAX_LINES:
            column = np.flatnonzero(is_free & (abs(x - x[seed]) < em[seed] / 2))
            column = column[y[column].argsort(kind="stable")]
            stretch = np.cumsum(np.diff(y[column], prepend=0) > _MAX_GAP * em[seed])
            lines.append(column[stretch == stretch[column == seed]])
            is_free[lines[-1]] = False
    return sorted(lines, key=lambda line: -x[line[0]])
