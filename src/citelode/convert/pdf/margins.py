"""Find what only serves the printed page: running heads, page numbers and line numbers."""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citelode.convert.numerals import roman
from citelode.convert.pdf.headings import DIVISION, is_large, letters, spellings
from citelode.convert.pdf.model import Line, Sheet

_MARGIN_SHARE = 0.14  # of a page's height, at its top and at its foot
_MAX_HEAD_LINES = 3  # and spans in each; a table's header has more
_SET_APART = 1.9  # ems from baseline to baseline, where lines of text have about 1.2
_SAME_PLACE = 4.0  # points by which a head may shift from page to page
_MIN_PAGES = 3  # two may open alike by chance
_MOST = 0.6  # chapters often open without a head
_HARDLY_ANY = 0.05  # a cover or a figure may reach into the margin
_MAX_UNLABELLED_OFFSET = 60  # between a page's number and its place in the file: front matter is no longer
_ROMAN = {roman(number): number for number in range(1, 40)}  # all that `_NUMBER` matches
_NUMBER = r"(\d{1,5}+|(?=[ivx])x{0,3}+(?:ix|iv|v?i{0,3})\b)"
_PAGE_WORD = r"(?:page|seite|página|pagina|p\.|s\.)"
_TOTAL = r"(?: ?(?:of|von|de|sur|di|/) ?\d{1,5}+)?"
_NUMBER_AT_AN_END = re.compile(r"(?:^|(?<= )(?=\d{1,5}+$))(\d{1,5}+)\b")
_PAGE_NUMBERS = [
    re.compile(rf"^(?:[-–—\[(] ?|[a-z\d]{{1,3}} ?[-–] ?)?{_NUMBER}{_TOTAL}(?: ?[-–—\])])?$", re.IGNORECASE),
    re.compile(rf"(?:\b{_PAGE_WORD} ?|[|•·–—-] ){_NUMBER}{_TOTAL}$", re.IGNORECASE),
    re.compile(rf"^(?:{_PAGE_WORD} ?)?{_NUMBER}{_TOTAL} [|•·–—-]", re.IGNORECASE),
    _NUMBER_AT_AN_END,
]
_BARE_PAGE_NUMBER = re.compile(rf"{_PAGE_WORD} ?\d{{1,5}}+{_TOTAL}|\d++", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"\d{1,5}")
_MIN_NUMBERED_LINES = 5  # fewer make a list

_SMALL_TYPE = 0.95  # times the size of the body text
_MIN_PROSE_CHARS = 30  # a shorter line may be a cell
_MIN_COUNTING_SHARE = 0.8  # the count may start again on a page
_MIN_RUNNING_SHARE = 0.2  # of the numbered lines, that go on with a sentence
_NEAR_PAGES = 6  # on each side, in which a chapter's head is looked for
_ECHO_PAGES = 2  # a head that names a section first shows on the next left or right page


@dataclass(slots=True)
class _Candidate:
    """A line in a page's margin."""

    page: int
    line: Line
    words: str
    """Its text, less any page number, with a tab for each wide gap."""
    offset: int | None = None
    """Its number, less the page's index."""
    is_doubtful: bool = False
    """The number ends some words in ordinary type, as that of "Question 7" does, which may count with the pages."""


def running_heads(pages: Sequence[list[Line]], sheets: Sequence[Sheet], body_size: float) -> set[Line]:
    """A running head is set apart in a margin, and has the page's number, repeats, or echoes a heading.

    Where words that stand nowhere else first come, they are not counted, but are marked as an aside.
    """
    margins = [
        [_candidate(index, line, body_size, is_at_foot=line.baseline > sheets[index].height / 2) for line in margin]
        for index, lines in enumerate(pages)
        for margin in _margins(lines, sheets[index].height, body_size)
    ]
    candidates = list(itertools.chain.from_iterable(margins))
    in_margins = {each.line for each in candidates}
    titles = _Titles(pages, sheets, in_margins, body_size)
    _forget_other_numbers(candidates, titles)
    pages_with: dict[tuple[int, str], set[int]] = defaultdict(set)
    for each in candidates:
        for near in (-1, 0, 1):
            pages_with[_place(each.line) + near, each.words].add(each.page)
    many_pages = max(_MOST * len(pages) / 2, _MIN_PAGES)  # most left pages, or most right ones
    head_places = _head_places(pages, in_margins, many_pages)

    heads = set()
    known_words: set[str] = set()
    for margin in margins:
        is_outermost = True  # no content stands between the line and the edge of the page
        for each in margin:
            is_numbered = each.offset is not None
            if not is_numbered and (not is_outermost or titles.opens_section(each)):
                is_outermost = False
                continue
            repeats = pages_with[_place(each.line), each.words]
            # "In place" is where heads stand in this document, so less repetition will do.
            is_in_place = is_numbered or (_place(each.line) in head_places and not is_large(each.line, body_size))
            is_regular = is_numbered or _is_regular(each.page, repeats, len(pages), is_in_place=is_in_place)
            is_repeat = min(repeats) < each.page and (is_regular or each.words in known_words)
            if not each.words or is_repeat or (is_in_place and titles.are_echoed(each)):
                heads.add(each.line)
                known_words.add(each.words)
                continue
            is_outermost = is_outermost and is_numbered
            # On the first page the same words may be the document's title.
            if each.page and (is_in_place or len(repeats) >= many_pages):
                each.line.first.is_aside = True
    return heads


