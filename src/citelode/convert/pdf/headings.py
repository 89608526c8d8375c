"""Tell headings from text, join a chapter's number to its title, and give each heading its level."""

import functools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from citelode.convert.pdf.lines import BULLETS
from citelode.convert.pdf.model import Heading, Line

# Times the size of the body text.
_LARGE = 1.14  # 12 points over 10 is a heading, and 11 is not
_MIN_BOLD_SIZE = 0.94  # smaller bold words label a chart
_MIN_TITLE_SIZE = 0.75  # a long bold line, or one in capitals, is no label of a chart, but the title of a table

_MIN_TITLE_CHARS = 25
_MAX_CHARS = 160  # more is an article's lead
_MAX_BOLD_CHARS = 100  # more is a warning
_MAX_LINES = 3  # more is a pull quote
_MAX_LABEL_CHARS = 11  # such as "2.1" or "Appendix B", set apart before a heading
_MAX_SPACES_BEFORE_STOP = 6  # a short heading may end in a full stop
_DEEPEST_BY_SIZE = 4  # sizes differ for other reasons too
_MARKDOWN_LEVELS = 6

_SPELLED = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen"
    "|eighteen|nineteen|twenty"
)
_NUMBER_WORD = re.compile(rf"(?:{_SPELLED})(?!teen)")
_DIVISION = (
    "chapter|appendix|annex|part|section|article|item|kapitel|anhang|teil|chapitre|annexe|partie|cap[ií]tulo|capitolo"
    "|ap[eéê]ndice|appendice|parte|hoofdstuk|bijlage|rozdział|глава|приложение"
)
# A label is what numbers a heading: "2.1", "B.", "Chapter 6", "CHAPTER TWENTYONE", "第3章".
_LABEL = re.compile(
    rf"(?:(?P<division>(?i:{_DIVISION})) |第 ?)?"
    rf"(?P<number>(?:\d{{1,3}}|[IVX]{{1,5}}|[A-Z])(?:\.\d{{1,3}})*+|(?(division)(?i:(?:(?:{_SPELLED})-?){{1,2}})|(?!)))"
    r"(?: ?[章部] ?|[.:)]?(?: [-–—])?(?: |$))"
)
DIVISION = re.compile(_DIVISION, re.IGNORECASE)
"""The word before a chapter's number."""
_CAPTION = re.compile(r"(?:table|figure|fig\.|source:|note:) ?[\w.-]{0,3}\d", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """What stays the same of a title in a bookmark, a running head and the heading itself."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())


def label_of(title: str) -> str:
    label = _LABEL.match(title)
    return label[0] if label else ""


@functools.lru_cache(maxsize=256)  # a page's lines are compared with each of its bookmarks
def spellings(title: str) -> tuple[str, ...]:
    """Its letters, and then those that follow its label. "A tour" may have one or not."""
    forms = [letters(title), letters(title.removeprefix(label_of(title)))]
    return tuple(filter(None, forms)) or (title.strip(),)


def is_large(line: Line, body_size: float) -> bool:
    return line.size > _LARGE * body_size


def is_prominent(line: Line, body_size: float) -> bool:
    return line.first.bold or is_large(line, body_size)


def is_heading(text: str, lines: list[Line], body_size: float) -> bool:
    """Whether a paragraph is a heading by its looks alone."""
    first = lines[0]
    if len(text) > _MAX_CHARS or len(lines) > _MAX_LINES or len(first.spans) > 2:
        return False
    min_size = _MIN_TITLE_SIZE if text.isupper() or len(text) > _MIN_TITLE_CHARS else _MIN_BOLD_SIZE
    is_bold = first.size > min_size * body_size and all(line.bold for line in lines)
    is_short = len(text) < _MAX_BOLD_CHARS or text.isupper()
    if not is_large(first, body_size) and not (is_bold and is_short and not text[0].islower()):
        return False
    is_side_by_side = len(first.first.text) > _MAX_LABEL_CHARS and not first.bold  # as the authors of a paper are
    has_cells = len(first.spans) == 2 and (first.spans[1].text[-1].isdigit() or is_side_by_side)
    if first.first.is_aside or has_cells or " … " in text or text[0] in BULLETS + "(" or _CAPTION.match(text):
        return False
    is_sentence = text.endswith((",", ";")) or (text.endswith((".", ":")) and text.count(" ") > _MAX_SPACES_BEFORE_STOP)
    return sum(map(str.isalpha, text)) > 1 and not is_sentence


def with_labels_joined(blocks: Iterable[str | Heading]) -> list[str | Heading]:
    """Books set "Chapter 2" above the title, or "CHAPTER" and "TWO" on a line each. Together they are one heading."""
    joined: list[str | Heading] = []
    for block in blocks:
        if isinstance(block, Heading):
            _take_label(block, joined)
        joined.append(block)
    return joined


def _take_label(heading: Heading, above: list[str | Heading]) -> None:
    for count in (2, 1):
        texts = [block if isinstance(block, str) else block.text for block in above[-count:]]
        label = _LABEL.fullmatch(" ".join(texts))
        # A number alone is a label only where it opens the page.
        if not label or not (label["division"] or len(above) == count):
            continue
        if any(isinstance(block, Heading) and block.level for block in above[-count:]):
            return  # it has a bookmark, and so a section, of its own
        number = _in_figures(label["number"])
        own = _LABEL.match(heading.text)
        if own and own["number"] == number and heading.level:  # the bookmark's title has the number too
            heading.text = heading.text[own.end() :]
        elif own and (own["division"] or not own["number"].isalpha()):
            return
        name = f"{label['division'].capitalize()} {number}" if label["division"] else label[0]
        heading.text = f"{name} {heading.text}"
        del above[-count:]
        return


def _in_figures(number: str) -> str:
    words = _NUMBER_WORD.findall(number.lower())
    return str(sum(_SPELLED.split("|").index(word) + 1 for word in words)) if words else number


def set_levels(headings: Sequence[Heading]) -> None:
    """A bookmark gives its heading's level. Any other heading is ranked by its size, below the bookmark before it."""
    by_size = _levels_of_sizes(headings)
    # The index and the bibliography often have no bookmark, but a chapter's type, which no section has.
    chapter_sizes = {heading.size for heading in headings if heading.level == 1}
    section_size = max((heading.size for heading in headings if heading.level > 1), default=math.inf)
    enclosing: list[Heading] = []  # the last bookmarked heading, and the larger ones since
    numbered_levels: dict[str, int] = {}
    for heading in headings:
        label = _LABEL.match(heading.text)
        number = label["number"] if label else ""
        if heading.level or (heading.size in chapter_sizes and heading.size > section_size):
            heading.level = heading.level or 1
            enclosing = [heading]
        else:
            # 2.1.3 is below 2.1, even in the same type.
            parent_level = numbered_levels.get(number.rpartition(".")[0], number.count("."))
            if enclosing:
                enclosing[1:] = [above for above in enclosing[1:] if above.size > heading.size]
                heading.level = max(enclosing[-1].level, parent_level) + 1
                enclosing.append(heading)
            else:
                heading.level = max(by_size[heading.size], parent_level + 1)
        heading.level = min(heading.level, _MARKDOWN_LEVELS)
        if number:
            numbered_levels[number] = heading.level


def _levels_of_sizes(headings: Sequence[Heading]) -> dict[int, int]:
    """The sizes of a cover, which are used once, share the top level."""
    counts = Counter(heading.size for heading in headings)
    levels = {}
    level = 1
    for rank, size in enumerate(sorted(counts, reverse=True)):
        if rank and (counts[size] > 1 or level == 1):
            level += 1
        levels[size] = min(level, _DEEPEST_BY_SIZE)
    return levels
