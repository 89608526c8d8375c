"""Put a heading where each bookmark points. The bookmarks are the author's own list of a document's sections."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citelode.convert.pdf import bidi
from citelode.convert.pdf.headings import is_prominent, label_of, letters, spellings
from citelode.convert.pdf.hyphens import joined_lines
from citelode.convert.pdf.model import Bookmark, Heading, Item, Line, Sheet

_MAX_TITLE_LINES = 4  # more make a paragraph
_NEXT_PAGE_LINES = 4  # TeX may leave the target at the foot of one page, and set the heading atop the next
_NEAR_TARGET_EMS = 6  # a target may stand a few lines above its heading
_MIN_LIKENESS = 0.7  # of a heading and its bookmark, which lacks the formulas and logos
_MIN_BOOKMARKS = 3  # a lone "Cover page" would head the whole document
_MAX_ON_A_PAGE = 100  # each is compared with every line


class _Match(NamedTuple):
    """Lines that may be a bookmark's heading. The least is the best."""

    is_plain: bool
    """They are neither bold nor large."""
    distance: float
    """From the bookmark's target."""
    page: int
    start: int
    end: int


def place_bookmarks(pages: Sequence[list[Item]], sheets: Sequence[Sheet], body_size: float) -> None:
    """Change the printed heading of each bookmark into a `Heading`, and add one where none is printed."""
    if sum(len(sheet.bookmarks) for sheet in sheets) < _MIN_BOOKMARKS:
        return
    unmatched = []
    printed = 0
    for page, sheet in enumerate(sheets):
        for bookmark in sheet.bookmarks[:_MAX_ON_A_PAGE]:
            match = min(_matches(bookmark, pages, page, sheet.height, body_size), default=None)
            if match:
                items = pages[match.page]
                items[match.start : match.end] = [_heading(bookmark, items[match.start : match.end])]
                printed += 1
            else:
                unmatched.append((bookmark, pages[page]))

    # Scanners and programs that join files make bookmarks too, such as "Page 7" or "scan0042", which head nothing.
    printed += sum(_is_mentioned(bookmark, items) for bookmark, items in unmatched)
    if 2 * printed > len(unmatched):
        for bookmark, items in unmatched:
            _insert(bookmark, items, body_size)


def _matches(
    bookmark: Bookmark, pages: Sequence[list[Item]], page: int, height: float, body_size: float
) -> Iterator[_Match]:
    """Each run of lines that spells the title, with or without a number before it."""
    titles = spellings(bookmark.title)
    for turned, items in enumerate(pages[page : page + 2]):
        for start, line in enumerate(items[:_NEXT_PAGE_LINES] if turned else items):
            if not isinstance(line, Line) or line.first.is_aside:
                continue
            distance = abs(turned * height + line.baseline - bookmark.y)
            is_plain = not is_prominent(line, body_size)
            # Away from the target, a plain line with the same words is an example or an item of a list.
            is_elsewhere = is_plain and bookmark.y and distance > _NEAR_TARGET_EMS * body_size
            if not is_elsewhere and (end := _end_of_title(titles, items, start)):
                yield _Match(is_plain, distance, page + turned, start, end)


def _end_of_title(titles: tuple[str, ...], items: list[Item], start: int) -> int | None:
    text = ""
    for end, line in enumerate(items[start : start + _MAX_TITLE_LINES], start + 1):
        if not isinstance(line, Line):
            break
        text += bidi.logical(line.text) + " "
        so_far = spellings(text)
        if any(spelling in titles for spelling in so_far):
            return end
        if not any(title.startswith(so_far) for title in titles):
            break
    return None


def _is_mentioned(bookmark: Bookmark, items: list[Item]) -> bool:
    """A reference's entry has its summary beside its name, and a run-in heading has its paragraph."""
    title = spellings(bookmark.title)[-1]
    return any(title in letters(item.text) for item in items if isinstance(item, Line))


def _insert(bookmark: Bookmark, items: list[Item], body_size: float) -> None:
    """Put the heading before the first line below the target, or in its place if that is the heading, spelled anew."""
    below = (index for index, item in enumerate(items) if item.baseline >= bookmark.y and item.right > bookmark.x)
    index = next(below, len(items))
    while index < len(items) and isinstance(above := items[index], Heading) and above.level < bookmark.level:
        index += 1  # it shares its target with its parent
    line = items[index] if index < len(items) else None
    if isinstance(line, Line) and is_prominent(line, body_size) and _is_like(bookmark.title, line.text):
        items[index] = _heading(bookmark, [line])
    else:
        items.insert(index, Heading(bookmark.title, 0, bookmark.y, level=bookmark.level))


def _is_like(title: str, text: str) -> bool:
    return difflib.SequenceMatcher(None, spellings(title)[-1], spellings(text)[-1]).ratio() > _MIN_LIKENESS


def _heading(bookmark: Bookmark, items: list[Item]) -> Heading:
    """The heading for the lines that a bookmark points to. Of the two spellings, it takes the fuller."""
    lines = [line for line in items if isinstance(line, Line)]
    text = joined_lines([bidi.logical(line.text) for line in lines])
    title = bookmark.title
    if set(spellings(text)) & set(spellings(title)):
        if text.isupper() or len(lines) > 1:  # the bookmark has no capitals or hyphens that are only the page's style
            text = title if letters(title).endswith(letters(text)) else label_of(text) + title
        elif len(letters(title)) > len(letters(text)):  # it has a number that the line lacks
            text = title
    return Heading(text, round(lines[0].size), lines[0].baseline, level=bookmark.level, bookmark=bookmark.title)
