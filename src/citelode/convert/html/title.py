"""A page's title: the heading that agrees best with the titles that it declares, or else one of those."""

import html
import itertools
import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from citelode.convert.html.blocks import Layout, TextBlock
from citelode.convert.html.structured_data import MAX_DECLARED_LENGTH, Genre, StructuredData
from citelode.core.text import one_line

_MAX_TITLE_LENGTH = 300

# A block's score is its agreement with a declared title (Dice's coefficient over words, from 0 to 1) plus one of these.
_MAIN_HEADING_BONUS = 0.6
_ONE_OF_MANY_BONUS = 0.0  # of a page that heads every section with an h1
_SECOND_LEVEL_BONUS = -0.15
_LOWER_LEVEL_BONUS = -0.3
_PLAIN_TEXT_BONUS = -0.4
_LINK_PENALTY = 0.1
_MIN_SCORE = 0.45
_MANY_MAIN_HEADINGS = 3
# Any main heading beats a vague declared title, but must share some words with one that is a whole headline.
_HEADLINE_WORDS = 6
_MIN_AGREEMENT_WITH_HEADLINE = 0.2
_MIN_DECLARED_WORDS = 2
_HEADINGS_AFTER_SITE_NAME = 10
"""The page's own heading is among the first so many after the site's."""

