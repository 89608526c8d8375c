"""Undo what was done to a text for a printer: its pages, their running heads, and overstruck letters."""

import itertools
import operator
import re
from collections import Counter

from citelode.core.text import inert

# Copies of an RFC often lose their form feeds, but keep the footer.
_PAGE_BREAK = re.compile(r"\f|(?<=\d\])(?:\r?\n){2}(?=[\r\n]++RFC ?\d)")
_OVERSTRUCK = re.compile(".\b")  # `man` makes a letter bold by typing it twice
_FIELD_GAP = re.compile(r" {3,}")
_NOT_A_LETTER = re.compile(r"[\W\d]++")
_MAX_HEAD_LINES = 3  # more are the start of the page's text
_MIN_HEAD_SHARE = 1 / 4  # of the pages. Odd and even pages may have different heads.


def lines_of(text: str) -> list[str]:
    """The text's lines, with no tabs or trailing spaces, as if it had been printed on one long page."""
    printed = _PAGE_BREAK.split(_OVERSTRUCK.sub("", text) if "\b" in text else text)
    pages = [[line.rstrip() for line in inert(page).expandtabs().split("\n")] for page in printed if page.strip()]
    if len(pages) == 1:
        return pages[0]

    # A footer is the running head of a page that is upside down.
    without_heads = _without_running_heads(pages)
    upside_down = _without_running_heads([page[::-1] for page in without_heads])
    lines: list[str] = []
    for page in filter(None, upside_down):
        if lines and not _runs_on(lines[-1], page[-1]):
            lines.append("")
        lines += reversed(page)
    return lines


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """The pages without blank lines at their top, and without the lines there that many of them share."""
    pages = [page for page in map(_without_leading_blanks, pages) if page]
    counts = Counter(_signature(page[0]) for page in pages)
    least = max(_MIN_HEAD_SHARE * len(pages), 2)
    bodies = []
    for page in pages:
        signature = _signature(page[0])
        head_lines = 0
        if signature and counts[signature] >= least:
            top = page[: _MAX_HEAD_LINES + 1]
            head_lines = top.index("") if "" in top else 1
        bodies.append(_without_leading_blanks(page[head_lines:]))
    return bodies


def _signature(line: str) -> str:
    """What stays the same in a running head: the letters at its left and right. Its middle may name the chapter."""
    fields = _FIELD_GAP.split(line.strip())
    return _NOT_A_LETTER.sub("", fields[0] + fields[-1])


def _without_leading_blanks(lines: list[str]) -> list[str]:
    return list(itertools.dropwhile(operator.not_, lines))


def _runs_on(last_line: str, first_line: str) -> bool:
    """Whether a sentence goes on from the foot of one page to the top of the next."""
    return not last_line.endswith((".", ":")) and first_line.lstrip()[:1].islower()
