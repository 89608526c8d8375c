"""Find the headings of plain text.

A heading is a short line after a blank one, with one of three signs: it is underlined; its number continues the
document's numbering; or it stands at the margin of a text whose body is indented.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from citelode.core.text import one_line

_MIN_HEADINGS = 3  # a log or a letter may have two such lines by chance
_MAX_HEADING_CHARS = 150  # two full lines
_MAX_LEVEL = 6  # of Markdown
_MIN_INDENTED_SHARE = 0.7  # of the other lines, in a text whose body counts as indented
_UNDERLINE_SLACK = 4  # how much longer or shorter than its title. A table's rule differs by more.
_UNDERLINE = re.compile(r" *+([=~^*+-])\1{2,}+$")
_NUMBER = re.compile(
    r"(?:(?:chapter|section|article|appendix|annex) )?(\d{1,3}|(?-i:[A-Z])(?=[.:]))((?:\.\d{1,3})*+)[.:]? ++(?=\S)",
    re.IGNORECASE,
)
# A line of a contents list or a table has dot leaders, or a wide gap after its first words.
_COLUMNS = re.compile(r"\. ?\. ?\. ?\.|[^\W\d]\S*+ {3,}+\S")
_CODE_OR_SENTENCE = re.compile(r"[={};]|[,:(]$|[a-z]\.$")
_APPENDIX = 1000  # lettered sections are numbered from here, so that they follow the others

_Number = tuple[int, ...]


class Heading(NamedTuple):
    """A line that is laid out as a heading would be. With any underline, it takes up `lines[start:end]`."""

    start: int
    end: int
    title: str
    indent: int
    underline: str
    """Its character, twice if there is a line above the title too. "" for none."""
    number: _Number


class _Chain(NamedTuple):
    """Numbered candidates of which each could follow the one before, as a linked list from the last."""

    weight: float
    last: Heading
    before: "_Chain | None"


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def find_headings(lines: list[str]) -> dict[Heading, int]:
    """The headings in order, each with its level. None if there are too few to show that the text has sections."""
    candidates = list(_candidates(lines))
    numbered = _best_numbering(candidates)
    underlined = [each for each in candidates if each.underline]
    at_margin = _at_margin(candidates, lines)
    in_capitals = [each for each in at_margin if each.title.isupper()]
    if len(numbered) < _MIN_HEADINGS or sum(map(_weight, numbered)) < len(in_capitals) / 2:
        numbered = []
        at_margin = in_capitals  # as in a man page. Other lines at the margin could be code.
    else:
        at_margin = [each for each in at_margin if not any(lines[each.end : each.end + 1])]
    if max(len(numbered), len(underlined), len(in_capitals)) < _MIN_HEADINGS:
        return {}

    # Level 1 is left for a title. Each way of underlining is a level, in the order of first use.
    styles = list(dict.fromkeys(each.underline for each in underlined))
    levels = dict.fromkeys(at_margin, 2) if len(underlined) < _MIN_HEADINGS else {}
    for each in underlined:
        levels[each] = styles.index(each.underline) + 1
    for each in numbered:
        levels[each] = len(each.number) + 1
    chapters = [each for each in numbered if each.number[0] < _APPENDIX]
    for each in levels:
        if chapters and chapters[0] < each < chapters[-1] and not each.number:
            levels[each] = _MAX_LEVEL  # it is a part of the numbered section that it stands in
    return {each: min(levels[each], _MAX_LEVEL) for each in sorted(levels)}


def _candidates(lines: list[str]) -> Iterator[Heading]:
    padded = [*lines, "", "", ""]
    for start, line in enumerate(lines):
        if not line or (start and lines[start - 1]):
            continue
        overlined = bool(_UNDERLINE.match(line))
        first = start + overlined
        title, below, after = padded[first : first + 3]
        indent = indent_of(title)
        number = _NUMBER.match(title, indent)
        style = ""
        end = first + 1
        if _UNDERLINE.match(below) and (below == line or abs(len(below) - len(title)) <= _UNDERLINE_SLACK):
            style = below[-1] * (1 + overlined)
            end += 1
        elif overlined:
            continue
        elif number and below and not after and indent_of(below) > indent:  # a title of two lines
            title += " " + below.lstrip()
            end += 1
        elif below and (indent or indent_of(below) == 0):  # only at the margin may the text follow at once
            continue
        is_table_row = title.startswith("|", indent) or _COLUMNS.search(title, number.end() if number else 0)
        if len(title.strip()) <= _MAX_HEADING_CHARS and any(map(str.isalnum, title)) and not is_table_row:
            yield Heading(start, end, one_line(title), indent, style, _number_of(number) if number else ())


def _number_of(number: re.Match[str]) -> _Number:
    first = int(number[1]) if number[1].isdigit() else _APPENDIX + ord(number[1]) - ord("A")
    return first, *map(int, number[2].split(".")[1:])


def _best_numbering(candidates: list[Heading]) -> list[Heading]:
    """The heaviest run of candidates whose numbers follow each other. Numbered lists and quoted numbers drop out."""
    best_under: dict[_Number, _Chain] = {}  # by each number that a chain's last heading has or stands under
    for each in candidates:
        if not each.number:
            continue
        earlier = [best_under[number] for number in _predecessors(each.number) if number in best_under]
        before = max(earlier, key=lambda chain: chain.weight, default=None)
        chain = _Chain(_weight(each) + (before.weight if before else 0), each, before)
        for depth in range(len(each.number) + 1):
            above = each.number[:depth]
            # In a tie the later wins, since the contents come before the text.
            if above not in best_under or chain.weight >= best_under[above].weight:
                best_under[above] = chain
    found = []
    link = best_under.get(())
    while link:
        found.append(link.last)
        link = link.before
    # A list is numbered too, but has no subsections, and nothing between its items.
    has_text = any(later.end + 1 < each.start for each, later in itertools.pairwise(found))
    return found[::-1] if has_text else []


def _predecessors(number: _Number) -> Iterator[_Number]:
    """The sections that `number` may come after, or after a part of. One number may be missing."""
    *above, last = number
    if last == _APPENDIX:
        yield ()
    yield (*above, last - 1)
    yield (*above, last - 2)
    if above and last <= 2:
        yield tuple(above)
        yield from _predecessors(tuple(above))


def _weight(candidate: Heading) -> float:
    """An indented line with a plain number is as often an item of a list."""
    if candidate.underline or len(candidate.number) > 1 or not candidate.indent:
        return 1
    return 0.5 if candidate.title.isupper() else 0.1


def _at_margin(candidates: list[Heading], lines: list[str]) -> list[Heading]:
    unindented = [each for each in candidates if not each.indent]
    body_lines = sum(map(bool, lines)) - len(unindented)
    if sum(line.startswith(" ") for line in lines) < _MIN_INDENTED_SHARE * body_lines:
        return []
    titles = [each for each in unindented if each.title[0].isupper() and not each.number]
    return [each for each in titles if not _CODE_OR_SENTENCE.search(each.title)]