_SEPARATOR = re.compile(r" (?:[-|–—·•»«›/~]|::?|--) | ?[|｜] ?|(?<=[^\x00-\x7f])[_-](?=[^\x00-\x7f]{2})")
# The first branch is only a quicker way to match the usual word.
_WORD = re.compile(r" ?([a-z]++[^\W_]*+|[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]|[^\W_]+)")
_MANUAL_NAME = re.compile(
    r"\b(?:(?:documentation|docs|manual|handbook|user guide)(?: v?[\d.]{1,12})?|version [\d.]{1,12})$", re.IGNORECASE
)
_DIGITS = re.compile(r"v?\d++")
_API_SUFFIX = re.compile(r" \([^()]{1,80} API\)$")  # as javadoc writes it
_SITE_HEADING_NAME = re.compile(r"site-?(?:title|name)|logo|brand|menu-title|blog-?title|masthead", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Title:
    """What a page is called."""

    text: str
    block: int | None
    """The index of the headline: the block that shows the title, or stands in its place."""
    words: frozenset[str]
    """The words of every title that the page declares."""


def words_of(text: str) -> list[str]:
    """Lower-case words; in scripts without spaces, characters."""
    return _WORD.findall(text.lower())


def title_of(tree: LexborHTMLParser, data: StructuredData, layout: Layout, url: str, genre: Genre) -> Title:
    declared = _declared_titles(tree, data)
    site = _Site(data.first_meta("og:site_name", "application-name"), url)
    site.learn_name(declared, layout)
    bare = [site.strip_from(title) for title in declared]
    words = {title: words_of(title) for title in {*declared, *bare}}
    every_word = frozenset().union(*(words[title] for title in declared))
    headline = _headline(layout, words, bare, site)
    if headline is None:
        return Title(bare[0] if bare else "", None, every_word)
    # Sites that care for their declared title give it to Open Graph too. Elsewhere it is often a file's or node's name.
    if bare and "og:title" in data.meta and _is_declared_better(layout.blocks[headline], bare, genre):
        return Title(bare[0], headline, every_word)
    return Title(site.strip_suffix(one_line(layout.blocks[headline].text)), headline, every_word)


def _declared_titles(tree: LexborHTMLParser, data: StructuredData) -> list[str]:
    element = tree.css_first("title:not(svg title)")
    titles = [data.first_meta("og:title", "twitter:title"), element.text() if element else ""]
    titles += data.values("headline")[:1]
    lines = (one_line(html.unescape(title[:MAX_DECLARED_LENGTH]), _MAX_TITLE_LENGTH) for title in titles)
    return list(dict.fromkeys(filter(None, lines)))


def _key(text: str) -> str:
    """A text without what sites write in different ways: case, spaces and punctuation."""
    return "".join(words_of(text))


class _Site:
    """The names that a site goes by."""

    def __init__(self, declared_name: str, url: str) -> None:
        host = url.lower().partition("//")[2].partition("/")[0].replace("-", "").removeprefix("www.")
        self.keys = {_key(declared_name), host.replace(".", ""), *host.split(".")[:-1]} - {""}
        self._key_in_heading: str | None = None

    def is_called(self, text: str) -> bool:
        return _key(text) in self.keys

    def learn_name(self, declared: list[str], layout: Layout) -> None:
        """Blogs and manuals put the site's name in the first heading, and at one end of the declared title."""
        heading = next((block for block in layout.blocks if block.level == 1), None)
        if heading is None:
            return
        key = _key(heading.text)
        for title in declared:
            parts = _SEPARATOR.split(title.replace(": ", " | ", 1))
            if len(parts) < 2:
                continue
            parts = list(map(_key, parts))
            # The heading may leave out the version that the title gives.
            is_suffix = key == parts[-1] or (key != parts[0] and _DIGITS.sub("", key) == _DIGITS.sub("", parts[-1]))
            if not is_suffix and key != parts[0]:
                continue
            rest = "".join(parts[:-1] if is_suffix else parts[1:])
            if _heads_site(heading, layout, rest, is_suffix=is_suffix and ": " not in title):
                self.keys.add(key)
                self._key_in_heading = key

    def strip_suffix(self, heading: str) -> str:
        *parts, last = _SEPARATOR.split(heading)
        if parts and parts[0] and self.is_called(last):
            return heading.removesuffix(last).rstrip(" -|–—·")
        return heading

    def strip_from(self, title: str) -> str:
        """A declared title without the site's name."""
        prefix, colon, rest = title.partition(": ")
        if colon and _key(prefix) == self._key_in_heading:
            title = rest
        title = _API_SUFFIX.sub("", title)
        separators = list(_SEPARATOR.finditer(title))
        if not separators:
            return title
        first, last = separators[0], separators[-1]
        head, tail = title[: first.start()], title[last.end() :]
        if self.is_called(head) and not self.is_called(tail):
            return title[first.end() :] or title
        if _MANUAL_NAME.search(head) and not self.is_called(tail) and not _MANUAL_NAME.search(tail):
            return title  # the page's own name comes last
        without_tail = title[: last.start()]
        if self.is_called(tail) or _MANUAL_NAME.search(tail) or len(tail) <= len(without_tail) or "|" in last[0]:
            return without_tail.partition(" | ")[0] or title
        return title


def _heads_site(heading: TextBlock, layout: Layout, rest_of_title: str, is_suffix: bool) -> bool:
    """Whether a heading that is one end of the declared title names the site, and not the page."""
    box = layout.boxes[heading.box]
    parent = layout.boxes[box.parent]
    if _SITE_HEADING_NAME.search(layout.names_around(heading)):
        return True
    if is_suffix and _MANUAL_NAME.search(heading.text):
        return True
    if not is_suffix and not heading.link_characters and parent.tag != "header" and "header" not in parent.names:
        return False
    others = (block for block in layout.blocks[box.end :] if block.level)
    return any(_key(block.text) == rest_of_title for block in itertools.islice(others, _HEADINGS_AFTER_SITE_NAME))


def _headline(layout: Layout, words_by_title: dict[str, list[str]], bare: list[str], site: _Site) -> int | None:
    """The block that scores best against the declared titles, which are given with and without the site's name."""
    word_sets = list(map(set, words_by_title.values()))
    is_whole_headline = any(len(words_by_title[title]) >= _HEADLINE_WORDS for title in bare)
    min_agreement = _MIN_AGREEMENT_WITH_HEADLINE if is_whole_headline else 0.0
    # A block that is no heading counts if it is the title, or what follows the site's name and a colon.
    exact_texts = {*bare, *(title.partition(": ")[2] for title in bare)} - {""}
    candidates = [
        (index, block) for index, block in enumerate(layout.blocks) if block.level or block.text in exact_texts
    ]
    has_many = bool(bare) and sum(block.level == 1 for _, block in candidates) >= _MANY_MAIN_HEADINGS

    best, best_score = None, _MIN_SCORE
    for index, block in candidates:
        bonus = _bonus(block, has_many)
        if bonus + 1 <= best_score or len(block.text) > _MAX_TITLE_LENGTH:
            continue
        words = words_of(block.text)
        if not words or ("".join(words) in site.keys and block.text not in bare):
            continue
        agreement = max((_agreement(set(words), title_words) for title_words in word_sets), default=0.0)
        if block.text in exact_texts and not block.level:
            agreement = 1.0
        if agreement >= min_agreement and agreement + bonus > best_score:
            best, best_score = index, agreement + bonus
    return best


def _bonus(block: TextBlock, has_many_main_headings: bool) -> float:
    if block.level == 1:
        bonus = _ONE_OF_MANY_BONUS if has_many_main_headings else _MAIN_HEADING_BONUS
    elif block.level == 2:
        bonus = _SECOND_LEVEL_BONUS
    elif block.level:
        bonus = _LOWER_LEVEL_BONUS
    else:  # where every section has a main heading, the page's own name has to be set in another way
        bonus = _SECOND_LEVEL_BONUS if has_many_main_headings else _PLAIN_TEXT_BONUS
    return bonus - _LINK_PENALTY if block.link_characters else bonus


def _agreement(words: set[str], other: set[str]) -> float:
    return 2 * len(words & other) / (len(words) + len(other))


def _is_declared_better(headline: TextBlock, bare: list[str], genre: Genre) -> bool:
    """Whether the headline is the title with a label added, or does not say what the page is about."""
    if _key(headline.text) in map(_key, bare) or genre.manual or not headline.level:
        return False
    if headline.level > 1:
        return True
    words, declared_words = set(words_of(headline.text)), set(words_of(bare[0]))
    if words <= declared_words or len(declared_words) < _MIN_DECLARED_WORDS or genre.article or genre.dated:
        return False
    # Threads and shops head a page with its subject. Other pages often have a slogan there.
    has_subject = genre.thread or genre.product or genre.catalogue
    return words > declared_words or not has_subject
