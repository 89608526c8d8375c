"""From probabilities to a choice: a threshold, then rules for what a reader would miss or mind.

The constants were chosen by cross-validation on the labelled pages. Where a rule lowers the probability that a block
needs, the reason is that losing the block costs a reader more than its few words cost the F1.
"""

import numpy as np

from citelode.convert.html.content import articles, facts, manuals, navigation, threads
from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.names import mask_of
from citelode.convert.html.content.stats import PageStats, prefix_sums
from citelode.convert.html.parsed import ParsedPage

_COMMENTS = mask_of("named_comments")
_MARKED_BOILERPLATE = mask_of(
    "named_navigation", "named_side", "named_sharing", "named_promotion", "named_byline", "named_form", "named_taxonomy"
)

_LIKELY = 0.5
_BLOCK_OVERHEAD = 3
"""Added to each block's size, since even an empty line costs the reader something."""
_NAVIGATION_LINK_DENSITY = 0.8
"""A block with more of its text in links than this leads elsewhere, and says nothing itself."""
_MAX_PLAIN_PAGE_WORDS = 25
"""A page whose class names hold no more different words than this has no template to speak of."""

# Articles.
_MIN_ARTICLE_PROSE = 500
"""With less, the comments may be all that there is to read."""
_MIN_ARTICLE_PROSE_SHARE = 0.4
"""Shops and portals call themselves articles too, but are mostly labels."""
_ARTICLE_MARGIN = 0.04
"""An article's body is easy to tell, so the doubtful blocks around it are mostly not part of it."""

# Listings, tables and list items, whose loss would leave a hole.
_DATA_PROBABILITY = 0.25
_CENTRAL_DATA_PROBABILITY = 0.05
_ITEM_PROBABILITY = 0.1
_MIN_KEPT_LIST_SHARE = 0.5

# Headings.
_HEADING_PROBABILITY = 0.2
_HEADING_REACH = 3
"""A heading stays if one of the next so many blocks does, other headings aside."""
_MOSTLY_PROSE_SHARE = 0.7
"""In a page of less prose, such as a list of products, headings may be the content."""


def blocks_to_keep(stats: PageStats, page: ParsedPage, probability: Array) -> Array:
    """Whether to keep each block."""
    return _with_labels(stats, navigation.without_pagers(stats, _content(stats, page, probability)))


def _content(stats: PageStats, page: ParsedPage, probability: Array) -> Array:
    """The blocks above the threshold, mended by the rules for the page's genre."""
    genre = page.genre
    claims_article = (genre.article or genre.dated) and not (genre.thread or genre.product or genre.manual)
    if claims_article and stats.content_prose[probability > _LIKELY].sum() > _MIN_ARTICLE_PROSE:
        probability = np.where(stats.is_within(_COMMENTS), 0, probability)
    threshold = _best_threshold(stats, probability)
    keep: Array = probability >= min(threshold, probability.max())

    prose_share = stats.content_prose[keep].sum() / stats.weight_of(keep)
    is_article = claims_article and prose_share > _MIN_ARTICLE_PROSE_SHARE
    if is_article:
        keep = articles.body(stats, probability, threshold + _ARTICLE_MARGIN)
    keep |= _doubtful_data(stats, probability, keep) | _doubtful_items(stats, probability, keep)
    if genre.thread:
        keep |= threads.doubtful_replies(stats, probability, keep)
    elif not is_article and manuals.is_manual(stats, page, keep):
        return manuals.whole_text(stats, page, probability, keep)
    else:
        keep |= facts.quotations(stats, keep)
        if not is_article and not genre.catalogue:  # whose filters look like labelled values
            keep |= facts.labelled_values(stats, keep)
        if not is_article or genre.product:
            keep |= facts.prices(stats, page)
    keep |= _headings_of_kept_text(stats, probability, keep)
    if is_article or prose_share > _MOSTLY_PROSE_SHARE:
        keep &= ~_is_empty_heading(stats, keep)
    if not is_article and stats.names.distinct_words(len(stats.boxes)) <= _MAX_PLAIN_PAGE_WORDS:
        keep |= not_marked_as_boilerplate(stats)
    if not (genre.thread or genre.product or genre.catalogue):
        articles.drop_other_stories(stats, page.title, keep, trusts_names=claims_article)
    return keep


def not_marked_as_boilerplate(stats: PageStats) -> Array:
    """The choice without a model. Links go too, unless the page is a list of them."""
    unmarked: Array = ~stats.in_boilerplate & ~stats.is_within(_MARKED_BOILERPLATE)
    if np.average(stats.link_density, weights=stats.size) <= _NAVIGATION_LINK_DENSITY:
        unmarked &= stats.link_density < _NAVIGATION_LINK_DENSITY
    return unmarked


def _best_threshold(stats: PageStats, probability: Array) -> float:
    """The probability above which a block raises the expected F1 of the whole: half of the best F1 within reach."""
    order = (-probability).argsort()
    size = stats.size[order] + _BLOCK_OVERHEAD
    expected_found = (probability[order] * size).cumsum()
    expected_wanted = expected_found[-1]
    half_f1 = expected_found / (size.cumsum() + expected_wanted)
    return float(half_f1.max())


def _doubtful_data(stats: PageStats, probability: Array, keep: Array) -> Array:
    """The listings and tables that fell short of the threshold, but not by far."""
    is_central = stats.is_between(keep) & ~stats.in_boilerplate
    needed = np.where(is_central, _CENTRAL_DATA_PROBABILITY, _DATA_PROBABILITY)
    doubtful: Array = (stats.is_code | stats.is_table) & (probability > needed)
    return doubtful


def _doubtful_items(stats: PageStats, probability: Array, keep: Array) -> Array:
    """The other items of a list that is mostly kept."""
    is_in_kept_list = stats.mean_in(stats.enclosure, keep, stats.weight) > _MIN_KEPT_LIST_SHARE
    doubtful: Array = stats.has_tag("li") & is_in_kept_list & (probability > _ITEM_PROBABILITY)
    return doubtful


def _headings_of_kept_text(stats: PageStats, probability: Array, keep: Array) -> Array:
    headings: Array = (stats.is_heading | stats.is_term) & keep[stats.next] & (probability > _HEADING_PROBABILITY)
    return headings


def _with_labels(stats: PageStats, keep: Array) -> Array:
    """The label of a tab or an admonition goes with what it names. A listing's language is on its fence already."""
    for position, block in enumerate(stats.blocks):
        if block.is_label:
            keep[position] = keep[stats.next[position]]
    for position in positions_of(keep & stats.is_text & stats.is_code[stats.next]).tolist():
        if stats.blocks[position].text.lower() in (stats.blocks[position + 1].language, "copy"):
            keep[position] = False
    return keep


def _is_empty_heading(stats: PageStats, keep: Array) -> Array:
    """Headings with nothing kept soon after them. They belonged to what was dropped."""
    text_before = prefix_sums(keep & ~stats.is_heading)
    headings_before = prefix_sums(keep & stats.is_heading).astype(int)
    start = stats.position + 1
    end = np.minimum(start + _HEADING_REACH, stats.count)
    end = np.minimum(end + headings_before[end] - headings_before[start], stats.count)
    empty: Array = stats.is_heading & (text_before[end] == text_before[start])
    return empty
