"""Give each entry of a reference one heading, which ranks above all else in the entry.

Generators mark an entry in many ways, but nearly all let it be linked to, under a name that its first line shows:
`#timeout connect` for "timeout connect <delay>", `#v:encode` for "encode :: a -> Text". So a short line that is
named by its own anchor opens an entry. As a heading it then opens by name, and labels the passages below it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from citelode.convert.html.blocks import CODE, MAX_NAMES_LENGTH, QUOTATION, Box, Layout, TextBlock
from citelode.convert.html.escape import collapsed

_MIN_ENTRIES = 3
"""One or two such lines are a button or a caption, unless they are signatures. A reference has many."""
_MAX_LINE_LENGTH = 300
_DEEPEST_LEVEL = 6
_SENTENCE_ENDS = (".", ":", "。")
_MAX_LISTING_LINES = 3
"""A listing of no more lines may be a signature."""
_COUNT_AT_END = re.compile(r"[-/]\d{1,2}$")  # of parameters, or of entries with that name
_NAME = re.compile(r"[^\W\d][\w-]*+")
_NOT_LETTERS = re.compile(r"[\W_]+")
_MAX_WORDS_BEFORE_NAME = 3
"""As in "public static void"."""


class _Scope(NamedTuple):
    """An entry that has a box of its own."""

    end: int
    level: int
    level_above: int
    """Of the heading that it stands under, which the headings inside it do not replace."""


def head_entries(layout: Layout) -> None:
    """Make the first line of each entry a heading, and put the headings inside the entry below it."""
    openers = _without_other_forms(layout, _openers(layout))
    if not openers:
        return
    ends = dict(_own_ends(layout, openers))
    scopes: list[_Scope] = []
    level_above = 1
    for index, block in enumerate(layout.blocks):
        while scopes and scopes[-1].end <= index:
            level_above = scopes.pop().level_above
        highest = scopes[-1].level + 1 if scopes else 1
        if block.level:
            level_above = block.level = min(max(block.level, highest), _DEEPEST_LEVEL)
        elif index in ends:
            if block.kind == "code":
                block.text = collapsed(block.text)
                block.pieces = (CODE, block.text)
            block.kind, block.container = "heading", None
            block.level = min(highest if scopes else level_above + 1, _DEEPEST_LEVEL)
        if index in ends:
            scopes.append(_Scope(ends[index], block.level, level_above))


def _openers(layout: Layout) -> list[int]:
    """The lines that their anchors name, and the other anchored lines that are marked up as those are."""
    blocks = layout.blocks
    lines = [
        (start, name) for name, (start, _) in layout.anchors.items() if start < len(blocks) and _may_open(blocks[start])
    ]
    named = {index for index, anchor in lines if _is_named_by(blocks[index], anchor)}
    if len(named) < _MIN_ENTRIES:
        return sorted(index for index in named if blocks[index].is_signature)

    def class_of(index: int) -> str:
        return layout.boxes[blocks[index].box].names.partition(" ")[0]

    # An operator's anchor spells it in another way.
    uses = Counter(filter(None, map(class_of, named)))
    return sorted(named.union(index for index, _ in lines if uses[class_of(index)] >= _MIN_ENTRIES))


def _may_open(block: TextBlock) -> bool:
    """Whether a block is a signature, or a line that is no sentence, item of a list or link to another page."""
    is_in_list = block.container is not None and block.container.marker != QUOTATION  # which only draws a frame
    if is_in_list or len(block.text) > _MAX_LINE_LENGTH:
        return False
    if block.level:
        return block.is_signature
    if block.kind == "code":
        return block.text.count("\n") < _MAX_LISTING_LINES
    leads_away = block.link_characters == len(block.text) and "#" not in block.first_target
    return block.kind == "text" and not leads_away and not block.text.endswith(_SENTENCE_ENDS)


def _is_named_by(block: TextBlock, anchor: str) -> bool:
    """Whether an anchor ends in one of a line's first words. What comes before that is its kind or its owner."""
    letters = _NOT_LETTERS.sub("", _COUNT_AT_END.sub("", anchor[-MAX_NAMES_LENGTH:]))
    names = [_NOT_LETTERS.sub("", name) for name in _NAME.findall(block.text)[: _MAX_WORDS_BEFORE_NAME + 1]]
    return any(len(name) > 1 and letters.endswith(name) for name in names)


def _without_other_forms(layout: Layout, openers: list[int]) -> list[int]:
    """Of several lines above one description, only the first opens an entry. The others become lines of code."""
    runs: list[list[int]] = []
    for index in openers:
        if runs and runs[-1][-1] == index - 1 and _box_of(layout, index).depth == _box_of(layout, index - 1).depth:
            runs[-1].append(index)
        else:
            runs.append([index])
    firsts: list[int] = []
    for run, (next_start, *_) in zip(runs, [*runs[1:], [len(layout.blocks)]], strict=False):
        first, *others = run
        box = _box_of(layout, first)
        are_sibling_lines = box.parent == _box_of(layout, run[-1]).parent and not layout.blocks[first].level
        while box.end <= run[-1]:
            box = layout.boxes[box.parent]
        share_a_box = box.start == first and run[-1] + 1 < box.end <= next_start
        if not (are_sibling_lines or share_a_box):  # they are entries that have no description
            firsts += run
            continue
        firsts.append(first)
        for block in (layout.blocks[index] for index in others):
            block.kind, block.level, block.pieces = "text", 0, (CODE, block.text)
    return firsts


def _own_ends(layout: Layout, openers: list[int]) -> Iterator[tuple[int, int]]:
    """Each opener with the end of the largest box that starts with it, and holds no other that is as high up."""
    later: list[int] = []  # the next opener, and beyond it each that is no deeper than the one before
    for index in reversed(openers):
        box = _box_of(layout, index)
        while later and _box_of(layout, later[-1]).depth > box.depth:
            later.pop()
        limit = later[-1] if later else len(layout.blocks)
        end = index + 1
        while box.depth and box.start == index and box.end <= limit:
            end, box = box.end, layout.boxes[box.parent]
        yield index, end
        later.append(index)


def _box_of(layout: Layout, index: int) -> Box:
    return layout.boxes[layout.blocks[index].box]
