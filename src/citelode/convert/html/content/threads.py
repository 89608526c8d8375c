"""The posts of a thread: every reply, each with who wrote it and when."""

import itertools
import re
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from citelode.convert.html.blocks import MAX_NAMES_LENGTH, TextBlock
from citelode.convert.html.content.bags import Array, positions_of
from citelode.convert.html.content.names import mask_of
from citelode.convert.html.content.stats import PageStats, Sum
from citelode.convert.html.parsed import ParsedPage
from citelode.convert.html.published import CLOCK_TIME
from citelode.core.dates import dates_in, parse_date

_NAMED_BYLINE = mask_of("named_byline")
_NAMED_REPLY = mask_of("named_comments", "named_thread")
_NAMED_POST = _NAMED_REPLY | mask_of("named_article", "in_article")
_IN_QUOTE = mask_of("in_quote")

# A reply needs this probability, if this share of the prose that is marked up like it is kept.
_REPLY_PROBABILITY = 0.15
_MIN_KEPT_TEMPLATE_SHARE = 0.3
_TEMPLATE_SMOOTHING = 100
"""In characters of prose: a template that holds little proves little."""

_MAX_BYLINE_SIZE = 120
_MAX_BYLINE_BLOCKS = 30
"""A post's author and date are looked for among so many blocks at its start, and then at its end."""
_MIN_POSTS = 2
_MIN_SHARE_IN_POSTS = 0.6
"""A page that does not call itself a thread is one if its posts hold this much of what is kept."""
_AUTHOR_NAME = re.compile(r"author|user-?_?name|nick|poster|creator|commenter|hnuser|\bfn\b|\buser\b")  # in lower case
_PROFILE_ADDRESS = re.compile(r"(?:^|/)(?:u|users?|members?|profile|people|author)[/?.]|viewprofile")
_RELATIVE_TIME = re.compile(r"\bago\b|\b(?:yesterday|today)\b|\bvor \d|\bil y a\b|\bhace \d|назад|前$", re.IGNORECASE)
_NOT_THE_POST_S_DATE = re.compile(r"join|regist|member since|last (?:seen|active|edit)|edited|\bseit\b", re.IGNORECASE)
_NO_NAME = re.compile(r"(?:edited|asked|answered) |[\d.,]{1,9}[KM]? (?:views|replies|posts)", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


@dataclass(frozen=True, slots=True)
class PostBlocks:
    """A post of a thread: the positions of its blocks, and of those that show its author and its date."""

    start: int
    end: int
    author: int
    date: int | None


def doubtful_replies(stats: PageStats, probability: Array, keep: Array) -> Array:
    """Blocks that are marked up like kept posts. A thread is read to its end."""
    doubtful: Array = _is_like_kept(stats, keep) & (probability > _REPLY_PROBABILITY)
    return doubtful


def _is_like_kept(stats: PageStats, keep: Array) -> Array:
    kept_prose = np.bincount(stats.template, np.where(keep, stats.prose, 0))
    kept_share = kept_prose / (np.bincount(stats.template, stats.prose) + _TEMPLATE_SMOOTHING)
    is_like: Array = kept_share[stats.template] > _MIN_KEPT_TEMPLATE_SHARE
    return is_like


def with_bylines(stats: PageStats, page: ParsedPage, keep: Array) -> tuple[Array, list[int]]:
    """`keep` with each post's author and date, and the indexes in the layout at which a post starts."""
    if not (page.genre.thread or _may_be_thread(stats, page, keep)):
        return keep, []
    timestamps = {timestamp.block: timestamp.value for timestamp in reversed(page.layout.timestamps)}
    posts = _posts(stats, timestamps, keep)
    if not (page.genre.thread or _make_a_thread(stats, posts, keep)):
        return keep, []

    is_text_of_post = _is_like_kept(stats, keep) & (stats.link_density < 1) & stats.has_tag("p")
    is_statistic = _is_statistic(stats)
    keep = keep.copy()
    starts = []
    for post in posts:
        inside = slice(post.start, post.end)
        keep[inside] |= is_text_of_post[inside]
        if not keep[inside].any():
            continue
        author_box = stats.enclosure[post.author]
        if not stats.sum_in_box[Sum.PROSE, author_box]:
            profile = stats.inside(author_box)
            keep[profile] &= ~is_statistic[profile]
        keep[post.author] = True
        if post.date is not None:
            keep[post.date] = True
            _spell_out_date(stats.blocks[post.date], timestamps.get(stats.layout_index[post.date], ""))
        starts.append(int(stats.layout_index[inside][keep[inside]][0]))
    return keep, starts


def _may_be_thread(stats: PageStats, page: ParsedPage, keep: Array) -> bool:
    """A quick test that spares most pages the search for posts."""
    if page.genre.manual or np.count_nonzero(stats.is_named(_NAMED_BYLINE) | (stats.link_count > 0)) < _MIN_POSTS:
        return False
    names = _NAMED_REPLY if page.genre.article or page.genre.dated else _NAMED_POST
    return stats.weight_of(keep & stats.is_within(names)) >= _MIN_SHARE_IN_POSTS * stats.weight_of(keep)


def _make_a_thread(stats: PageStats, posts: list[PostBlocks], keep: Array) -> bool:
    """Whether dated posts hold most of what is kept. Those with a linked heading are the teasers of a blog."""
    if len(posts) < _MIN_POSTS:
        return False
    is_teaser = stats.is_heading & (stats.link_density > 0) & ~stats.is_named(_NAMED_BYLINE)
    in_posts = np.zeros(stats.count, bool)
    for post in posts:
        if post.date is not None and not is_teaser[post.start : post.end].any():
            in_posts[post.start : post.end] = True
    return stats.weight_of(keep & in_posts) >= _MIN_SHARE_IN_POSTS * stats.weight_of(keep)


def _posts(stats: PageStats, stamped: Container[int], keep: Array) -> list[PostBlocks]:
    """A post is the smallest box that holds an author's name and kept text, or another box of the same template."""
    authors = _authors(stats)
    is_text = keep & ~stats.is_named(_NAMED_BYLINE) & ~stats.is_heading & (stats.link_density < 1)
    is_text &= ~_is_statistic(stats)
    is_text[authors] = False
    holds_text = stats.sum_by_box(is_text) > 0

    # Climb from every author at once.
    boxes = stats.box[authors]
    while not holds_text[boxes].all() and boxes.any():
        boxes = np.where(holds_text[boxes], boxes, stats.parent[boxes])
    boxes = positions_of(np.bincount(boxes))  # each once; `np.unique` takes longer to load than a page to convert
    # A box that holds other posts is the thread, reached from a name outside any post. But a reply may hold replies.
    is_last_inside = np.append(stats.start[boxes[1:]] >= stats.end[boxes[:-1]], True)[: len(boxes)]
    templates = stats.box_template[boxes[is_last_inside]]
    is_post = (np.bincount(templates, minlength=len(stats.boxes))[stats.box_template] > 0) & (stats.text_share < 1)
    is_post[boxes] |= (stats.box_flags[boxes] & _NAMED_POST > 0) & (stats.text_share[boxes] < _MIN_SHARE_IN_POSTS)

    posts: list[PostBlocks] = []
    for box in positions_of(is_post):
        start, end = int(stats.start[box]), int(stats.end[box])
        names = authors[authors.searchsorted(start) : authors.searchsorted(end)][:_MAX_BYLINE_BLOCKS].tolist()
        if not names or (posts and posts[-1].author in names):
            continue
        date = _date_of_post(stats, stamped, names[0], start, end)
        # A post that is signed below its text may name its last editor first. The author follows the date.
        if date is not None and is_text[start : names[0]].any():
            names = [name for name in names if name >= date] or names
        posts.append(PostBlocks(start, end, names[0], date))
    return posts


def _is_statistic(stats: PageStats) -> Array:
    """Forums set a user's day of joining and count of posts as a list of definitions."""
    is_statistic: Array = (stats.is_term | stats.has_tag("dd")) & (stats.prose == 0)
    return is_statistic


def _authors(stats: PageStats) -> Array:
    """The positions of the blocks that name a user."""
    authors = []
    is_short = (stats.size > 1) & (stats.size <= _MAX_BYLINE_SIZE)
    for position in positions_of(is_short & ~stats.is_within(_IN_QUOTE)).tolist():
        block = stats.blocks[position]
        is_named = _AUTHOR_NAME.search(stats.names_of(position), 0, MAX_NAMES_LENGTH)
        is_mention = stats.boxes[block.box].tag == "p" and (stats.is_sentence[position] or "@" in block.text)
        links_to_profile = not is_mention and _PROFILE_ADDRESS.search(block.first_target)
        if (is_named or links_to_profile) and not _NO_NAME.match(block.text):
            authors.append(position)
    return np.array(authors, int)


def _date_of_post(stats: PageStats, stamped: Container[int], author: int, start: int, end: int) -> int | None:
    """Beside the author there is often the day that they joined, so a date with a link or a time of day comes first."""
    head = range(start, min(start + _MAX_BYLINE_BLOCKS, end))
    foot = range(max(head.stop, end - _MAX_BYLINE_BLOCKS), end)
    fallback = None
    for position in itertools.chain(head, foot):
        block = stats.blocks[position]
        if len(block.text) > _MAX_BYLINE_SIZE or _NOT_THE_POST_S_DATE.search(block.text):
            continue
        # An empty `time` element is for machines, and its block may be anything.
        is_stamped = stats.layout_index[position] in stamped and (position == author or _DIGIT.search(block.text))
        if not is_stamped and (stats.is_sentence[position] or not _shows_date(block.text)):
            continue
        if position > start and _NOT_THE_POST_S_DATE.match(stats.blocks[position - 1].text[:_MAX_BYLINE_SIZE]):
            continue
        if is_stamped or block.link_count or CLOCK_TIME.search(block.text):
            return position
        if fallback is None and stats.boxes[block.box].tag != "dd":
            fallback = position
    return fallback


def _shows_date(text: str) -> bool:
    return bool(_RELATIVE_TIME.search(text)) or any(dates_in(text, month_first=True))


def _spell_out_date(block: TextBlock, timestamp: str) -> None:
    """ "3 days ago" means nothing in a copy of the page, so the day is added if the markup has it."""
    date = parse_date(timestamp) if timestamp and not _YEAR.search(block.text) else None
    if date and block.pieces:
        block.pieces += (f" ({date.isoformat()})",)
