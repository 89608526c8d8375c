"""Read Markdown or plain text as blocks under their headings, and blocks as sentences, lines and rows."""

import itertools
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import sentencex

from citelode.text import PDF_PAGE_MARK, one_line

Span = tuple[int, int]
Kind = Literal["prose", "code", "table"]

_LONGEST_PIECE = 360
_LONGEST_HEADING = 200
_SEGMENTED_AT_ONCE = 4000  # the segmenter's time grows faster than its input
_OTHER_LINE_END = re.compile("[\r\x0c\x85\u2028\u2029]")
_OPENER = r"[ \t]*(?:[-*+|>][ \t]|\d{1,3}[.)][ \t]|\#{1,6}[ \t]|```|~~~|\[Page \d)"
_BLOCK = re.compile(
    rf"""^[ \t]*+(?:
        (?P<fence>`{{3,}}+(?=[^`\n]*$)|~{{3,}}+)(?P<info>.*)\n
            (?P<code>(?:(?![ \t]*(?P=fence)[`~]*[ \t]*$).*(?:\n|\Z))*+).*
      | (?P<level>\#{{1,6}})[ \t]+(?P<heading>\S.{{0,{_LONGEST_HEADING}}})$
      | (?P<underlined>\w.{{0,100}})\n(?P<rule>={{3,}}|-{{3,}})[ \t]*$
      | (?P<header>\|.*)\n[ \t]*\|[-:| \t]++\n(?P<rows>(?:[ \t]*\|.*(?:\n|\Z))++)
      | (?P<prose>(?=\S)(?:  # a line that ends no sentence goes on, if it is long or the next starts in lower case
            (?:.{{50,}}+(?<![.!?:"”。])\n|.++(?<![.!?:])\n(?=[ \t]*[a-z]))(?!{_OPENER})(?=[ \t]*\S)
        )*+.+)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_BREAK = re.compile(r".*[;,，；、|](?=\s|[^\x00-\x7f])|.*\s", re.DOTALL)


class Section(NamedTuple):
    start: int
    headings: tuple[str, ...]
    pdf_page: int | None


class Block(NamedTuple):
    """A paragraph, a list item, the lines between two fences, or the rows under a table's header."""

    start: int
    end: int
    kind: Kind
    section: Section
    opener: str = ""
    """The language of code, or the header row of a table."""


def readable(markdown: str) -> str:
    """`markdown` with plain line ends and no lone surrogates, and every character at the same offset."""
    text = markdown.encode(errors="replace").decode().replace("\r\n", " \n")
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    return _OTHER_LINE_END.sub("\n", text) if any(end in text for end in "\r\x0c\x85\u2028\u2029") else text


def blocks_of(text: str, *, pdf: bool = False) -> list[Block]:
    """The blocks of a `readable` text. A heading with nothing under it is a block too, so that it can be found."""
    blocks: list[Block] = []
    section, path = Section(0, (), None), dict[int, str]()
    bare: tuple[int, Block] | None = None
    for match in _BLOCK.finditer(text):
        if name := "heading" if match["heading"] else "underlined" if match["underlined"] else "":
            level = len(match["level"] or "") or (1 if "=" in match["rule"] else 2)
            if bare and bare[0] >= level:
                blocks.append(bare[1])
            bare = level, Block(*_trimmed(text, *match.span(name)), "prose", section)
            path = {above: heading for above, heading in path.items() if above < level}
            path[level] = one_line(match[name].rstrip("#¶ "))
            section = Section(match.start(), tuple(path.values()), section.pdf_page)
        elif pdf and (mark := PDF_PAGE_MARK.match(text, match.start())):
            section = Section(match.start(), section.headings, int(mark[1][:9]))
            if match.end() > mark.end():
                blocks.append(Block(*_trimmed(text, mark.end(), match.end()), "prose", section))
        elif (block := _block(text, match, section)).start < block.end:
            blocks.append(block)
            bare = None
    return [*blocks, bare[1]] if bare else blocks


def pieces_of(text: str, block: Block, start: int, end: int, language: str) -> Iterator[Span]:
    """The smallest parts of `block`, from `start` to `end`, that may be quoted alone."""
    if block.kind == "prose":
        yield from _sentences(text, start, end, language)
        return
    for line in re.finditer(r"[^\n]+", text[start:end]):
        first, last = start + line.start(), start + line.start() + len(line[0].rstrip())
        if last - first > _LONGEST_PIECE:
            yield from _sentences(text, first, last, language)
        elif first < last:
            yield first, last


def _block(text: str, match: re.Match[str], section: Section) -> Block:
    if match["fence"]:
        start, end = _trimmed(text, *match.span("code"))
        start = text.rfind("\n", 0, start) + 1 if start < end else end  # the first line keeps its indent
        return Block(start, end, "code", section, re.sub(r"[^\w+#-].*", "", match["info"].strip())[:20])
    if match["header"]:
        return Block(*_trimmed(text, *match.span("rows")), "table", section, match["header"].strip())
    return Block(*_trimmed(text, *match.span("prose")), "prose", section)


def _sentences(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    while start < end:
        stop = min(end, start + _SEGMENTED_AT_ONCE)
        found = sentencex.get_sentence_boundaries(language, text[start:stop].replace("\n", " "))
        # A list item's number is no sentence, and the window's last sentence may be unfinished.
        cuts = [start + sentence["start_index"] for sentence in found if sentence["start_index"] > 5]
        cuts += [stop] if stop == end or not cuts else []
        for first, last in itertools.pairwise([start, *cuts]):
            yield from _shortened(text, *_trimmed(text, first, last))
        start = cuts[-1]


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence, cut at commas or else at spaces if it is too long to quote."""
    while end - start > _LONGEST_PIECE:
        found = _BREAK.match(text, start + _LONGEST_PIECE // 3, start + _LONGEST_PIECE * 3 // 4)
        cut = found.end() if found else start + _LONGEST_PIECE * 3 // 4
        yield _trimmed(text, start, cut)
        start, end = _trimmed(text, cut, end)
    if start < end:
        yield start, end


def _trimmed(text: str, start: int, end: int) -> Span:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end
