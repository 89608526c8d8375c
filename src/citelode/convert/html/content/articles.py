"""An article's running text: without its pictures' credits and the other stories set into it."""

import re

import numpy as np

from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.names import mask_of
from citelode.convert.html.content.stats import PageStats, Sum
from citelode.convert.html.title import Title, words_of

_IN_CAPTION = mask_of("in_figcaption")
_NAMED_CAPTION = mask_of("named_caption")
_IN_ITEM = mask_of("in_item")
_NAMED_INSERT = mask_of("named_caption", "named_related")  # not "widget": page builders call every box that

# Captions and teasers stand within the running text and look like it, so they need more than the page's threshold.
_MAX_CAPTION_SIZE = 300
_CAPTION_PROBABILITY = 0.95
_TEASER_LINK_DENSITY = 0.5
_MIN_TEASER_SIZE = 30
_TEASER_PROBABILITY = 0.9
_TRAILING_LINK_DENSITY = 0.7
"""After the last paragraph, a line with so much of its text in links is no part of the article."""
_TEASER_LABEL = re.compile(r"(?:read (?:more|also|next)|also read|related|lesen sie auch|lire aussi)\b", re.IGNORECASE)

# A caption that is numbered or gives a quantity states a fact. Others say who is in the picture, and who took it.
_NUMBERED_CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)?|Table|Chart|Exhibit|Graph|Abb(?:ildung|\.)|Tabelle|Figura|图|表) ?\d"
)
_QUANTITY = re.compile(r"(?<![\w/.-])(?!(?:19|20)\d\d\b)\d[\d.,]{0,15}+(?:%| [a-zäöüé])|[$€£]\d")  # but not a year
_CREDIT = re.compile(r"©|\(|\b(?:photo|foto|image|picture|credit|getty|reuters|courtesy|shutterstock)", re.IGNORECASE)
_MIN_FACT_SIZE = 30

# Other stories: several items in a box that is marked as something extra, and is off the article's subject.
_MIN_INSERTED_ITEMS = 3
_MIN_PROSE_AROUND_INSERT = 300
_MAX_ON_SUBJECT_SHARE = 0.2
_STEM_LENGTH = 5
"""Words of the title that are this long tell its subject, and are compared by so many letters."""
_MAX_INSERTS = 10
"""Each is read whole, and they may be nested."""
_INSERT_HEADING = re.compile(
    r"^(?:more|other|related|latest|top) (?:stories|news|articles|posts|headlines|from)\b|^most (?:read|popular|viewed)"
    r"|^trending|^you (?:may|might) (?:also )?like|^recommended for you|^read next|\bin (?:pictures|photos)$",
    re.IGNORECASE,
)


def body(stats: PageStats, probability: Array, threshold: float) -> Array:
    """Whether each block is part of the article."""
    is_caption = stats.is_text & (stats.is_within(_IN_CAPTION) | stats.is_named(_NAMED_CAPTION))
    is_teaser = stats.is_text & (stats.link_density > _TEASER_LINK_DENSITY) & (stats.size > _MIN_TEASER_SIZE)
    needed = np.full(stats.count, threshold)
    needed[is_teaser & ~stats.is_within(_IN_ITEM)] = max(_TEASER_PROBABILITY, threshold)
    needed[is_caption & (stats.size < _MAX_CAPTION_SIZE)] = max(_CAPTION_PROBABILITY, threshold)
    keep: Array = probability >= np.minimum(needed, probability.max())

    for position in positions_of(keep & is_teaser & stats.is_between(keep)):
        keep[position] = not _TEASER_LABEL.match(stats.blocks[position].text)
    for position in reversed(positions_of(keep)[1:]):  # the links that follow the last paragraph
        if not stats.is_text[position] or stats.link_density[position] < _TRAILING_LINK_DENSITY:
            break
        keep[position] = False
    for position in positions_of(is_caption & ~keep & stats.is_between(keep) & ~stats.in_boilerplate):
        keep[position] = not stats.is_repeat[position] and _states_fact(stats.blocks[position].text)
    return keep


def _states_fact(caption: str) -> bool:
    if _NUMBERED_CAPTION.match(caption):
        return True
    statement = _CREDIT.split(caption[:_MAX_CAPTION_SIZE], maxsplit=1)[0]
    return len(statement) >= _MIN_FACT_SIZE and bool(_QUANTITY.search(statement))


def drop_other_stories(stats: PageStats, title: Title, keep: Array, trusts_names: bool) -> None:
    """Outside an article a carousel may be the content, so only a heading such as "Most read" counts there."""
    stems = {word[:_STEM_LENGTH] for word in words_of(title.text) if len(word) >= _STEM_LENGTH}
    if not stems or stats.headline is None:
        return
    for box in _inserts(stats, stats.headline, keep, trusts_names):
        inside = stats.inside(box)
        prose_around = stats.prose[keep].sum() - stats.prose[inside][keep[inside]].sum()
        if prose_around < _MIN_PROSE_AROUND_INSERT:
            continue
        texts = [block.text.lower() for block in stats.blocks[inside]]
        on_subject = [text for text in texts if any(stem in text for stem in stems)]
        if len(on_subject) < _MAX_ON_SUBJECT_SHARE * np.count_nonzero(stats.prose[inside]):
            keep[inside] = False
            # The model may have taken the long insert for the article, and its paragraphs for the extras.
            beside = (stats.enclosure == stats.wider[box]) & stats.has_tag("p") & (stats.content_prose > 0)
            keep |= beside & stats.is_sentence


def _inserts(stats: PageStats, headline: int, keep: Array, trusts_names: bool) -> list[int]:
    """The boxes below the headline that hold several kept items, and are named or headed as something extra."""
    has_items = stats.sum_by_box(keep & (stats.prose > 0)) >= _MIN_INSERTED_ITEMS
    inserts = []
    for box in positions_of(has_items & (stats.start > headline)).tolist():
        first = stats.blocks[stats.start[box]]
        is_headed = first.level and _INSERT_HEADING.search(first.text)
        is_named = stats.box_flags[box] & _NAMED_INSERT and stats.sum_in_box[Sum.HEADINGS, box] >= _MIN_INSERTED_ITEMS
        if is_headed or (trusts_names and is_named):
            inserts.append(box)
    return inserts[:_MAX_INSERTS]
