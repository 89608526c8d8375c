"""Write the text of a passage: prose unwrapped, code fenced, rows under their header, and every cut marked."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citelode.core.markdown import fenced
from citelode.core.text import inert, one_line
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.leaves import Leaf, announces
from citelode.evidence.chunks.text import Span

CUT = "…"

_MAX_INDENT = 12  # deeper nesting is not worth its spaces
_MAX_MARGIN_CHARS = 80  # how far back a line's start is looked for
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "؟", "।")
_LINE_MARGIN = re.compile(r"\n[ \t>]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_SPACES = re.compile(" {2,}")


class LeafQuote(NamedTuple):
    """What a passage quotes of one leaf."""

    leaf: Leaf
    spans: tuple[Span, ...]

    @property
    def cut_at_start(self) -> bool:
        return self.spans[0][0] > self.leaf.start

    @property
    def cut_at_end(self) -> bool:
        return self.spans[-1][1] < self.leaf.end

    @property
    def is_whole(self) -> bool:
        return self.spans == (self.leaf.span,)


def rendered(document: ChunkedPage, excerpts: Sequence[LeafQuote]) -> str:
    indents = [_indent(document.text, excerpt.leaf) for excerpt in excerpts]
    common_indent = min(indents)
    lines: list[str] = []
    before: LeafQuote | None = None
    for excerpt, indent in zip(excerpts, indents, strict=True):
        if before and _is_cut_between(before, excerpt):
            _mark_cut(lines, before)
        margin = " " * min(indent - common_indent, _MAX_INDENT)
        lines += [f"{margin}{line}".rstrip() for line in _lines(document, excerpt)]
        before = excerpt
    if before and _goes_on(document, before):
        _mark_cut(lines, before)
    return "\n".join(lines)


def _lines(document: ChunkedPage, excerpt: LeafQuote) -> list[str]:
    if excerpt.leaf.kind == "code":
        return _code(document, excerpt)
    if excerpt.leaf.kind == "table":
        return _table(document, excerpt)
    if excerpt.leaf.kind == "term":  # synonyms stand one to a line
        return [line for span in excerpt.spans for line in _without_margins(document, span).split("\n")]
    return [_prose(document, excerpt)]


def _prose(document: ChunkedPage, excerpt: LeafQuote) -> str:
    text = document.text
    line = f" {CUT} ".join(one_line(_without_margins(document, span)) for span in excerpt.spans)
    if excerpt.cut_at_start and not _ends_sentence(text, excerpt.spans[0][0]):
        line = f"{CUT} {line}"
    if excerpt.cut_at_end and not _ends_sentence(text, excerpt.spans[-1][1]):
        line = f"{line} {CUT}"
    return line


def _code(document: ChunkedPage, excerpt: LeafQuote) -> list[str]:
    block = excerpt.leaf.block
    margin = _margin(document.text, block.start)
    quote_marks = re.compile(rf"^(?:[ \t]*+>){{0,{margin.count('>')}}}", re.MULTILINE)  # of the quotations around it
    stretches = [quote_marks.sub("", _verbatim(document, span)) for span in excerpt.spans]
    lines = _with_cuts(excerpt, _dedented(stretches))

    marker = margin.strip(" \t>")  # of a list item that opens with the code
    return [*filter(None, [marker]), *fenced("\n".join(lines), block.language).split("\n")]


def _table(document: ChunkedPage, excerpt: LeafQuote) -> list[str]:
    stretches = [_SPACES.sub(" ", _without_margins(document, span)) for span in excerpt.spans]
    rows = _with_cuts(excerpt, stretches)
    header = one_line(document.header(excerpt.leaf))
    if not header.strip("| "):
        return rows
    columns = len(_CELL_BORDER.findall(header.strip("|"))) + 1
    return [header, "|-" * columns + "|", *rows]


def _with_cuts(excerpt: LeafQuote, stretches: Sequence[str]) -> list[str]:
    lines = f"\n{CUT}\n".join(stretches).split("\n")
    if excerpt.cut_at_start:
        lines.insert(0, CUT)
    if excerpt.cut_at_end:
        lines.append(CUT)
    return lines


def _dedented(stretches: Sequence[str]) -> list[str]:
    lines = [line for stretch in stretches for line in stretch.split("\n") if line.strip()]
    indent = min((len(line) - len(line.lstrip(" ")) for line in lines), default=0)
    return ["\n".join(line[indent:] for line in stretch.split("\n")) for stretch in stretches]


def _verbatim(document: ChunkedPage, span: Span) -> str:
    return inert(document.page.markdown[span[0] : span[1]])


def _without_margins(document: ChunkedPage, span: Span) -> str:
    return _LINE_MARGIN.sub("\n", _verbatim(document, span))


def _margin(text: str, offset: int) -> str:
    """What stands before `offset` on its line."""
    return text[max(offset - _MAX_MARGIN_CHARS, 0) : offset].rpartition("\n")[2]


def _indent(text: str, leaf: Leaf) -> int:
    """How deep a leaf is nested in lists, in spaces."""
    if not leaf.parents:
        return 0
    start = leaf.block.start if leaf.kind in ("code", "table") else leaf.start
    return len(_margin(text, start).replace("> ", ""))


def _is_cut_between(before: LeafQuote, after: LeafQuote) -> bool:
    """Whether text is left out between two leaves. Code and tables mark the cuts inside them themselves."""
    if after.leaf.index > before.leaf.index + 1:
        return True
    return (_is_prose(before) and before.cut_at_end) or (_is_prose(after) and after.cut_at_start)


def _goes_on(document: ChunkedPage, last: LeafQuote) -> bool:
    """Whether a passage stops inside a list item or a definition, or short of what it announces."""
    following = document.neighbour(last.leaf, 1)
    if _is_prose(last) and last.cut_at_end:
        return bool(last.leaf.parents)
    if following is None:
        return False
    if _is_prose(last) and announces(document.text, last.leaf.end):
        return True
    shared = [block for block in last.leaf.parents if block in following.parents]
    # The next definition is about another term, so nothing is missing from this one.
    return (bool(shared) and following.kind != "term") or len(shared) > 1


def _mark_cut(lines: list[str], last: LeafQuote) -> None:
    if lines[-1].endswith(CUT):
        return
    if _is_prose(last):
        lines[-1] += f" {CUT}"
    else:
        lines.append(CUT)


def _is_prose(excerpt: LeafQuote) -> bool:
    return excerpt.leaf.kind in ("prose", "term")


def _ends_sentence(text: str, at: int) -> bool:
    before = text[max(at - 8, 0) : at]
    return before.rstrip().rstrip("\"'”’)]*_").endswith(_SENTENCE_ENDS)
