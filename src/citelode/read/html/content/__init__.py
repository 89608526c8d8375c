"""Choose the blocks that are a page's main content: the model's opinion, then a few rules that keep it whole."""

from citelode.read.html.blocks import Layout
from citelode.read.html.content.decide import decide, unmarked
from citelode.read.html.content.genre import genre_of
from citelode.read.html.content.model import Model, shipped
from citelode.read.html.content.survey import Survey
from citelode.read.html.document import Document

__all__ = ["Model", "choose"]

_MOST_BLOCKS = 20_000
"""A longer page is nearly all content, and is not worth the model's time."""


def choose(document: Document, model: Model | None = None) -> list[int]:
    """The indexes of the main content's blocks."""
    layout = document.layout
    if not any(block.text for block in layout.blocks):
        return list(range(len(layout.blocks)))
    page = Survey(layout)
    if page.count > _MOST_BLOCKS:
        keep = unmarked(page)
    else:
        keep = decide(page, genre_of(document), (model or shipped()).predict(page, document))
    chosen = page.index[keep].tolist()
    if document.title.block in chosen[:3] and len(chosen) > 1:
        chosen.remove(document.title.block)
    return _with_images(layout, chosen) or page.index.tolist()


def _with_images(layout: Layout, chosen: list[int]) -> list[int]:
    """Add the pictures that stand between two chosen blocks."""
    complete = chosen[:1]
    for index in chosen[1:]:
        between = range(complete[-1] + 1, index)
        if not any(layout.blocks[other].text for other in between):
            complete += between
        complete.append(index)
    return complete
