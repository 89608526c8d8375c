"""Write a list tersely: each entry's name, and as much of its opening as there is room for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citelode.core.budget import fair_shares
from citelode.core.framing import quoted
from citelode.core.text import inert, one_line
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.text import Span, trimmed
from citelode.evidence.lists.entries import Entry, Listing

_USUAL_CHARS = 2600  # unless the caller sets a budget, only names may make a list longer
_MAX_NAME_CHARS = 160
_MAX_OPENING_CHARS = 700
_MIN_OPENING_CHARS = 50  # less says nothing
_SEPARATORS = {"heading": ": ", "term": ": ", "row": " | "}
_LINE_MARKS = len("> - : …\n")
_BLOCK_MARKS = re.compile(r"^[ \t>]*(?:```.*|\[Page \d+\]$|\|[-:| ]+$|#+ |[-*:] )", re.MULTILINE)
_LAST_SENTENCE_END = re.compile(r".*(?:[.!?](?=\s)|[。！？])", re.DOTALL)


class WrittenList(NamedTuple):
    """A list as it is printed."""

    listing: Listing
    text: str
    spans: list[Span]
    """One for each entry that there was room for."""
    is_in_full: bool = False

    def overlaps(self, document: ChunkedPage, spans: Sequence[Span]) -> bool:
        if document is not self.listing.document:
            return False
        return any(start < last and first < end for start, end in spans for first, last in self.spans)


def written(listing: Listing, room: int, *, fill: bool) -> WrittenList:
    document = listing.document
    if listing.in_full:
        whole = [trimmed(document.text, entry.start, entry.end) for entry in listing.entries]
        text = "\n".join(line for span in whole for line in document.text[slice(*span)].split("\n") if line.strip())
        if len(quoted(text)) <= room:
            return WrittenList(listing, inert(text), whole, is_in_full=True)

    lines = [_unmarked(document, span, _MAX_OPENING_CHARS) for span in listing.introduction]
    room -= sum(len(line) + _LINE_MARKS for line in lines)
    names: list[str] = []
    for entry in listing.entries:
        name = one_line(_BLOCK_MARKS.sub("", entry.name), _MAX_NAME_CHARS)
        room -= len(name) + _LINE_MARKS
        if room < 0:
            break
        names.append(name)

    entries = listing.entries[: len(names)]
    needs = [min(entry.end - entry.body_start, _MAX_OPENING_CHARS) for entry in entries]
    spare = room if fill else min(room, _USUAL_CHARS - len("".join(names)))
    spans = []
    separator = _SEPARATORS.get(listing.place.kind, " ")
    for entry, name, share in zip(entries, names, fair_shares(needs, spare), strict=True):
        end = _end_of_opening(document, entry, share)
        opening = _unmarked(document, (entry.body_start, end), share)
        line = f"- {name}{separator}{opening}" if opening else f"- {name}"
        is_cut = end < entry.end and (opening or listing.place.kind == "item")  # an item's name is only its start
        lines.append(f"{line} …" if is_cut else line)
        spans.append((entry.start, end))
    return WrittenList(listing, "\n".join(filter(None, lines)), spans)


def _end_of_opening(document: ChunkedPage, entry: Entry, chars: int) -> int:
    """After the last sentence that fits, or else the last word."""
    if entry.body_start + chars >= entry.end:
        return entry.end
    if chars < _MIN_OPENING_CHARS:
        return entry.body_start
    limit = entry.body_start + chars
    sentences = _LAST_SENTENCE_END.match(document.text, entry.body_start + _MIN_OPENING_CHARS // 2, limit)
    return sentences.end() if sentences else max(document.text.rfind(" ", entry.body_start, limit), entry.body_start)


def _unmarked(document: ChunkedPage, span: Span, max_chars: int) -> str:
    """Some text on one line, without the marks of its blocks."""
    return one_line(_BLOCK_MARKS.sub("", document.text[slice(*span)]).lstrip(" :").strip(" |"), max_chars)
