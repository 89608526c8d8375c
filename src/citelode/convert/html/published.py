"""When a page was published: what it declares, else what it shows by its headline. Never a guess."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from citelode.convert.html.blocks import Layout, TextBlock, Timestamp
from citelode.convert.html.parsed import ParsedPage
from citelode.convert.html.structured_data import StructuredData, is_article
from citelode.core.dates import dates_in, parse_date
from citelode.core.urls import host_of

_PUBLISHED_META = """
article:published_time og:article:published_time og:published_time datepublished citation_publication_date
citation_date citation_online_date dc.date.issued dcterms.issued parsely-pub-date sailthru.date pubdate publishdate
publish_date publish-date published_date published_time published_at publication_date article:published
article.published article_date_original originalpublicationdate cxenseparse:recs:publishtime og:pubdate
og:publish_date og:release_date bt:pubdate prism.publicationdate
""".split()  # noqa: SIM905
_DATED_META = """
date dc.date dcterms.date dc.date.created dcterms.created datecreated created article:created
""".split()  # noqa: SIM905
_MODIFIED_META = """
article:modified_time og:updated_time datemodified dcterms.modified dc.date.modified lastmod
""".split()  # noqa: SIM905

_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)([/-]?)(\d\d|[a-z]{3})\2(\d\d)(?:/|(?<=/\d\d)[_.-]|$)")
_SAYS_MODIFIED = re.compile(
    r"updat|modifi|edited|revis|reviewed|aktuali|geändert|\bstand\b|mis à jour|actuali|atuali|aggiorn|bijgewerkt"
    r"|обновл|güncel|更新|수정",
    re.IGNORECASE,
)
_SAYS_PUBLISHED = re.compile(
    r"publi|posted|written|created|asked|started|veröffentlicht|erstellt|geschrieben|\bvom\b|pubblica|geplaatst|опубликов"
    r"|发布|發布|公開|投稿|입력",
    re.IGNORECASE,
)
# The date of something else than the page.
_SAYS_OTHER = re.compile(
    r"join|regist|founded|member|since|born|until|expire|deadline|effective|retrieved|accessed|©|\bseit\b",
    re.IGNORECASE,
)
_NAMED_DATE = re.compile(r"(?<!up)date|datum|time(?!line)|publish|posted|byline|meta|fecha", re.IGNORECASE)

_MICRODATA = '[itemprop~="datePublished"], [itemprop~="dateCreated"], [property$="datePublished"]'
CLOCK_TIME = re.compile(r"\d:\d\d")

_DAY_FIRST_DOMAINS = ("uk", "au", "nz", "in", "ie", "za", "eu")
_MONTH_FIRST_DOMAINS = ("us", "gov", "edu")
_MAYBE_MONTH_FIRST_LANGUAGES = ("", "en", "en-US", "en-CA", "en-PH")

# Lengths of blocks, in characters.
_MAX_DATE_LINE_LENGTH = 70  # a date with little else
_MIN_PARAGRAPH_LENGTH = 100
_MAX_BYLINE_LENGTH = 140
_LABEL_REACH = 30
"""So many characters before a date may say what it dates."""

# Where bylines stand, from the labelled pages: mostly just below the headline, and otherwise just above it.
_BLOCKS_BELOW_HEADLINE = 14
_CHARACTERS_BELOW_HEADLINE = 600
_BLOCKS_ABOVE_HEADLINE = 5
_CHARACTERS_ABOVE_HEADLINE = 150
_BLOCKS_OUTSIDE_CONTENT = 6
_BLOCKS_AT_CONTENT_START = 8
_BLOCKS_AT_CONTENT_END = 3


@dataclass(frozen=True, slots=True)
class _ShownDate:
    """A date in the page's text."""

    date: datetime.date
    is_update: bool
    """It is called the date of an update."""
    is_marked: bool
    """Its words or markup say that it dates something."""
    is_alone: bool
    """Little else is in its block."""


def publication_date(page: ParsedPage, main: Sequence[int]) -> datetime.date | None:
    """The day of publication; failing that, the day of the last update, if the page shows one.

    In order of trust: the declared date, unless the address or an earlier byline corrects it; the address; a date by
    the headline; one that is marked as such at either end of the content; the last update.
    """
    month_first = _is_month_first(page.language, page.url)
    declared = _first_date(_declared_dates(page.tree, page.data), month_first)
    in_address = _date_in_address(page.url) or _date_in_address(page.data.first_meta("og:url"))
    if in_address and (declared is None or abs((declared - in_address).days) <= 1):
        return in_address  # the site's own calendar day, where a time stamp may be in UTC

    by_headline = _dates_shown(page.layout, _blocks_around_headline(page.layout, page.title.block, main), month_first)
    in_bylines = [shown for shown in by_headline if not shown.is_update]
    if declared:
        return _checked_against_bylines(declared, in_bylines)
    if in_bylines:
        return in_bylines[0].date

    at_edges = _dates_shown(page.layout, _blocks_around_content(page.layout, main), month_first)
    at_edges = [shown for shown in at_edges if shown.is_marked and shown.is_alone]
    fallbacks = [*(shown for shown in at_edges if not shown.is_update), *by_headline, *at_edges]
    if fallbacks:
        return fallbacks[0].date
    if page.data.first_meta("og:type") == "article" or any(map(is_article, page.data.objects)):
        return _first_date([*page.data.values("dateModified"), page.data.first_meta(*_MODIFIED_META)])
    return None


def _first_date(values: Iterable[str], month_first: bool | None = None) -> datetime.date | None:
    return next(filter(None, (parse_date(value, month_first) for value in values)), None)


