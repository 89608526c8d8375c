"""Choose the blocks that are a page's main content: the model's opinion, then a few rules that keep it whole."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from citelode.convert.html.blocks import Mark, TextBlock
from citelode.convert.html.content import decide, threads
from citelode.convert.html.content.bags import Array
from citelode.convert.html.content.model import ContentModel, shipped
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.parsed import ParsedPage
from citelode.convert.html.title import words_of

_MAX_BLOCKS = 20_000
"""A longer page is nearly all content, and is not worth the model's time."""
_HEADLINE_REACH = 3
"""The headline is among the first so many blocks of the content, if it is there."""
_MIN_DESCRIPTION_WORDS = 3
"""A shorter description only names a picture, and tells nothing of what it shows."""


@dataclass(frozen=True, slots=True)
class MainContent:
    """A page's main content, as indexes of its blocks."""

    blocks: Sequence[int]
    percents: Array
    """For every block of the page, the model's probability that it is main content, from 0 to 100."""
    post_starts: frozenset[int] = frozenset()
    """In a thread, the blocks that open a post."""


def main_content(page: ParsedPage, model: ContentModel | None = None) -> MainContent:
    """The main content, which is never empty unless the page is."""
    blocks = page.layout.blocks
    if not any(block.text for block in blocks):
        return MainContent(range(len(blocks)), np.full(len(blocks), 100))
    stats = PageStats(page)
    if stats.count > _MAX_BLOCKS:
        keep = decide.not_marked_as_boilerplate(stats)
        probability = keep.astype(np.float32)
    else:
        probability = (model or shipped()).predict(stats, page)
        keep = decide.blocks_to_keep(stats, page, probability)
    keep, post_starts = threads.with_bylines(stats, page, keep)

    chosen = _without_headline(page, stats.layout_index[keep].tolist())
    if not chosen:
        chosen = stats.layout_index[keep | (stats.content_prose > 0)].tolist() or stats.layout_index.tolist()
    return MainContent(_with_images(page, chosen), _percents(stats, probability, len(blocks)), frozenset(post_starts))


def _percents(stats: PageStats, probability: Array, block_count: int) -> Array:
    """A picture has no probability of its own, and takes that of the text before it."""
    text_before = np.maximum(stats.layout_index.searchsorted(np.arange(block_count), "right") - 1, 0)
    percents: Array = np.rint(100 * probability[text_before]).astype(int)
    return percents


def _without_headline(page: ParsedPage, chosen: list[int]) -> list[int]:
    """The title is not repeated as the first line, unless it is a lesser heading that opens a section."""
    for index in chosen[:_HEADLINE_REACH]:
        block = page.layout.blocks[index]
        opens_section = block.level > 1 and index == page.title.block and not page.genre.article
        if block.text == page.title.text and block.kind in ("heading", "text") and not opens_section:
            chosen.remove(index)
    return chosen


def _with_images(page: ParsedPage, chosen: list[int]) -> list[int]:
    """Add the pictures that stand between two chosen blocks, if their descriptions say something new."""
    blocks = page.layout.blocks
    complete = chosen[:1]
    already_said = {page.title.text}
    for before, after in itertools.pairwise(chosen):
        between = range(before + 1, after)
        if between and not any(blocks[index].text for index in between):
            already_said.update((blocks[before].text, blocks[after].text))
            for index in between:
                description = _description_of(blocks[index])
                if description not in already_said and len(words_of(description)) >= _MIN_DESCRIPTION_WORDS:
                    already_said.add(description)
                    complete.append(index)
        complete.append(after)
    return complete


def _description_of(picture: TextBlock) -> str:
    return " ".join(piece.label for piece in picture.pieces if isinstance(piece, Mark)).strip()
