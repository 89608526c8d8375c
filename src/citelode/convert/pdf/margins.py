"""Drop what only serves the printed page: running heads, page numbers and line numbers."""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citelode.convert.pdf.model import Line

_MARGIN_SHARE = 0.14  # of a page's height, at its top and at its foot
_MAX_HEAD_LINES = 3
_SET_APART = 1.9  # ems from baseline to baseline, where lines of text have about 1.2
_SAME_PLACE = 4.0
_MIN_PAGES = 3
_MOST = 0.6
_MAX_UNLABELLED_OFFSET = 60  # between a page's number and its place in the file: front matter is no longer
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _ROMAN_UNITS[number % 10]: number for number in range(1, 40)}
_NUMBER = r"(\d{1,5}+|(?=[ivx])x{0,3}+(?:ix|iv|v?i{0,3})\b)"
_PAGE_WORD = r"(?:page|seite|página|pagina|p\.|s\.)"
_TOTAL = r"(?: ?(?:of|von|de|sur|di|/) ?\d{1,5}+)?"
_PAGE_NUMBERS = [
    re.compile(rf"^(?:[-–—\[(] ?|[a-z\d]{{1,3}} ?[-–] ?)?{_NUMBER}{_TOTAL}(?: ?[-–—\])])?$", re.IGNORECASE),
    re.compile(rf"(?:\b{_PAGE_WORD} ?|[|•·–—-] ){_NUMBER}{_TOTAL}$", re.IGNORECASE),
    re.compile(rf"^(?:{_PAGE_WORD} ?)?{_NUMBER}{_TOTAL} [|•·–—-]", re.IGNORECASE),
]
_BARE_PAGE_NUMBER = re.compile(rf"{_PAGE_WORD} ?\d{{1,5}}+{_TOTAL}|\d++", re.IGNORECASE)
_NUMBER_AT_AN_END = re.compile(r"(?:^|(?<= )(?=\d{1,5}+$))(\d{1,5}+)\b")
_LINE_NUMBER = re.compile(r"\d{1,5}")
_MIN_NUMBERED_LINES = 5

_SMALL_TYPE = 0.95  # times the size of the body text
_MIN_PROSE_CHARS = 30
_MIN_COUNTING_SHARE = 0.8  # the count may start again on a page
_MIN_RUNNING_SHARE = 0.2  # of the numbered lines, that go on with a sentence
_NEAR_PAGES = 6  # on each side, in which a chapter's head is looked for


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A line in a page's margin."""

    page: int
    line: Line
    place: int
    words: str
    """Its text, less any page number."""
    offset: int | None
    """Its number, less the page's index."""


def without_running_heads(pages: Sequence[list[Line]], heights: Sequence[float], body_size: float) -> list[list[Line]]:
    """A running head is set apart in a margin, and repeats from page to page. Its words are kept the first time."""
    margins = [
        [_candidate(index, line, body_size) for line in margin]
        for index, lines in enumerate(pages)
        for margin in _margins(lines, heights[index], body_size)
    ]
    candidates = list(itertools.chain.from_iterable(margins))
    offsets = Counter(offset for _, offset in {(each.page, each.offset) for each in candidates})
    pages_with: dict[tuple[int, str], set[int]] = defaultdict(set)
    for each in candidates:
        for place in (each.place - 1, each.place, each.place + 1):
            pages_with[place, each.words].add(each.page)

    dropped = set()
    for margin in margins:
        is_outermost = True  # no content stands between the line and the edge of the page
        for each in margin:
            repeats = pages_with[each.place, each.words]
            if each.offset is not None and (offsets[each.offset] > 1 or each.offset == 1):
                # Beside a page number, a chapter's name is a running head too.
                is_running = not each.words or each.page - 1 in repeats or each.page - 2 in repeats
            else:
                is_running = is_outermost and each.offset is None and _is_repeat(each.page, repeats, len(pages))
                is_outermost = is_running
            if is_running:
                dropped.add(each.line)
    return [[line for line in lines if line not in dropped] for lines in pages]


def _is_repeat(page: int, repeats: set[int], page_count: int) -> bool:
    """Whether text is on most pages, or on most left or right ones, and has been on one before."""
    if len(repeats) < _MIN_PAGES or repeats.isdisjoint(range(page - 4, page)):
        return False
    if len(repeats) >= _MOST * page_count:
        return True
    # It is on every other page, or on a long run of them, near this one.
    return len(repeats.intersection(range(page - _NEAR_PAGES, page + _NEAR_PAGES + 1, 2))) > _MIN_PAGES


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


def _candidate(page: int, line: Line, body_size: float) -> _Candidate:
    place = round(line.baseline / _SAME_PLACE)
    texts = [span.text for span in line.spans]
    for index in (len(texts) - 1, 0, len(texts) // 2):
        found = next(filter(None, (pattern.search(texts[index]) for pattern in _PAGE_NUMBERS)), None)
        # "Invoice 7" or "Question 7" may count with the pages too, but not in small type.
        if not found and line.size < _SMALL_TYPE * body_size:
            found = _NUMBER_AT_AN_END.search(texts[index])
            if found and abs(int(found[1]) - page) > _MAX_UNLABELLED_OFFSET:
                found = None
        if found:
            number = int(found[1]) if found[1].isdigit() else _ROMAN.get(found[1].lower(), 0)
            texts[index] = texts[index][: found.start()] + texts[index][found.end() :]
            return _Candidate(page, line, place, " ".join(texts).strip(), number - page)
    return _Candidate(page, line, place, " ".join(texts), None)


def without_line_numbers(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Drafts, laws and transcripts count their lines in the left margin."""
    kept = []
    last_count = 0  # of the page before, if its lines are numbered
    for lines in pages:
        numbered = _numbered(lines)
        counts = [int(line.spans[0].text) for line in numbered]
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
    numbered = [line for line in lines if _LINE_NUMBER.fullmatch(line.spans[0].text)]
    if not numbered:
        return []
    edge = statistics.median_low(line.spans[0].right for line in numbered)
    return [line for line in numbered if abs(line.spans[0].right - edge) < line.size]


def _counts_lines(numbered: list[Line], counts: list[int], lines: list[Line]) -> bool:
    """A table's rows and a list's items differ in that their text does not run on from one number to the next."""
    edge = numbered[0].spans[0].right
    steps = Counter(later - earlier for earlier, later in itertools.pairwise(counts))
    texts = [line.spans[1] for line in numbered if len(line.spans) == 2]
    runs_on = sum(
        span.text[0].islower() and len(span.text) > _MIN_PROSE_CHARS and not span.monospaced for span in texts
    )
    is_counting = max(steps[1], steps[5]) >= max(_MIN_COUNTING_SHARE * (len(counts) - 1), _MIN_NUMBERED_LINES - 1)
    is_in_margin = sum(line.left < edge - line.size for line in set(lines) - set(numbered)) <= 2 * _MAX_HEAD_LINES
    return is_counting and is_in_margin and runs_on >= max(2, _MIN_RUNNING_SHARE * len(texts))
