"""The text of a manual. The answer may be on any line of a reference, so there the model only finds the text's box.

Within that box everything stays but navigation. The model learned from articles and shops, where short, repeated
blocks are boilerplate; in a reference they are the types, defaults and signatures.
"""

import re
from collections.abc import Collection

import numpy as np

from citelode.convert.html.blocks import DEFINITION, MAX_LABEL_LENGTH
from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.names import mask_of
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.parsed import ParsedPage

# A page that does not call itself a manual is one with so many listings or terms.
_MIN_LISTINGS = 3
_MIN_TERMS = 3
_ROOT_SHARE = 0.9
"""The text's box is the smallest that holds this much of what the model keeps."""
_LINK_DENSITY = 0.7
"""With more of its text in links, a block only leads elsewhere."""
_MAX_CONTENTS_SHARE = 0.5
"""A page with more of its text in tables of contents is one."""
_FRINGE_PROBABILITY = 0.15
"""What a block needs after all that the model keeps, when the text has no box of its own."""
_MAX_LINK_COPIES = 2
_MAX_BUTTON_SIZE = 20
"""A short link with more copies is a button: "Run", "Edit", "Top". A longer one may be what functions return."""
_MAX_BOILERPLATE_PROBABILITY = 0.5
"""A box that is named as boilerplate is dropped only if the mean over its text is below this."""

_MAIN = mask_of("in_main", "in_article")
_LANDMARKS = mask_of("in_nav", "in_footer", "in_dialog", "in_form")
_NAMED_NAVIGATION = mask_of("named_navigation", "named_contents", "named_side", "named_related", "named_footer")
_NAMED_BOILERPLATE = _NAMED_NAVIGATION | mask_of("named_overlay", "named_sharing", "named_promotion", "named_comments")
_SECTION_NAME = re.compile(r"(?:sub)*+(?:section|sect\d)\b|refsect|chapter\b")
_CONTENTS_TITLE = re.compile(
    r"\W{0,3}(?:table of contents|contents|on this page|in this (?:article|section))\W{0,3}", re.IGNORECASE
)


def is_manual(stats: PageStats, page: ParsedPage, keep: Array) -> bool:
    genre = page.genre
    if genre.manual:
        return True
    if genre.product:
        return False
    listings = np.count_nonzero(keep & stats.is_code)
    if page.data.is_made_for_sharing:
        return bool(listings >= _MIN_LISTINGS)
    return bool(listings or page.layout.has_section_ids or np.count_nonzero(stats.is_term) >= _MIN_TERMS)


def whole_text(stats: PageStats, page: ParsedPage, probability: Array, keep: Array) -> Array:
    """`keep` with every hole in the text filled, and without tables of contents."""
    root = _root_box(stats, keep)
    in_root = (stats.position >= stats.start[root]) & (stats.position < stats.end[root])
    defines = stats.is_term | _is_in_definition(stats)
    is_data = stats.is_code | stats.is_table | defines
    is_links = (stats.link_density > _LINK_DENSITY) & ~stats.is_heading
    is_amid_text = stats.is_between(keep & ~is_links)
    is_eligible = in_root & ~_is_marked(stats, root, probability, is_data & is_amid_text)

    # The text starts at the headline, if that is in its box. Before it stands the site's header.
    start = int(np.argmax(keep))
    if stats.headline is not None and in_root[stats.headline]:
        start = stats.headline
    follows_start = stats.position >= start
    if stats.outermost[root] == 0:  # the text has no box of its own, so it is not known where it ends
        is_at_edge = follows_start & (is_data | ((probability > _FRINGE_PROBABILITY) & ~is_links))
    else:
        is_at_edge = is_data | (follows_start & ~is_links)
    is_button = is_links & (stats.copies > _MAX_LINK_COPIES) & (stats.size <= _MAX_BUTTON_SIZE)
    is_button &= ~stats.has_tag("li") & ~is_data

    whole: Array = keep & (follows_start | is_data | (stats.prose > 0))
    whole |= is_eligible & (is_amid_text | is_at_edge) & ~is_button
    whole |= stats.is_code & ~stats.in_boilerplate

    is_contents = _is_table_of_contents(stats, is_links, defines, page.layout.anchors)
    if stats.weight_of(whole & is_contents) < _MAX_CONTENTS_SHARE * stats.weight_of(whole):
        whole &= ~is_contents
    whole |= (stats.is_heading | stats.is_term) & is_eligible & ~is_contents & whole[stats.next]
    return whole


