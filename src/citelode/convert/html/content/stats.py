"""A page's blocks and boxes as arrays, so that features can be computed for all blocks at once."""

from typing import Literal

import numpy as np

from citelode.convert.html.blocks import MAX_NAMES_LENGTH
from citelode.convert.html.content import names
from citelode.convert.html.content.bags import Array, BagsOfWords, numbered, positions_of
from citelode.convert.html.content.characters import CharacterClass, count_characters, words_and_signs
from citelode.convert.html.parsed import ParsedPage

_WIDE_CHARACTER_SIZE = 2.5
"""A Chinese, Japanese or Korean character says about as much as this many letters."""
_MAX_WEIGHT = 2000
"""So that one huge block, such as a privacy policy, does not outweigh the page."""
# A block starts to count as prose at the first size, and counts in full from the second.
_LABEL_SIZE = 30
_SENTENCE_SIZE = 100
_MAX_PROSE_LINK_DENSITY = 0.6

_BESIDE = np.array([[-1], [1]])
_KIND_NUMBERS = {"text": 0, "term": 1, "heading": 2, "code": 3, "table": 4}
_TAG_NUMBERS = {"p": 1, "div": 2, "li": 3, "td": 4, "dd": 5}

_OPENING_LENGTH = 40

# A box with these shares of the text and of the blocks is a wrapper, and no particular part of the page.
_WRAPPER_TEXT_SHARE = 0.9
_WRAPPER_BLOCK_SHARE = 0.7
_WRAPPER_TEXT_SHARE_WITH_HEADLINE = 0.3
_BOILERPLATE_FLAGS = names.mask_of(
    "named_comments", "named_footer", "named_overlay", "named_related", "in_footer", "in_nav", "in_aside", "in_dialog"
)


class Sum:
    """The quantities that are summed over ranges of blocks. They are plain numbers, which index an array quicker."""

    BLOCKS = 0
    TEXT = 1
    LINK_TEXT = 2
    PROSE = 3
    CONTENT_PROSE = 4
    HEADINGS = 5
    SENTENCES = 6
    IMAGES = 7
    DUPLICATES = 8
    REPEATED_TEXT = 9


