"""Keep text from pages and providers inert: it must not drive a terminal or hide from a human reader."""

import re

from citelode.core.budget import shorten

# C0 and C1 controls but tab and newline; soft hyphen; zero-width space and word joiner; bidirectional overrides and
# isolates; byte-order mark; lone surrogates; tag characters and the supplementary variation selectors, which can
# spell out text that only a model sees. The zero-width (non-)joiners stay: Persian and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
    "\U000e0000-\U000e01ef]"
)
_COLOUR = re.compile("\x1b\\[[0-9;]*m")
_LINE_END = re.compile("\r\n?|[\x0c\x85\u2028\u2029]")

PDF_PAGE_MARK = re.compile(r"^\[Page ([0-9]{1,9})\]$", re.MULTILINE)
"""The line that opens each page of a converted PDF."""


def inert(text: str) -> str:
    """Return `text` with `\\n` as its only line end, and without control and invisible characters."""
    if _is_plainly_inert(text):
        return text
    if "\x1b" in text:  # a saved terminal log: its colour codes go whole
        text = _COLOUR.sub("", text)
    return _INVISIBLE.sub("", _LINE_END.sub("\n", text))


def _is_plainly_inert(text: str) -> bool:
    """A test that nearly all text passes, and that takes a fraction of the time of the patterns."""
    if not text.replace("\n", "").replace("\t", "").replace("\xa0", "").isprintable():
        return False
    # The supplementary variation selectors count as printable; their first byte in UTF-8 gives them away.
    return text.isascii() or b"\xf3" not in text.encode()


def one_line(text: str, limit: int | None = None) -> str:
    """Return `text` inert and on one line, cut with an ellipsis if it is longer than `limit`."""
    line = " ".join(inert(text).split())
    return line if limit is None else shorten(line, limit)


def counted(number: int, noun: str) -> str:
    """`1 comment`, `1,200 comments`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
