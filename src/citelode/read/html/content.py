"""Choose the blocks that are a page's main content."""

import re

from citelode.read.html.blocks import Layout
from citelode.read.html.metadata import Title

_AROUND = re.compile(r"\b(?:cookie|consent|navbar|breadcrumbs?|share|related|newsletter|comments)\b")


def choose(layout: Layout, title: Title) -> list[int]:
    """The indexes of the blocks to keep."""
    outside = [False]
    for box in layout.boxes[1:]:
        is_small = box.end - box.start < 0.6 * len(layout.blocks)
        named = box.tag in ("nav", "footer", "aside") or bool(is_small and _AROUND.search(box.names))
        outside.append(outside[box.parent] or named)
    every = range(len(layout.blocks))
    return [i for i in every if not outside[layout.blocks[i].box] and i != title.block] or list(every)
