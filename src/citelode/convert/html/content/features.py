"""What the content model knows about a block, apart from the vocabulary. None of it depends on the page's language.

On the usual page a numpy call costs more than its arithmetic, so like features are computed together, as rows.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from citelode.convert.html.blocks import Mark
from citelode.convert.html.content import names
from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.characters import CharacterClass
from citelode.convert.html.content.forest import Floats
from citelode.convert.html.content.stats import PageStats, Sum
from citelode.convert.html.parsed import ParsedPage

Features = Iterator[tuple[str, Array]]
"""Named arrays whose last axis runs over the blocks. Each row is a feature."""

_COUNTED_CHARACTERS = [
    CharacterClass.UPPER,
    CharacterClass.DIGIT,
    CharacterClass.COMMA,
    CharacterClass.STOP,
    CharacterClass.SYMBOL,
    CharacterClass.OTHER,
]
_OPENING_MARKS = frozenset({"strong", "emphasis", "link", "image"})

# Each ratio divides one sum over a range of blocks by another.
_RATIOS = {
    "link density": (Sum.LINK_TEXT, Sum.TEXT),
    "mean size": (Sum.TEXT, Sum.BLOCKS),
    "prose density": (Sum.PROSE, Sum.TEXT),
    "repeated text": (Sum.REPEATED_TEXT, Sum.TEXT),
    "headings": (Sum.HEADINGS, Sum.BLOCKS),
    "sentences": (Sum.SENTENCES, Sum.BLOCKS),
    "images": (Sum.IMAGES, Sum.BLOCKS),
    "duplicates": (Sum.DUPLICATES, Sum.BLOCKS),
}
_NUMERATORS, _DENOMINATORS = np.array(list(_RATIOS.values())).T
_EPSILON = 0.01  # a range may be empty
_TEXT_SUMS = slice(Sum.TEXT, Sum.CONTENT_PROSE + 1)
_PROSE_SUMS = slice(Sum.PROSE, Sum.CONTENT_PROSE + 1)

# The windows around a block, as offsets from it: the 3 and the 12 blocks before it, and those after it.
_WINDOW_STARTS = np.array([[-3], [-12], [1], [1]])
_WINDOW_ENDS = np.array([[0], [0], [4], [13]])
_ENCLOSING_LEVELS = 4
_MAX_PROSE_DISTANCE = 3000
"""Beyond this much prose, a block is simply far."""

# As in Readability, a box scores by the prose of its blocks, and passes half of that to the box around it.
_BOILERPLATE_PROSE_WEIGHT = 0.15
_OUTER_BOX_WEIGHT = 0.5

_MAX_STRENGTH = 255
_STRENGTH_RANGE = 250
_PAGE_FLAGS = [
    names.FLAGS.index(flag)
    for flag in ("named_comments", "named_thread", "named_product", "named_card", "named_body", "in_article", "in_main")
]


def describe(stats: PageStats, page: ParsedPage) -> Features:
    """Every feature, always in the same order."""
    headline = stats.headline or 0
    yield from _block_itself(stats)
    yield from _neighbours(stats)
    yield from _enclosing_boxes(stats)
    yield from _same_template(stats)
    yield from _distance_from(stats, "headline", headline)
    yield from _densest_box(stats, headline)
    yield from _flags(stats)
    yield from _whole_page(stats, page)


def matrix(features: Features, block_count: int) -> Floats:
    """A row for each feature and a column for each block."""
    return np.concatenate([values for _, values in features], axis=None, dtype=np.float32).reshape(-1, block_count)


def _block_itself(stats: PageStats) -> Features:
    yield "size", stats.size
    yield "prose", stats.prose
    yield "content prose", stats.content_prose
    yield "in boilerplate", stats.in_boilerplate
    yield "link density", stats.link_density
    yield "link count", stats.link_count
    yield "kind", stats.kind_number
    yield "tag", stats.tag_number
    yield "level", stats.level
    yield "depth", stats.block_depth
    yield "character shares", stats.characters.take(_COUNTED_CHARACTERS, axis=0) / stats.size
    yield "is sentence", stats.is_sentence
    first_pieces = [block.pieces and block.pieces[0] for block in stats.blocks]
    yield "opening mark", np.array([type(piece) is Mark and piece.style in _OPENING_MARKS for piece in first_pieces])
    yield "copies", stats.copies
    yield "is repeat", stats.is_repeat
    yield "words of the title", stats.title_words
    yield "position", stats.position / stats.count
    yield "shares before", stats.sum_before[_TEXT_SUMS, :-1] / stats.total[_TEXT_SUMS, None]
    yield "content prose after", stats.total[Sum.CONTENT_PROSE] - stats.sum_before[Sum.CONTENT_PROSE, 1:]


def _neighbours(stats: PageStats) -> Features:
    """The blocks before and after it, and the section that it is in."""
    section_end = stats.heading.searchsorted(stats.heading, "right")
    starts = np.concatenate([stats.position + _WINDOW_STARTS, stats.heading[None]])
    ends = np.concatenate([stats.position + _WINDOW_ENDS, section_end[None]])
    sums = stats.sum_between(starts, ends)
    yield "prose in windows", sums[Sum.PROSE]
    yield "link density in windows", sums[Sum.LINK_TEXT] / (sums[Sum.TEXT] + 1)
    yield "mean size in windows", sums[Sum.TEXT] / (sums[Sum.BLOCKS] + _EPSILON)
    yield "link density beside", stats.link_density[stats.beside]
    yield "level beside", stats.level[stats.beside]
    yield "blocks since heading", stats.position - stats.heading
    yield "level of heading", stats.level[stats.heading]


def _enclosing_boxes(stats: PageStats) -> Features:
    """The nearest boxes that hold more than the block."""
    levels = [stats.enclosure]
    while len(levels) < _ENCLOSING_LEVELS:
        levels.append(stats.wider[levels[-1]])
    boxes = np.array(levels)
    sums = stats.sum_in_box
    ratios = sums.take(_NUMERATORS, axis=0) / (sums.take(_DENOMINATORS, axis=0) + _EPSILON)
    boxes_alike = np.bincount(stats.box_template)[stats.box_template[stats.outermost]]
    of_boxes = np.concatenate(
        [ratios, stats.share_in_box[_PROSE_SUMS], [sums[Sum.BLOCKS], sums[Sum.PROSE], boxes_alike]], dtype=np.float32
    )
    yield "enclosing boxes", of_boxes.take(boxes, axis=1)
    yield "boxes like its own", boxes_alike[stats.box]

    start, end = stats.start[stats.enclosure], stats.end[stats.enclosure]
    prose_before = stats.sum_before[Sum.PROSE]
    yield "blocks from start of box", stats.position - start
    yield "blocks to end of box", end - stats.position
    yield "prose to end of box", prose_before[end] - prose_before[1:]


def _same_template(stats: PageStats) -> Features:
    """The blocks that are marked up as it is, and those whose enclosing boxes are."""
    summed = (stats.prose, stats.content_prose, stats.weight, stats.link_density, stats.is_sentence)
    for name, group in (("template", stats.template), ("enclosing template", stats.box_template[stats.enclosure])):
        members = np.bincount(group)[group]
        sums = np.array([np.bincount(group, values) for values in summed]).take(group, axis=1)
        yield f"blocks of {name}", members
        yield f"prose shares of {name}", sums[:2] / stats.total[_PROSE_SUMS, None]
        yield f"means of {name}", sums[2:] / members


def _distance_from(stats: PageStats, name: str, origin: int) -> Features:
    """How far it is from one block, in the text and in the tree."""
    around_origin = positions_of(stats.holds(origin))  # outermost first
    starting_before = stats.start[around_origin].searchsorted(stats.position, "right")
    ending_after = (-stats.end[around_origin]).searchsorted(-stats.position)
    common_box = around_origin[np.minimum(starting_before, ending_after) - 1]
    common_depth = stats.depth[common_box]
    links_before, prose_before = stats.sum_before[Sum.LINK_TEXT], stats.sum_before[Sum.CONTENT_PROSE]
    prose_between = prose_before[:-1] - prose_before[origin]
    yield f"blocks from {name}", stats.position - origin
    yield f"link text from {name}", links_before[:-1] - links_before[origin]
    yield f"prose from {name}", np.minimum(np.maximum(prose_between, -_MAX_PROSE_DISTANCE), _MAX_PROSE_DISTANCE)
    yield f"text share in common with {name}", stats.text_share[common_box]
    yield f"prose share in common with {name}", stats.share_in_box[Sum.CONTENT_PROSE][common_box]
    yield f"levels down from {name}", stats.block_depth - common_depth
    yield f"levels up from {name}", stats.block_depth[origin] - common_depth


def _densest_box(stats: PageStats, headline: int) -> Features:
    """Where it stands to the box with the most prose directly inside, which in an article is the body."""
    box_count = len(stats.boxes)
    prose = stats.content_prose + _BOILERPLATE_PROSE_WEIGHT * stats.prose
    own = np.bincount(stats.enclosure, prose, box_count)
    passed_up = np.bincount(stats.wider[stats.enclosure], prose, box_count)
    score = own + _OUTER_BOX_WEIGHT * passed_up
    densest = score.argmax()
    start, end = stats.start[densest], stats.end[densest]
    prose_before = stats.sum_before[Sum.PROSE]
    yield "score of enclosing box", score[stats.enclosure] / (score[densest] + 1)
    yield "blocks outside densest box", np.minimum(stats.position - start, 0) + np.maximum(stats.position + 1 - end, 0)
    prose_shares = stats.share_in_box[_PROSE_SUMS, densest]
    prose_from_headline = prose_before[start] - prose_before[headline]
    yield "densest box", _for_all_blocks(stats, [score[densest], *prose_shares, prose_from_headline])
    middle = prose_before.searchsorted((prose_before[start] + prose_before[end]) / 2) - 1
    yield from _distance_from(stats, "densest box", max(int(middle), 0))


def _flags(stats: PageStats) -> Features:
    """Hints and landmarks around it. Each is stronger the smaller the box that bears it, and strongest inside it."""
    strength = (_MAX_STRENGTH - 1 - _STRENGTH_RANGE * np.sqrt(stats.text_share)).astype(np.uint8)
    around = stats.inherit(np.maximum, _as_columns(stats.box_flags) * strength[:, None]).take(stats.box, axis=0)
    inside = _as_columns(stats.inline_flags) * np.uint8(_MAX_STRENGTH)
    flags = np.maximum(around, inside).T
    prose_under_flags = (flags.take(_PAGE_FLAGS, axis=0) > 0) @ stats.prose
    yield "flags", flags
    yield "prose shares under flags", _for_all_blocks(stats, prose_under_flags / stats.total[Sum.PROSE])


def _as_columns(flags: Array) -> Array:
    """A column of zeros and ones for each bit."""
    octets = flags.astype("<i8", copy=False).view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=len(names.FLAGS), bitorder="little")


def _whole_page(stats: PageStats, page: ParsedPage) -> Features:
    """What kind of page it is on."""
    total = stats.total
    link_density = total[Sum.LINK_TEXT] / total[Sum.TEXT]
    yield "page", _for_all_blocks(stats, [stats.count, *total[_PROSE_SUMS], link_density, stats.is_code.sum()])
    yield "page has", _for_all_blocks(stats, [stats.headline is not None, "og:title" in page.data.meta])
    yield "genre", _for_all_blocks(stats, page.genre)


def _for_all_blocks(stats: PageStats, values: ArrayLike) -> Array:
    """Features that have one value for the whole page."""
    return np.array(values, np.float32)[:, None].repeat(stats.count, axis=1)
