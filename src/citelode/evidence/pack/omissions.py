"""Say what a passage leaves out of the steps, items, rows or code that it quotes from."""

import itertools
from collections.abc import Sequence

from citelode.core.blocks import Block
from citelode.evidence.chunks.leaves import announces
from citelode.evidence.chunks.lists import is_definition_list, is_numbered_list
from citelode.evidence.chunks.text import total_length
from citelode.evidence.pack.render import LeafQuote

_MAX_OMISSIONS = 2  # named in one `Left out` line


def omissions(text: str, excerpts: Sequence[LeafQuote], *, wants_list: bool) -> tuple[str, bool]:
    """A phrase such as "4 of 9 rows", or "" if nothing is left out that a reader could think was there.

    One row or one item is a whole answer by itself, unless the question asks for the list. The flag says that it does,
    and that some of the items are missing.
    """
    entries_shown: dict[Block, set[Block]] = {}
    shortened_entries: set[Block] = set()
    phrases = []
    for position, excerpt in enumerate(excerpts):
        parents = excerpt.leaf.parents
        for block, entry in itertools.pairwise(parents):
            if block.kind == "list":
                entries_shown.setdefault(block, set()).add(entry)
                if _shortens(entry, excerpts, position):
                    shortened_entries.add(entry)
        phrases.append(_lines_left_out(text, excerpt, wants_list=wants_list))

    list_phrases = []
    lacks_entries = wants_list and any(each.leaf.kind == "table" and not each.is_whole for each in excerpts)
    for block, shown in entries_shown.items():
        # A lone definition is an entry of a reference. The list that was asked for is the innermost one.
        is_one_definition = len(shown) == 1 and is_definition_list(block)
        has_inner_list = any(_is_list_inside(inner, block) for inner in entries_shown)
        is_wanted = wants_list and not is_one_definition and not has_inner_list
        lacks_entries |= is_wanted and len(shown) < len(block.children)
        if is_wanted or is_numbered_list(block) or _starts_as_announced(text, block, shown, excerpts):
            list_phrases.append(_entries_left_out(block, len(shown), len(shown & shortened_entries)))
    distinct = dict.fromkeys(filter(None, [*list_phrases, *phrases]))
    return "; ".join(list(distinct)[:_MAX_OMISSIONS]), lacks_entries


def _starts_as_announced(text: str, block: Block, shown: set[Block], excerpts: Sequence[LeafQuote]) -> bool:
    """Whether a list's first entries follow its "as follows:", so that a reader could take them for all of it."""
    if block.children[0] not in shown or len(block.children) == 1:
        return False
    ends_before = [excerpt.spans[-1][1] for excerpt in excerpts if excerpt.leaf.end <= block.start]
    return bool(ends_before) and announces(text, ends_before[-1])


def _is_list_inside(inner: Block, outer: Block) -> bool:
    return outer.start < inner.start < outer.end and len(inner.children) > 1


def _shortens(entry: Block, excerpts: Sequence[LeafQuote], position: int) -> bool:
    """Whether text of `entry` is missing from the excerpt at `position`, or right after it."""
    leaf = excerpts[position].leaf
    if not excerpts[position].is_whole:
        return True
    next_is_quoted = position + 1 < len(excerpts) and excerpts[position + 1].leaf.index == leaf.index + 1
    return not next_is_quoted and max(leaf.end, leaf.block.end) < entry.end


def _entries_left_out(block: Block, shown: int, shortened: int) -> str:
    noun = "numbered items" if is_numbered_list(block) else "items"
    total = len(block.children)
    if shown < total:
        return f"{total - shown} of {total} {noun}"
    if shortened:
        return f"details of {shortened} of the {total} {noun}"
    return ""


def _lines_left_out(text: str, excerpt: LeafQuote, *, wants_list: bool) -> str:
    leaf = excerpt.leaf
    if leaf.kind not in ("code", "table") or excerpt.is_whole:
        return ""
    total = text.count("\n", leaf.start, leaf.end) + 1
    shown = sum(text.count("\n", start, end) + 1 for start, end in excerpt.spans)
    if leaf.kind == "table":
        return f"{total - shown:,} of {total:,} rows" if wants_list and shown < total else ""
    if shown < total:
        return f"{total - shown:,} of {total:,} lines of code"
    return f"{leaf.end - leaf.start - total_length(excerpt.spans):,} characters of code"
