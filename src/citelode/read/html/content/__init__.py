"""Choose the blocks that are a page's main content: the model's opinion, then a few rules that keep it whole."""

import numpy as np

from citelode.read.html.blocks import Layout
from citelode.read.html.content.model import Model, shipped
from citelode.read.html.content.survey import Array, Survey
from citelode.read.html.document import Document

__all__ = ["Model", "choose"]

_MOST_BLOCKS = 20_000
"""A longer page is nearly all content, and is not worth the model's time."""
_FEW_BLOCKS = 25


def choose(document: Document, model: Model | None = None) -> list[int]:
    """The indexes of the main content's blocks."""
    layout = document.layout
    if not any(block.text for block in layout.blocks):
        return list(range(len(layout.blocks)))
    page = Survey(layout)
    if page.count > _MOST_BLOCKS:
        keep = ~page.is_beside
    else:
        keep = decide(page, (model or shipped()).predict(page, document))
    chosen = page.index[keep].tolist()
    if document.title.block in chosen[:3] and len(chosen) > 1:
        chosen.remove(document.title.block)
    return _with_images(layout, chosen) or page.index.tolist()


def decide(page: Survey, probability: Array) -> Array:
    keep = probability >= _threshold(page, probability)
    return keep


def _threshold(page: Survey, probability: Array) -> float:
    """The probability above which a block raises the expected F1 of the whole: half of the best F1 within reach."""
    order = np.argsort(-probability)
    size = page.size[order] + 3
    found = np.cumsum(probability[order] * size)
    return float(min(np.max(found / (np.cumsum(size) + found[-1])), probability.max()))


def _with_images(layout: Layout, chosen: list[int]) -> list[int]:
    """Add the pictures that stand between two chosen blocks."""
    complete = chosen[:1]
    for index in chosen[1:]:
        between = range(complete[-1] + 1, index)
        if not any(layout.blocks[other].text for other in between):
            complete += between
        complete.append(index)
    return complete
