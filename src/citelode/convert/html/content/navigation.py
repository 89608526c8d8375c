"""Rows of links to the next, previous and parent page, which manuals repeat around every section."""

import re

import numpy as np

from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.stats import PageStats, Sum

_MAX_PAGER_SIZE = 400
"""A row may give the titles of the pages that it leads to."""
_PAGER_WORD = r"(?:next|prev(?:ious)?|up|home|top|contents|index|back to top)"
_PAGER = re.compile(
    rf"[\[«<←‹ ]*+{_PAGER_WORD}(?: page| chapter| section| topic)?(?: ?[:|\]»>→›]|$| {_PAGER_WORD}\b)"
    r"|\[ ?[<>]{1,2} ?]",
    re.IGNORECASE,
)
_MIN_LINK_DENSITY = 0.3


def without_pagers(stats: PageStats, keep: Array) -> Array:
    """`keep`, less the rows of navigation, unless they are all that it has."""
    is_candidate = (stats.size <= _MAX_PAGER_SIZE) & ~stats.is_heading & ~stats.is_term
    is_declared = np.array([block.has_pager for block in stats.blocks])  # by `rel` or `accesskey`
    is_mostly_links = stats.link_density > _MIN_LINK_DENSITY
    is_pager = is_candidate & is_declared & (stats.is_table | (is_mostly_links & ~stats.is_sentence))
    is_cell = stats.has_tag("td")
    is_button_like = (stats.link_density > 0) & (is_cell | (keep & (is_mostly_links | is_declared)))
    for position in positions_of(is_candidate & is_button_like):
        if _PAGER.match(stats.blocks[position].text):
            is_pager[position] = True
    for position in positions_of(is_pager & is_cell):  # the other cells have titles and dead buttons
        row = stats.enclosure[position]
        if stats.sum_in_box[Sum.TEXT, row] <= _MAX_PAGER_SIZE and stats.boxes[row].tag in ("tr", "tbody"):
            is_pager[stats.inside(row)] = True
    rest: Array = keep & ~is_pager
    return rest if rest.any() else keep
