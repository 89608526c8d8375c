"""CSV and its kin, as a Markdown table."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from citelode.convert import grid
from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions
from citelode.core.page import Page
from citelode.core.text import inert

_DELIMITERS = "\t;,|"  # in a tie the first wins: commas are common inside the cells of the others
_DECLARED_DELIMITER = re.compile(r'"?sep=([^"\n])"?[\t;,|]*+\n')  # Excel's way of naming it
# Each delimiter is tried on the start of the file alone.
_SAMPLE_ROWS = 50
_SAMPLE_CHARS = 100_000
_HEADER_VOTES = 2  # beyond its own, since a header seldom has stray delimiters
# The lines after a stray quote are read again. After this many times the file's length, no cell may span lines.
_MAX_REREADS = 5


def convert(document: Document, options: ConvertOptions) -> Conversion:
    """Text that no delimiter splits into columns passes through, so nothing is lost."""
    text = _unfenced(inert(document.text()))
    if declared := _DECLARED_DELIMITER.match(text):
        text = text[declared.end() :]
        delimiter = declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _agreement(text[:_SAMPLE_CHARS], each))
    rows = [[" ".join(cell.split()) for cell in row] for row in _rows(text, delimiter)]
    if not any(len(row) - row.count("") > 1 for row in rows):
        return Conversion(Page(markdown=text.strip(), kind="csv"))
    return Conversion(Page(markdown="\n\n".join(grid.sheet_blocks(rows)), kind="csv"))


def _unfenced(text: str) -> str:
    """A table copied from a chat or a README may still be in its code fence."""
    if not text.startswith("```"):
        return text
    return text.partition("\n")[2].rstrip().removesuffix("```")


def _agreement(text: str, delimiter: str) -> int:
    """How many of the first rows agree on a number of columns above one. The header counts for several."""
    widths = [len(row) for row in itertools.islice(_rows(text, delimiter), _SAMPLE_ROWS) if row]
    votes = Counter(width for width in widths[:1] * _HEADER_VOTES + widths if width > 1)
    return max(votes.values(), default=0)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """A quote opens a quoted cell only if the cell is properly closed. Otherwise it is part of the text."""
    lines = io.StringIO(text).readlines()
    rereads_left = _MAX_REREADS * len(lines)
    position = 0
    width = 0
    while position < len(lines):
        start = position
        end = len(lines) if rereads_left > 0 else start + 1
        following = (lines[index] for index in range(start, end))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
        with contextlib.suppress(csv.Error):
            for row in reader:
                row_end = start + reader.line_num
                if row_end - position > 1 and _are_rows(lines[position:row_end], delimiter, width):
                    break
                yield row
                position, width = row_end, len(row)
        if position < end:
            rereads_left -= start + reader.line_num - position
            yield _lenient_row(lines[position], delimiter)
            position += 1


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether lines that two stray quotes join each have the `width` of the row above them.

    A cell that is rightly quoted may hold commas too, but those of prose have a space after them.
    """
    if width < 2 or any(len(_lenient_row(line, delimiter)) != width for line in lines):
        return False
    inside_quotes = "".join(lines).partition('"')[2].rpartition('"')[0]
    is_spaced_file = f"{delimiter} " in lines[0].partition('"')[0]
    return delimiter == "\t" or is_spaced_file or re.search(rf"{re.escape(delimiter)}\S", inside_quotes) is not None


def _lenient_row(line: str, delimiter: str) -> list[str]:
    """The cells of one line that breaks the rules of quoting."""
    separator = re.escape(delimiter)
    quoted_or_plain = re.compile(rf'(?:^|{separator})(?: *+"((?:[^"]|"")*+)" *+(?={separator}|$)|([^{separator}]*+))')
    return [quoted.replace('""', '"') or plain for quoted, plain in quoted_or_plain.findall(" " + line.rstrip("\n"))]
