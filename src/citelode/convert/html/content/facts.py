"""Short blocks that the model takes for boilerplate, but that hold a page's facts: prices, labelled values, quotations.

Each is a few words, so losing it costs little F1 and the model learned to drop it. A reader loses the answer.
"""

import re

import numpy as np

from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.names import mask_of
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.parsed import ParsedPage
from citelode.convert.html.structured_data import declared_prices, significant_digits

_IN_QUOTE = mask_of("in_quote")
_CAPTION = mask_of("in_figcaption", "named_caption", "named_promotion")
_MAX_POST_BLOCKS = 8
"""A post has a few lines, its author and its date. A longer box is a section or a widget."""
_MAX_POST_LINK_DENSITY = 0.7
"""Sites also set "Read more" links as quotations."""
_NOT_A_RECORD = mask_of("named_navigation", "named_byline", "named_taxonomy", "named_sharing", "named_side")

_CURRENCY = r"(?:[$€£¥₹₩₽₺]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|kr|zł|Kč|Rs)\b\.?|円|元)"
_PRICE = re.compile(rf"{_CURRENCY} ?(\d[\d.,]*+)|(?<![\d.,])(\d[\d.,]*+)(?:-|–)? ?{_CURRENCY}")
_NOT_THE_PRICE = re.compile(r"shipping|delivery|orders? over|versand|livraison", re.IGNORECASE)
_MAX_PRICE_SIZE = 100
"""A longer block is a sentence that names a sum."""
_PRICE_REACH = 12
"""A product's price is among so many blocks after its name. Further on stand the prices of other products."""

_MAX_VALUE_SIZE = 120
_MIN_VALUES = 3
"""One or two are a credit or a control: "Photo: …", "Sort by: …"."""
_LABEL_NAME = re.compile(r"label|key|name|term|caption")
_VALUE_NAME = re.compile(r"val(?:ue)?\b|data\b")
_LABEL_AND_VALUE = re.compile(r"[^\W\d][^:.]{1,30}: \S")


def prices(stats: PageStats, page: ParsedPage) -> Array:
    """The price of the product that a page is about: the one that it declares, or else the first under its name."""
    found = np.zeros(stats.count, bool)
    if stats.headline is None:
        return found
    declared = declared_prices(page.data)
    end = stats.count if declared else stats.headline + _PRICE_REACH
    may_be_price = (stats.size <= _MAX_PRICE_SIZE) & (stats.link_density < 1) & ~stats.is_repeat
    amounts = {
        position: _amounts_in(stats.blocks[position].text)
        for position in positions_of(may_be_price[:end]).tolist()
        if position > stats.headline
    }
    confirmed = [position for position, shown in amounts.items() if shown & declared]
    near = [position for position, shown in amounts.items() if shown and position < stats.headline + _PRICE_REACH]
    for first in (confirmed or near)[:1]:
        beside = (first - 1, first, first + 1)  # the former price stands beside the present one
        found[[position for position in beside if amounts.get(position)]] = True
    return found


def _amounts_in(text: str) -> set[str]:
    """The significant digits of each price."""
    if _NOT_THE_PRICE.search(text):
        return set()
    return {significant_digits(before or after) for before, after in _PRICE.findall(text)} - {""}


def labelled_values(stats: PageStats, keep: Array) -> Array:
    """Rows of a name and its value, when several stand together within the content."""
    # The content reaches from the headline to the end of the box that its last block is in.
    first, last = positions_of(keep)[[0, -1]]
    start = first if stats.headline is None else min(first, stats.headline)
    is_within = (stats.position >= start) & (stats.position < stats.end[stats.enclosure[last]])
    is_short = (stats.size <= _MAX_VALUE_SIZE) & (stats.link_density < 1) & ~stats.is_heading
    is_candidate = is_within & is_short & ~stats.in_boilerplate & ~stats.is_within(_NOT_A_RECORD)
    rows_by_record: dict[int, list[slice]] = {}
    for position in positions_of(is_candidate[:-1]).tolist():
        size = _row_size(stats, position)
        if size:
            box = stats.enclosure[position]
            record = stats.wider[box] if stats.block_count[box] == size else box
            rows_by_record.setdefault(record, []).append(slice(position, position + size))
    found = np.zeros(stats.count, bool)
    for record, rows in rows_by_record.items():
        in_rows = sum(row.stop - row.start for row in rows)
        if len(rows) >= _MIN_VALUES and 2 * in_rows > stats.block_count[record]:
            for row in rows:
                found[row] = True
    return found


def _row_size(stats: PageStats, position: int) -> int:
    """How many blocks the labelled value at `position` takes: one, two, or none if there is no such thing."""
    block, following = stats.blocks[position : position + 2]
    names = stats.names_of(position)
    is_label = _LABEL_NAME.search(names)
    if _LABEL_AND_VALUE.match(block.text) or (is_label and _VALUE_NAME.search(names)):
        return 1
    box = stats.enclosure[position]
    is_pair = stats.start[box] == position and stats.block_count[box] == 2
    has_value = _VALUE_NAME.search(stats.names_of(position + 1)) or (is_pair and any(map(str.isdigit, following.text)))
    is_row = block.kind == "term" or block.text.endswith(":") or (is_label and has_value)
    return 2 if is_row and stats.size[position + 1] <= _MAX_VALUE_SIZE and stats.link_density[position + 1] < 1 else 0


def quotations(stats: PageStats, keep: Array) -> Array:
    """What the text quotes or announces with a colon, such as a post that is embedded from another site."""
    found = np.zeros(stats.count, bool)
    is_quoted = stats.is_within(_IN_QUOTE) & ~stats.in_boilerplate
    is_statement = (stats.content_prose > 0) & ~stats.is_within(_CAPTION) & ~stats.is_heading
    for position in positions_of(keep[stats.previous] & stats.is_between(keep) & (is_quoted | ~keep)).tolist():
        is_announced = stats.blocks[position - 1].text.endswith((":", "：")) and stats.prose[position - 1] > 0
        if not is_announced and (is_quoted[position - 1] or not is_quoted[position]):
            continue
        box = stats.enclosure[position]
        post = slice(position, stats.end[box] if stats.start[box] == position else position + 1)
        is_teaser = np.average(stats.link_density[post], weights=stats.size[post]) > _MAX_POST_LINK_DENSITY
        if post.stop - post.start <= _MAX_POST_BLOCKS and not is_teaser:
            found[post] = is_quoted[post] | is_statement[post]
    return found