def _is_marked(stats: PageStats, root: int, probability: Array, ignores_names: Array) -> Array:
    """Whether each block is in navigation or the like. The names of the boxes around the root are only layout."""
    is_inner_box = (stats.depth > stats.depth[root]) & (stats.outermost != stats.outermost[root])
    # A name such as "comments" or "related" may also be a subject, so the model must doubt the box as a whole.
    is_unlikely = stats.sum_by_box((probability - _MAX_BOILERPLATE_PROBABILITY) * stats.weight) < 0
    box_flags = np.where(is_inner_box & is_unlikely, stats.box_flags, 0)
    flags = stats.inherit(np.bitwise_or, box_flags)[stats.box]
    is_marked: Array = (flags & np.where(ignores_names, _LANDMARKS, _LANDMARKS | _NAMED_BOILERPLATE)) > 0
    return is_marked


def _root_box(stats: PageStats, keep: Array) -> int:
    holds_text = stats.sum_by_box(keep * stats.weight) >= _ROOT_SHARE * stats.weight_of(keep)
    root = int(positions_of(holds_text)[-1])  # a box comes after those around it
    # One long section may hold nearly everything. The text then goes on in its like.
    while root and _is_part_of_text(stats, root):
        root = int(stats.parent[root])
    # A box that the page marks as its text is trusted, even if the model drops the end of a long list in it.
    around = positions_of(holds_text & ((stats.box_flags & _MAIN) > 0))
    return min(root, int(around[-1])) if len(around) else root


def _is_part_of_text(stats: PageStats, box: int) -> bool:
    """Whether a box is a list, a listing or one of several sections."""
    element = stats.boxes[box]
    if element.tag in ("section", "dl", "dd", "ul", "li", "pre", "p") or _SECTION_NAME.match(element.names):
        return True
    is_twin = (stats.box_template == stats.box_template[box]) & (stats.parent == stats.parent[box])
    return bool(stats.is_heading[stats.start[box]] and np.count_nonzero(is_twin) > 1)


def _is_in_definition(stats: PageStats) -> Array:
    containers = (block.container for block in stats.blocks)
    return np.array([container is not None and container.marker == DEFINITION for container in containers])


def _is_table_of_contents(stats: PageStats, is_links: Array, defines: Array, anchors: Collection[str]) -> Array:
    """Runs of entries that link to places in the page, with the title above them. Those to other pages are content."""
    is_entry: Array = is_links & ~stats.is_table & ~stats.has_tag("dd")
    for position in positions_of(is_entry):
        target = stats.blocks[position].first_target
        is_entry[position] = target.startswith("#") or target.partition("#")[2] in anchors
    # A term that links to itself is no entry, since its definition follows.
    for position in positions_of(is_entry & stats.is_term)[::-1]:
        following = stats.next[position]
        is_entry[position] = is_entry[following] or not defines[following]
    is_entry &= is_entry[stats.previous] | is_entry[stats.next] | stats.has_tag("li")
    is_entry &= ~stats.has_tag("p")
    for position in positions_of(stats.size <= MAX_LABEL_LENGTH):
        if _CONTENTS_TITLE.fullmatch(stats.blocks[position].text):
            is_entry[position] = is_entry[stats.next[position]] or not is_links[stats.next[position]]
    return is_entry
