"""Write the text under a heading as Markdown. Indentation shows what belongs to a term or to a list's item."""

import itertools
import re
import textwrap
from collections.abc import Iterator
from typing import Literal, NamedTuple

from citelode.convert.html.escape import escape_line_starts
from citelode.convert.text.headings import indent_of
from citelode.core.markdown import fenced

_MAX_WRAP_WIDTH = 100  # text with longer lines was not wrapped
_RAGGED_CHARS = 10  # people wrap lines by eye, and a little early
_MAX_DEPTH = 8  # of items and terms within each other, which are written by recursion
_MAX_TERM_INDENT = 24  # what is set in further is a part of a drawing or of code
_MIN_LETTER_SHARE = 0.6  # of a paragraph's characters, without its spaces
_BULLET = re.compile(r"([-*+o•·]|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}\.) ++(?=\S)")
_TERM_AND_TEXT = re.compile(r"(\S++(?: \S++){0,3}+) {2,}+(?=\w)")  # a short term's text starts on its own line
_OPTION = re.compile(r"--?[\w?#]")
_DRAWN = re.compile(r"\S {4,}+\S|[+|]-[-+]|-[-+][+|>]|\S = |::=|[{};]$", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.:?!。][\"')\]]?$")
# troff divides words with U+2010, and writes a word's own hyphen as "-". Other texts break only at such a hyphen.
_DIVIDED_WORD = re.compile(r"(?<=[^\W\d])(?:‐|(-))\n(?=[^\W\d])")
_STARTS_LIKE_SENTENCE = re.compile(r" *+[A-Z][a-z]*+(?: ++[^\s=]++){4}")


_Kind = Literal["paragraph", "listing", "quote", "item", "term"]


class _Block(NamedTuple):
    """Lines of one kind, as they stand in the text."""

    kind: _Kind
    indent: int
    lines: list[str]
    """Of an item, its marker alone. What an item or a term holds follows it, in blocks that are indented more."""