class PageStats:
    """Arrays over the blocks that have text, and over the boxes. There must be at least one such block."""

    def __init__(self, page: ParsedPage) -> None:
        layout = page.layout
        self.layout_index = _numbers([index for index, block in enumerate(layout.blocks) if block.text])
        """Where each block is among all those of the layout."""
        self.blocks = [block for block in layout.blocks if block.text]
        self.boxes = layout.boxes
        self.count = len(self.blocks)
        self.position = np.arange(self.count)
        self.beside = np.minimum(np.maximum(self.position + _BESIDE, 0), self.count - 1)
        """Two rows: the position before each block, and that after it. The page's ends are their own neighbours."""
        self.previous, self.next = self.beside
        self.headline = None
        if page.title.block is not None:
            self.headline = int(self.layout_index.searchsorted(page.title.block))
        self._measure_text()
        self._read_opening_words(page.title.words)
        self._describe_blocks()
        self._link_boxes()
        self._find_templates()
        self._read_names()
        self._accumulate()

    def _measure_text(self) -> None:
        texts = [block.text for block in self.blocks]
        length = _numbers(list(map(len, texts)))
        self.characters, self.last_character = count_characters(texts, length)
        """How many characters of each class a block has, and the class of its last."""
        self.is_sentence = (self.last_character == CharacterClass.STOP) | (self.last_character == CharacterClass.QUOTE)
        self.size = length + (_WIDE_CHARACTER_SIZE - 1) * self.characters[CharacterClass.WIDE]
        self.weight = np.minimum(self.size, _MAX_WEIGHT)
        self.link_density = _numbers([block.link_characters for block in self.blocks]) / length
        fullness = np.minimum(np.maximum(self.size - _LABEL_SIZE, 0) / (_SENTENCE_SIZE - _LABEL_SIZE), 1)
        unlinked = self.weight * (1 - self.link_density)
        self.prose = np.where(self.link_density < _MAX_PROSE_LINK_DENSITY, unlinked * fullness, 0)
        """How much running text a block holds: nothing for labels and links."""

        _, text_number = numbered(texts)
        self.copies = np.bincount(text_number)[text_number]
        self.is_repeat = text_number <= np.maximum.accumulate(text_number)[self.previous]
        """Whether an earlier block has the same text. A new text has a higher number than all before it."""
        self.is_repeat[0] = False

    def _read_opening_words(self, title_words: frozenset[str]) -> None:
        openings = [block.text[:_OPENING_LENGTH].lower() for block in self.blocks]
        self.opening_words = BagsOfWords(openings, words_and_signs)
        is_in_title = self.opening_words.for_each_word(map(title_words.__contains__, self.opening_words.vocabulary))
        self.title_words = self.opening_words.reduce(np.add, is_in_title)
        """How many of a block's first words are in the page's title."""

    def _describe_blocks(self) -> None:
        blocks = self.blocks
        self.kind_number = _numbers([_KIND_NUMBERS[block.kind] for block in blocks])
        self.is_text = self.kind_number == _KIND_NUMBERS["text"]
        self.is_term = self.kind_number == _KIND_NUMBERS["term"]
        self.is_code = self.kind_number == _KIND_NUMBERS["code"]
        self.is_table = self.kind_number == _KIND_NUMBERS["table"]
        self.level = _numbers([block.level for block in blocks])
        self.is_heading = self.level > 0
        self.heading = np.maximum.accumulate(np.where(self.is_heading, self.position, 0))
        """The heading above each block."""
        self.link_count = _numbers([block.link_count for block in blocks])
        self.box = _numbers([block.box for block in blocks])
        self.tag_number = _numbers([_TAG_NUMBERS.get(self.boxes[block.box].tag, 0) for block in blocks])

    def has_tag(self, tag: Literal["p", "div", "li", "td", "dd"]) -> Array:
        """Whether each block stands directly in such an element."""
        has_tag: Array = self.tag_number == _TAG_NUMBERS[tag]
        return has_tag

    def _link_boxes(self) -> None:
        boxes = self.boxes
        self.parent = _numbers([box.parent for box in boxes])
        self.depth = _numbers([box.depth for box in boxes])
        self.block_depth = self.depth[self.box]
        self.start = self.layout_index.searchsorted(_numbers([box.start for box in boxes]))
        self.end = self.layout_index.searchsorted(_numbers([box.end for box in boxes]))
        self.ancestors = [self.parent]
        """Each box's ancestor 1, 2, 4, 8 ... levels up, as far as the root (pointer jumping)."""
        while np.count_nonzero(self.ancestors[-1]):
            self.ancestors.append(self.ancestors[-1][self.ancestors[-1]])

        block_count = self.block_count = self.end - self.start
        self.outermost = np.where(block_count == block_count[self.parent], self.parent, np.arange(len(boxes)))
        """The outermost of the wrappers that hold the same blocks as a box."""
        for _ in self.ancestors:
            self.outermost = self.outermost[self.outermost]
        self.wider = self.parent[self.outermost]
        """The nearest ancestor of a box that holds more blocks."""
        self.enclosure = np.where(block_count[self.box] > 1, self.box, self.wider[self.box])
        """The nearest box that a block shares with others."""

    def _find_templates(self) -> None:
        keys = [(box.tag, box.names.partition(" ")[0].rstrip("0123456789"), box.depth) for box in self.boxes]
        _, self.box_template = numbered(keys)
        """A number that boxes share when they are marked up alike: the posts of a thread, the cards of a grid."""
        pairs = self.box_template[self.box] * len(self.boxes) + self.box_template[self.parent[self.box]]
        self.template = np.sort(pairs).searchsorted(pairs)
        """A number that blocks share when their boxes, and those boxes' parents, are marked up alike."""

    def _read_names(self) -> None:
        # The classes of the body tell the kind of page, and not what any block is.
        of_boxes = ["" if box.tag == "body" else box.names[:MAX_NAMES_LENGTH] for box in self.boxes]
        of_blocks = [block.inline_names[:MAX_NAMES_LENGTH] for block in self.blocks]
        self.names = BagsOfWords(of_boxes + of_blocks, names.words_of)
        """The words in the names of each box, and then in those of each block's inline elements."""
        flags = self.names.reduce(np.bitwise_or, self.names.for_each_word(map(names.flags_of, self.names.vocabulary)))
        landmarks = _numbers([names.LANDMARK_BITS.get(box.tag, 0) for box in self.boxes])
        self.box_flags = flags[: len(of_boxes)] | landmarks
        self.inline_flags = flags[len(of_boxes) :]
        flags_of_parts = np.where(self._is_wrapper(), 0, self.box_flags)
        self._flags_around = self.inherit(np.bitwise_or, flags_of_parts)[self.box]
        self.in_boilerplate = self.is_within(_BOILERPLATE_FLAGS)
        """Whether a block is marked as comments, a footer or the like."""
        self.content_prose = np.where(self.in_boilerplate | self.is_repeat, 0, self.prose)

    def _is_wrapper(self) -> Array:
        """Whether each box holds nearly everything, or the headline and much else. Its names then say nothing."""
        text_share = self.sum_by_box(self.weight) / self.weight.sum()
        block_share = self.block_count / self.count
        is_wrapper: Array = (text_share >= _WRAPPER_TEXT_SHARE) & (block_share >= _WRAPPER_BLOCK_SHARE)
        if self.headline is not None and self.level[self.headline] == 1:
            is_wrapper |= self.holds(self.headline) & (text_share >= _WRAPPER_TEXT_SHARE_WITH_HEADLINE)
        return is_wrapper

    def _accumulate(self) -> None:
        follows_image = self.layout_index - self.layout_index[self.previous] > 1
        in_order_of_sum = [
            np.ones(self.count),
            self.weight,
            self.weight * self.link_density,
            self.prose,
            self.content_prose,
            self.is_heading,
            self.is_sentence,
            follows_image,
            self.copies > 1,
            self.weight * self.is_repeat,
        ]
        self.sum_before = np.zeros((len(in_order_of_sum), self.count + 1))
        """Prefix sums, a row for each `Sum`: column `i` sums the blocks before block `i`."""
        np.add.accumulate(in_order_of_sum, axis=1, out=self.sum_before[:, 1:])
        self.total = self.sum_before[:, -1] + 1
        """Over the page, and one more so that it can divide."""
        self.sum_in_box = self.sum_between(self.start, self.end)
        self.share_in_box = self.sum_in_box / self.total[:, None]
        self.text_share = self.share_in_box[Sum.TEXT]

    def inside(self, box: int) -> slice:
        """The positions of a box's blocks."""
        return slice(self.start[box], self.end[box])

    def weight_of(self, chosen: Array) -> float:
        """How much text the chosen blocks have."""
        return float(self.weight.dot(chosen))

    def names_of(self, position: int) -> str:
        """What the site calls a block's inline elements and its box, in lower case."""
        block = self.blocks[position]
        return f"{block.inline_names} {self.boxes[block.box].names[:MAX_NAMES_LENGTH]}".lower()

    def holds(self, position: int) -> Array:
        """Whether each box holds this block."""
        holds: Array = (self.start <= position) & (self.end > position)
        return holds

    def is_within(self, mask: int) -> Array:
        """Whether a part of the page around each block bears one of these flags."""
        flagged: Array = (self._flags_around & mask) > 0
        return flagged

    def is_named(self, mask: int) -> Array:
        """Whether each block itself bears such a flag: on its box, a wrapper of nothing more, or an inline element."""
        flags = self.inline_flags | self.box_flags[self.box] | self.box_flags[self.outermost[self.box]]
        flagged: Array = (flags & mask) > 0
        return flagged

    def sum_between(self, start: Array, end: Array) -> Array:
        """The sums over ranges of blocks, which may reach past the page's ends."""
        sums: Array = self.sum_before.take(end, axis=1, mode="clip") - self.sum_before.take(start, axis=1, mode="clip")
        return sums

    def inherit(self, operation: np.ufunc, values: Array) -> Array:
        """Combine each box's values with those of all its ancestors."""
        for ancestor in self.ancestors:
            values = operation(values, values.take(ancestor, axis=0))
        return values

    def is_between(self, chosen: Array) -> Array:
        """Whether each block has one of the chosen before it and one after it."""
        positions = positions_of(chosen)
        between = np.zeros(self.count, bool)
        if len(positions):
            between[positions[0] + 1 : positions[-1]] = True
        return between

    def sum_by_box(self, values: Array) -> Array:
        """For each box, the sum of its blocks' values."""
        before = prefix_sums(values)
        sums: Array = before[self.end] - before[self.start]
        return sums

    def mean_in(self, boxes: Array, values: Array, weights: Array) -> Array:
        """The weighted mean of the blocks' values in each of these boxes."""
        mean: Array = self.sum_by_box(values * weights)[boxes] / self.sum_by_box(weights)[boxes]
        return mean


def prefix_sums(values: Array) -> Array:
    """Entry `i` sums the values before position `i`, so a range's sum is one subtraction."""
    sums = np.zeros(len(values) + 1)
    np.add.accumulate(values, out=sums[1:])
    return sums


def _numbers(values: list[int]) -> Array:
    return np.fromiter(values, np.intp, len(values))  # quicker than np.array, which must first find the type
