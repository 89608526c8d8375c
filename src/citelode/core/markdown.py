"""The structure of a page's text: its blocks and its sections. Reading and ranking both take it from here."""

import bisect
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from citelode.core.blocks import Block, walk
from citelode.core.markdown_parser import MARKDOWN, Dialect, parse
from citelode.core.text import one_line

PATH_SEPARATOR = " > "
MAX_NAME_CHARS = 90
"""A longer heading is named by its beginning."""

_PDF = Dialect(page_marks=True, indented_code=False)
_PLAIN_TEXT = Dialect(headings=False, indented_code=False)  # a `#` there starts a comment, and prose is often indented
_FIRST_HEADING_WITHIN = 500  # characters, which leaves room for badges or front matter
_BACKTICKS = re.compile("`+")
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*+\n)++")
_LINES = re.compile(r"\S.*+(?:\n[^\S\n]*+\S.*+)*+")  # up to a blank one
_LINK = re.compile(r"!?\[([^\[\]]*+)\]\((?:[^()\s]|\([^()\s]*+\))*+\)")
_INLINE_MARK = re.compile(r"(?<!`)`++([^`]*+)`++|\\([!-/:-@\[-`{-~])|\*\*\*?")


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading outside any list or quote. Its section is `text[start:end]`, subsections included."""

    level: int
    title: str
    """As written, with its inline Markdown."""
    start: int
    end: int
    path: tuple[str, ...]
    """The plain titles of the headings above it, then its own."""
    name: str
    """What to give as `section` to open exactly this one. No two headings of a page share it, and it holds no `"`."""


def blocks_of(text: str, kind: str = "markdown") -> list[Block]:
    """The top-level blocks of a page's text. `kind` is `Page.kind`, which says how much of Markdown applies."""
    if kind in ("json", "xml"):  # these have no structure but their blank lines
        return [Block("paragraph", run.start(), run.start() + len(run[0].rstrip())) for run in _LINES.finditer(text)]
    if kind == "csv":
        return parse(text, _PLAIN_TEXT)
    if kind == "pdf":
        return parse(text, _PDF)
    blocks = parse(text, MARKDOWN)
    if kind == "text" and not _looks_like_markdown(blocks):
        return parse(text, _PLAIN_TEXT)
    return blocks


def headings(text: str, blocks: Sequence[Block] | None = None) -> list[Heading]:
    """The headings in order. Without `blocks`, the text is parsed as Markdown."""
    if blocks is None:
        blocks = parse(text)
    marked = [block for block in blocks if block.kind == "heading" and block.body_start < block.body_end]
    titles = [one_line(text[block.body_start : block.body_end]) for block in marked]
    ends = [len(text)] * len(marked)
    paths: list[tuple[str, ...]] = []
    enclosing: list[int] = []
    for index, block in enumerate(marked):
        while enclosing and marked[enclosing[-1]].level >= block.level:
            ends[enclosing.pop()] = block.start
        above = paths[enclosing[-1]] if enclosing else ()
        paths.append((*above, plain_title(titles[index])))
        enclosing.append(index)
    names = _unique_names(paths)
    return [
        Heading(block.level, titles[index], block.start, ends[index], paths[index], names[index])
        for index, block in enumerate(marked)
    ]


def plain_title(title: str) -> str:
    """A heading's words, without link targets, code marks and escapes."""
    without_links = _LINK.sub(r"\1", title)
    words = _INLINE_MARK.sub(lambda mark: mark[1] or mark[2] or "", without_links)
    return " ".join(words.rstrip("¶ ").split()) or title


def code_spans(text: str) -> list[tuple[int, int]]:
    """The spans of the code blocks, fenced or indented, at any depth."""
    return [(block.start, block.end) for block in walk(parse(text)) if block.kind == "code"]


def fence_for(code: str, shortest: int = 3) -> str:
    """A run of backticks longer than any in `code`."""
    longest_run = max(map(len, _BACKTICKS.findall(code)), default=0)
    return "`" * max(shortest, longest_run + 1)


def fenced(code: str, language: str = "") -> str:
    """`code` as a fenced code block."""
    fence = fence_for(code)
    return f"{fence}{language}\n{code}\n{fence}"


def block_starts(text: str, blocks: Sequence[Block]) -> list[int]:
    """The start of the text and of each line that follows a blank one, but for the lines inside code."""
    code_edges = [edge for block in walk(blocks) if block.kind == "code" for edge in (block.start, block.end)]
    gaps = [gap for gap in _BLANK_LINES.finditer(text) if bisect.bisect_right(code_edges, gap.start()) % 2 == 0]
    return [0, *(gap.end() for gap in gaps if gap.end() < len(text))]


def _looks_like_markdown(blocks: list[Block]) -> bool:
    """Markdown is often served as plain text. It opens with a heading and has subheadings, as source code does not."""
    marked = [block for block in blocks if block.kind == "heading"]
    levels = {block.level for block in marked}
    return len(levels) > 1 and marked[0].start < _FIRST_HEADING_WITHIN


def _unique_names(paths: list[tuple[str, ...]]) -> list[str]:
    """The first "Examples" is `Examples`, a later one `Parent > Examples`, or failing that `Examples (2)`."""
    own_names = [_as_name(path[-1]) for path in paths]
    taken = {name.casefold() for name in own_names}
    seen: Counter[str] = Counter()
    names = []
    for path, own_name in zip(paths, own_names, strict=True):
        key = own_name.casefold()
        seen[key] += 1
        name = own_name
        if seen[key] > 1:
            if len(path) > 1:
                name = _as_name(path[-2]) + PATH_SEPARATOR + own_name
            while name.casefold() in taken:
                name = f"{own_name} ({seen[key]})"
                if name.casefold() in taken:  # the page has a heading of that very name
                    seen[key] += 1
            taken.add(name.casefold())
        names.append(name)
    return names


def _as_name(title: str) -> str:
    return title[:MAX_NAME_CHARS].replace('"', "'").strip()