def _declared_dates(tree: LexborHTMLParser, data: StructuredData) -> Iterator[str]:
    """What the page tells machines, most trusted first."""
    yield from (data.meta[name] for name in _PUBLISHED_META if name in data.meta)
    yield from data.values("datePublished")
    may_have_microdata = b"datePublished" in tree.raw_html or b"dateCreated" in tree.raw_html  # quicker than a query
    node = tree.css_first(_MICRODATA) if may_have_microdata else None
    if node is not None:
        yield node.attributes.get("content") or node.attributes.get("datetime") or node.text()
    yield from (data.meta[name] for name in _DATED_META if name in data.meta)
    yield from data.values("dateCreated")
    yield from data.values("uploadDate")


def _checked_against_bylines(declared: datetime.date, in_bylines: list[_ShownDate]) -> datetime.date:
    """Sites that migrate or rebuild stamp every page anew, but the byline keeps the true day."""
    if not in_bylines or any(shown.date == declared for shown in in_bylines):
        return declared
    nearest = in_bylines[0]
    if nearest.is_alone and (declared - nearest.date).days > 1:
        return nearest.date
    return declared


def _date_in_address(url: str) -> datetime.date | None:
    match = _IN_ADDRESS.search(url)
    if match is None:
        return None
    year, _separator, month, day = match.groups()
    return parse_date(f"{year}-{month}-{day}")


def _is_month_first(language: str, url: str) -> bool | None:
    """How the page's readers take 03/04/2020, if that can be told."""
    if language not in _MAYBE_MONTH_FIRST_LANGUAGES:
        return False
    domain = host_of(url).rpartition(".")[2]
    if domain in _DAY_FIRST_DOMAINS:
        return False
    if language == "en-US" or domain in _MONTH_FIRST_DOMAINS:
        return True
    return None


def _blocks_around_headline(layout: Layout, headline: int | None, main: Sequence[int]) -> list[int]:
    """The blocks where a byline stands: below the headline, then above it. Without one, the first paragraph serves."""
    if headline is None:
        paragraphs = (index for index in main if len(layout.blocks[index].text) > _MIN_PARAGRAPH_LENGTH)
        origin = first_below = next(paragraphs, main[0] if main else 0)
    else:
        origin, first_below = headline, headline + 1
    below = range(first_below, min(origin + _BLOCKS_BELOW_HEADLINE + 1, len(layout.blocks)))
    above = reversed(range(max(origin - _BLOCKS_ABOVE_HEADLINE, 0), origin))
    return [*_within(layout, below, _CHARACTERS_BELOW_HEADLINE), *_within(layout, above, _CHARACTERS_ABOVE_HEADLINE)]


def _within(layout: Layout, indexes: Iterable[int], characters: int) -> Iterator[int]:
    """The blocks that start within so many characters."""
    for index in indexes:
        if characters < 0:
            return
        yield index
        characters -= len(layout.blocks[index].text)


def _blocks_around_content(layout: Layout, main: Sequence[int]) -> list[int]:
    """The blocks at the start of the content and at its foot."""
    if not main:
        return []
    first, last, count = main[0], main[-1], len(layout.blocks)
    start = range(max(first - _BLOCKS_OUTSIDE_CONTENT, 0), min(first + _BLOCKS_AT_CONTENT_START, count))
    foot = range(max(last - _BLOCKS_AT_CONTENT_END, start.stop), min(last + _BLOCKS_OUTSIDE_CONTENT + 1, count))
    return [*start, *foot]


def _dates_shown(layout: Layout, indexes: Iterable[int], month_first: bool | None) -> list[_ShownDate]:
    """The dates in those of these blocks that may be bylines, but for the dates of something else."""
    found = []
    for index in indexes:
        block = layout.blocks[index]
        if block.kind == "code" or len(block.text) > _MAX_BYLINE_LENGTH:
            continue
        stamps = [stamp for stamp in layout.timestamps if stamp.block == index]
        for date, label, names in _labelled_dates(block.text, stamps, month_first):
            if not _SAYS_OTHER.search(label):
                found.append(_described(layout, block, date, label, names))
    return found


def _labelled_dates(
    text: str, stamps: list[Timestamp], month_first: bool | None
) -> Iterator[tuple[datetime.date, str, str]]:
    """Each date of a block, with the words before it and the names of its element."""
    stamped = {date: stamp.names for stamp in stamps if (date := parse_date(stamp.value))}
    previous_end = 0
    for date, start, end in dates_in(text, month_first):
        if not _is_sentence(text, end):
            yield date, text[max(previous_end, start - _LABEL_REACH) : start], stamped.pop(date, "")
        previous_end = end
    for date, names in stamped.items():  # the text may say only "2 days ago"
        yield date, text[:_LABEL_REACH], f"time {names}"


def _described(layout: Layout, block: TextBlock, date: datetime.date, label: str, names: str) -> _ShownDate:
    description = f"{label} {names}"
    is_update = bool(_SAYS_MODIFIED.search(description)) and "publish" not in names.lower()
    is_named = _NAMED_DATE.search(f"{names} {layout.names_around(block)}")
    is_marked = bool(is_update or is_named or _SAYS_PUBLISHED.search(description) or CLOCK_TIME.search(block.text))
    return _ShownDate(date, is_update, is_marked, is_alone=len(block.text) < _MAX_DATE_LINE_LENGTH)


def _is_sentence(text: str, end: int) -> bool:
    """Whether the date that ends at `end` is part of a statement, which makes it the date of something else."""
    if len(text) <= _MAX_DATE_LINE_LENGTH or not text.endswith((".", ":", "!", "。")):
        return False
    return not _SAYS_PUBLISHED.search(text, 0, end)