def wrap_width(lines: list[str]) -> int:
    """The length at which the text's lines were wrapped."""
    lengths = sorted(len(line) for line in lines if line)
    return min(lengths[len(lengths) * 9 // 10], _MAX_WRAP_WIDTH)


def body_markdown(lines: list[str], width: int) -> str:
    stretches = [list(group) for is_text, group in itertools.groupby(lines, bool) if is_text]
    blocks = [block for stretch in stretches for block in _blocks_of(stretch, width)]
    return _markdown(_with_context(blocks), depth=0)


def _blocks_of(lines: list[str], width: int) -> Iterator[_Block]:
    """The blocks of lines that have no blank one among them."""
    indent = indent_of(lines[0])
    if len(lines) > 1 and all(line.startswith("|", indent) and line.count("|") == 1 for line in lines):
        yield _Block("quote", indent, [line.replace("|", " ") for line in lines])
        return
    if _BULLET.match(lines[0], indent):
        marks = [_BULLET.match(line, indent_of(line)) for line in lines]
        yield from _marked_blocks("item", lines, marks)
    elif _starts_with_term(lines, indent):
        yield from _marked_blocks("term", lines, [_TERM_AND_TEXT.match(line, indent) for line in lines])
    else:
        yield from _unmarked_blocks(lines, width)


def _starts_with_term(lines: list[str], indent: int) -> bool:
    """Whether the first words are a term. They are if they are an option, or if the text after them hangs."""
    term = _TERM_AND_TEXT.match(lines[0], indent)
    if not term:
        return False
    return bool(_OPTION.match(term[1])) or (len(lines) > 1 and indent_of(lines[1]) == term.end())


def _marked_blocks(kind: _Kind, lines: list[str], marks: list[re.Match[str] | None]) -> Iterator[_Block]:
    """Each line with a mark opens an item or a term, whose text is the rest of it and the lines up to the next."""
    found = {index: mark for index, mark in enumerate(marks) if mark}
    for start, end in itertools.pairwise([*found, len(lines)]):
        mark = found[start]
        first_line = " " * mark.end() + lines[start][mark.end() :]
        yield _Block(kind, mark.start(), [mark[1]])
        yield _Block("paragraph", mark.end(), [first_line, *lines[start + 1 : end]])


def _unmarked_blocks(lines: list[str], width: int) -> Iterator[_Block]:
    indent = indent_of(lines[0])
    head = list(itertools.takewhile(lambda line: indent_of(line) == indent, lines))
    rest = lines[len(head) :]
    hangs = rest and indent < _MAX_TERM_INDENT and all(indent_of(line) > indent for line in rest)
    is_explained = hangs and (_STARTS_LIKE_SENTENCE.match(rest[0]) or _is_prose(rest, width))
    if is_explained and not _is_wrapped(head[-1], rest[0], width):
        yield _Block("term", indent, head)
        yield from _blocks_of(rest, width)
    else:
        yield _Block("paragraph" if _is_prose(lines, width) else "listing", min(map(indent_of, lines)), lines)


def _is_prose(lines: list[str], width: int) -> bool:
    text = "\n".join(lines)
    if _DRAWN.search(text) and not (text[-1] == "." and len(_DRAWN.findall(text)) < len(lines) / 2):
        return False
    if sum(map(str.isalpha, text)) < _MIN_LETTER_SHARE * (len(text) - text.count(" ")):
        return False
    return bool(_SENTENCE_END.search(text)) or (len(lines) > 1 and _is_wrapped(lines[0], lines[1], width))


def _is_wrapped(line: str, following: str, width: int) -> bool:
    """Whether a line ends only because the next word had no room on it."""
    next_word = following.split(maxsplit=1)[0]
    return len(line) + len(next_word) > width - _RAGGED_CHARS


def _with_context(blocks: list[_Block]) -> list[_Block]:
    """Settle what is not prose by its neighbours. It may be a term, a phrase, or one more part of a listing."""
    settled: list[_Block] = []
    for block, following in itertools.zip_longest(blocks, blocks[1:]):
        previous = settled[-1] if settled else None
        if block.kind != "listing":
            settled.append(block)
            continue
        is_one_line = len(block.lines) == 1
        is_set_in = previous is not None and previous.kind == "paragraph" and previous.indent < block.indent
        if is_one_line and following and following.kind == "paragraph" and following.indent > block.indent:
            settled.append(block._replace(kind="term"))
        elif previous and previous.kind == "listing" and (not is_one_line or previous.indent <= block.indent):
            previous.lines.extend(["", *block.lines])
        elif is_one_line and not is_set_in:
            settled.append(block._replace(kind="paragraph"))
        else:
            settled.append(block)
    return settled


def _markdown(blocks: list[_Block], depth: int) -> str:
    written = []
    position = 0
    while position < len(blocks):
        block = blocks[position]
        end = position + 1
        if block.kind in ("item", "term"):
            while depth < _MAX_DEPTH and end < len(blocks) and blocks[end].indent > block.indent:
                end += 1
            written.append(_with_content(block, _markdown(blocks[position + 1 : end], depth + 1)))
        elif block.kind == "listing":
            written.append(fenced(textwrap.dedent("\n".join(block.lines))))
        else:
            prose = _paragraph(block.lines)
            written.append(textwrap.indent(prose, "> ", lambda line: True) if block.kind == "quote" else prose)
        position = end
    return "\n\n".join(written)


def _with_content(opener: _Block, content: str) -> str:
    label = "\n".join(line.strip() for line in opener.lines)
    if opener.kind == "term":
        return escape_line_starts(label) + "\n: " + textwrap.indent(content, "  ").lstrip()
    if label[0].isdigit():
        marker, text = f"{label} ", content
    else:  # Markdown has no lettered lists, and a text may refer to "item (b)"
        marker, text = "- ", content if len(label) == 1 else f"{label} {content}"
    return marker + textwrap.indent(text, " " * len(marker)).lstrip()


def _paragraph(lines: list[str]) -> str:
    """The lines stay lines, since they may be a log's or an address's. A word that was divided is joined."""
    text = "\n".join(" ".join(line.split()) for line in lines)
    return escape_line_starts(_DIVIDED_WORD.sub(r"\1", text).strip())