def _forget_other_numbers(candidates: list[_Candidate], titles: "_Titles") -> None:
    """Page numbers count with the pages. A doubtful one must also stand beside the name of a section."""
    offsets = Counter(offset for _, offset in {(each.page, each.offset) for each in candidates})
    names = {each.words for each in candidates if each.is_doubtful and titles.are_echoed(each)}
    for each in candidates:
        counts_pages = offsets[each.offset] > 1 or (each.offset == 1 and not each.words)
        if not counts_pages or (each.is_doubtful and each.words not in names):
            each.words, each.offset = "\t".join(span.text for span in each.line.spans), None


def _head_places(pages: Sequence[list[Line]], in_margins: set[Line], many_pages: float) -> set[int]:
    """The heights at which many pages have a line set apart, and hardly any has its text. A heading opens the text."""
    apart: Counter[int] = Counter()
    in_text: Counter[int] = Counter()
    for lines in pages:
        for line in {*lines[:_MAX_HEAD_LINES], *lines[-_MAX_HEAD_LINES:]}:
            place = _place(line)
            (apart if line in in_margins else in_text).update((place - 1, place, place + 1))
    return {place for place, count in apart.items() if count >= many_pages and in_text[place] < _HARDLY_ANY * count}


def _place(line: Line) -> int:
    """A line's height on the page, in steps. Callers allow for the step on either side."""
    return round(line.baseline / _SAME_PLACE)


class _Titles:
    """The headings that a running head may name: those of the cover, and of the pages just before it."""

    def __init__(
        self, pages: Sequence[list[Line]], sheets: Sequence[Sheet], in_margins: set[Line], body_size: float
    ) -> None:
        self._body_size = body_size
        self._bookmarks = [[letters(bookmark.title) for bookmark in sheet.bookmarks] for sheet in sheets]
        self._printed = [
            "".join(
                letters(line.text)
                for line in lines
                if is_large(line, body_size) or (line.first.bold and line not in in_margins)
            )
            for lines in pages
        ]

    def opens_section(self, head: _Candidate) -> bool:
        """Whether it is the word "Chapter", or the heading of a bookmark, printed nowhere else on its page."""
        if DIVISION.fullmatch(head.line.text):
            return True
        title = spellings(head.words)[-1]
        is_bookmarked = any(bookmark.endswith(title) for bookmark in self._bookmarks[head.page])
        is_printed_below = not is_large(head.line, self._body_size) and title in self._printed[head.page]
        return is_bookmarked and not is_printed_below

    def are_echoed(self, head: _Candidate) -> bool:
        if is_large(head.line, self._body_size) or (head.offset is None and not head.page):
            return False
        near = range(max(head.page - _ECHO_PAGES, 0), head.page + 1)
        titles = [self._printed[page] for page in (0, *near)]
        if head.offset is not None and not head.is_doubtful:
            titles += [title for page in near for title in self._bookmarks[page]]
        known = "".join(titles)
        return all(spellings(part)[-1] in known for part in head.words.split("\t"))


def _is_regular(page: int, repeats: set[int], page_count: int, *, is_in_place: bool) -> bool:
    """Whether text is on most pages, on most left or right ones near this one, or on a few where only heads stand."""
    near = repeats.intersection(range(page - _NEAR_PAGES, page + _NEAR_PAGES + 1, 2))
    needed = _MIN_PAGES if is_in_place else max(_MOST * page_count, _MIN_PAGES)
    return len(repeats) >= needed or len(near) > _MIN_PAGES


