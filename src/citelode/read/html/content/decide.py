"""From probabilities to a choice: a threshold, then rules for what a reader would miss or mind."""

import numpy as np

from citelode.read.html.content.bags import Array
from citelode.read.html.content.genre import Genre
from citelode.read.html.content.survey import Survey

_FURNITURE = (
    "named_navigation",
    "named_side",
    "named_sharing",
    "named_promotion",
    "named_byline",
    "named_form",
    "named_taxonomy",
)
_PLAIN_WORDS = 25
"""A page whose class names hold no more different words than this has no template to speak of."""
_STORY_LENGTH = 500
_STORY_MARGIN = 0.04


def decide(page: Survey, genre: Genre, probability: Array) -> Array:
    """Whether to keep each block."""
    claims_story = (genre.article or genre.dated) and not (genre.thread or genre.product or genre.manual)
    if claims_story and page.clean @ (probability > 0.5) > _STORY_LENGTH:
        probability = probability * ~page.within("named_comments")
    keep: Array = probability >= _threshold(page, probability)
    prose_share = page.clean @ keep / (page.weight @ keep)
    is_story = claims_story and prose_share > 0.4
    if is_story:
        keep = _bare_story(page, probability)
    is_manual = not is_story and not genre.thread and (genre.manual or np.count_nonzero(page.kind == "code") > 2)
    keep |= _missed_parts(page, probability, keep, is_manual)
    if is_story or prose_share > 0.7:
        keep &= (page.level == 0) | _is_followed(page, keep)
    if not is_story and page.box_names.variety <= _PLAIN_WORDS:
        keep |= unmarked(page)
    return keep


def post_starts(page: Survey, keep: Array) -> Array:
    """In a thread, the kept blocks that follow a dropped byline: each opens another person's post."""
    kept = np.flatnonzero(keep)
    bylines = np.cumsum((page.within("named_byline") | page.is_named("named_byline")) & ~keep)[kept]
    starts: Array = kept[1:][(np.diff(bylines) > 0) & (np.diff(page.container[kept]) != 0)]
    return starts


def unmarked(page: Survey) -> Array:
    """The blocks that nothing marks as furniture."""
    kept: Array = (
        ~page.is_beside
        & ~page.within(*_FURNITURE)
        & ((page.linked < 0.8) | (page.linked @ page.size > 0.8 * page.size.sum()))
    )
    return kept


def _threshold(page: Survey, probability: Array, margin: float = 0.0) -> float:
    """The probability above which a block raises the expected F1 of the whole: half of the best F1 within reach."""
    order = np.argsort(-probability)
    size = page.size[order] + 3
    found = np.cumsum(probability[order] * size)
    return float(min(np.max(found / (np.cumsum(size) + found[-1])) + margin, probability.max()))


def _bare_story(page: Survey, probability: Array) -> Array:
    """An article's running text, without the captions and links to other stories that are set into it."""
    is_text = page.kind == "text"
    is_caption = (page.within("in_figcaption") | page.is_named("named_caption")) & (page.size < 300)
    is_teaser = (page.linked > 0.5) & (page.size > 30) & ~page.within("in_item")
    needed = np.where(is_text & is_caption, 0.95, np.where(is_text & is_teaser, 0.9, 0.0))
    keep: Array = probability >= np.minimum(
        np.maximum(needed, _threshold(page, probability, _STORY_MARGIN)), probability.max()
    )
    return keep


def _missed_parts(page: Survey, probability: Array, keep: Array, is_manual: bool) -> Array:
    """Doubtful blocks whose loss would leave a hole: listings, tables, a list's items, a section's heading.

    In a manual, any doubtful block within the text.
    """
    kept = np.flatnonzero(keep)
    inside = (page.place > kept[0]) & (page.place < kept[-1])
    is_data = (page.kind == "code") | (page.kind == "table")
    is_central = inside | (page.size > 0.3 * page.size.sum()) | (page.kind == "code")
    data = is_data & (probability > np.where(is_central & ~page.is_beside, 0.05, 0.25))
    among_kept = page.mean_in(page.container, keep, page.weight) > 0.5
    items = (probability > 0.1) & (((page.tag == "li") & among_kept) | (is_manual & inside & unmarked(page)))
    headings = (page.level > 0) & (keep | data)[page.shifted(1)] & (probability > 0.2)
    missed: Array = data | items | headings
    return missed


def _is_followed(page: Survey, keep: Array) -> Array:
    """Whether something is kept soon after each block. A heading with nothing under it belonged to what was dropped."""
    body = np.append(0, np.cumsum(keep & (page.level == 0)))
    headings_ahead = np.append(0, np.cumsum(keep & (page.level > 0)))
    reach = np.minimum(page.place + 4, page.count)
    reach = np.minimum(reach + headings_ahead[reach] - headings_ahead[page.place + 1], page.count)
    followed: Array = body[reach] > body[page.place + 1]
    return followed