def _margins(lines: list[Line], height: float, body_size: float) -> Iterator[list[Line]]:
    """The lines that are set apart at the top of a page, and those at its foot, each from the edge inwards."""
    top = list(itertools.takewhile(lambda line: line.baseline < _MARGIN_SHARE * height, lines))
    foot = list(itertools.takewhile(lambda line: line.baseline > (1 - _MARGIN_SHARE) * height, reversed(lines)))
    for margin, inward in ((top, lines), (foot, lines[::-1])):
        count = 0
        for index, line in enumerate(margin[:_MAX_HEAD_LINES]):
            step = abs(inward[index + 1].baseline - line.baseline) if index + 1 < len(lines) else height
            if step > _SET_APART * min(line.size, body_size):
                count = index + 1
        # The header of a table that goes on from page to page repeats too.
        yield list(itertools.takewhile(lambda line: len(line.spans) <= _MAX_HEAD_LINES, margin[:count]))
    # A short page may have its number anywhere below its text.
    ends_in_number = len(lines) > 1 and not foot and _BARE_PAGE_NUMBER.fullmatch(lines[-1].text)
    if ends_in_number and lines[-1].baseline - lines[-2].baseline > _SET_APART * body_size:
        yield lines[-1:]


def _candidate(page: int, line: Line, body_size: float, *, is_at_foot: bool) -> _Candidate:
    """A line, with any page number taken out of its last, first or middle span."""
    texts = [span.text for span in line.spans]
    for pattern, index in itertools.product(_PAGE_NUMBERS, (len(texts) - 1, 0, len(texts) // 2)):
        if found := pattern.search(texts[index]):
            number = int(found[1]) if found[1].isdigit() else _ROMAN.get(found[1].lower(), 0)
            is_bare = pattern is _NUMBER_AT_AN_END
            is_doubtful = is_bare and line.size > _SMALL_TYPE * body_size
            # At the top of the page, "Exercise 7" is a heading, even if the cover says "Exercises".
            if not is_bare or (abs(number - page) <= _MAX_UNLABELLED_OFFSET and (is_at_foot or not is_doubtful)):
                texts[index] = texts[index][: found.start()] + texts[index][found.end() :]
                return _Candidate(page, line, "\t".join(texts).strip(), number - page, is_doubtful)
    return _Candidate(page, line, "\t".join(texts))


def without_line_numbers(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Drafts, laws and transcripts count their lines in the left margin."""
    kept = []
    last_count = 0  # of the page before, if its lines are numbered
    for lines in pages:
        numbered = _numbered(lines)
        counts = [int(line.first.text) for line in numbered]
        # A page with too few lines to tell by itself may go on counting from the one before.
        goes_on = last_count and all(count == due for due, count in enumerate(counts, last_count + 1))
        if numbered and (goes_on or _counts_lines(numbered, counts, lines)):
            last_count = counts[-1]
            with_number = set(numbered)
            rest = (line.spans[1:] if line in with_number else line.spans for line in lines)
            kept.append([Line(spans) for spans in rest if spans])
        else:
            last_count = 0
            kept.append(lines)
    return kept


def _numbered(lines: list[Line]) -> list[Line]:
    """The lines that begin with a number, in one column."""
    numbered = [line for line in lines if _LINE_NUMBER.fullmatch(line.first.text)]
    if not numbered:
        return []
    edge = statistics.median_low(line.first.right for line in numbered)
    return [line for line in numbered if abs(line.first.right - edge) < line.size]


def _counts_lines(numbered: list[Line], counts: list[int], lines: list[Line]) -> bool:
    """A table's rows and a list's items differ in that their text does not run on from one number to the next."""
    edge = numbered[0].first.right
    steps = Counter(later - earlier for earlier, later in itertools.pairwise(counts))
    texts = [line.spans[1] for line in numbered if len(line.spans) == 2]
    runs_on = sum(
        span.text[0].islower() and len(span.text) > _MIN_PROSE_CHARS and not span.monospaced for span in texts
    )
    # Some documents number only every fifth line.
    is_counting = max(steps[1], steps[5]) >= max(_MIN_COUNTING_SHARE * (len(counts) - 1), _MIN_NUMBERED_LINES - 1)
    is_in_margin = sum(line.left < edge - line.size for line in set(lines) - set(numbered)) <= 2 * _MAX_HEAD_LINES
    return is_counting and is_in_margin and runs_on >= max(2, _MIN_RUNNING_SHARE * len(texts))
