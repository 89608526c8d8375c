"""What a selection returns, and its text and JSON forms."""

import datetime
import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from citelode.core.budget import shorten
from citelode.core.framing import address_field, quoted, title_field
from citelode.core.text import counted, one_line

Verdict = Literal["answered", "partial", "uncertain", "not_found"]
Scope = Literal["main", "page"]

_BYTES_PER_TOKEN = 4  # the usual rule of thumb for English
_MAX_TITLE_CHARS = 90
_MAX_PARENT_HEADING_CHARS = 60
_MAX_HEADING_CHARS = 140  # a post's heading holds its author, date and score
_VERDICT_LABELS = {"partial": "Partial", "uncertain": "Uncertain", "not_found": "Not found"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """Verbatim text from one place on a page."""

    spans: tuple[tuple[int, int], ...]
    """Where each quoted stretch starts and ends in the page's Markdown, as `scope` gives it."""
    text: str
    """The spans as printed: cuts marked with `…`, code fenced, rows under their header."""
    headings: tuple[str, ...] = ()
    pdf_page: int | None = None
    score: float = 0.0
    """From 0 to 1, against the best passage for the same question."""
    link: str = ""
    """The source's address, with a fragment that makes a browser highlight the passage."""
    scope: Scope = "main"
    """The `read_page` scope that `spans` count in: `page` if some of the passage lies outside the main content."""
    section: str = ""
    """What `read_page` takes as `section` to open the text around it; empty where only `offset` will do."""
    omitted: str = ""
    """What it leaves out of a list, a table or a code block that it quotes from."""
    lacks_entries: bool = False
    """Whether that includes whole entries of a list that the question asks for."""
    listed: str = ""
    """If it names the entries of a list, how many there are."""

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def place(self) -> str:
        """The nearest headings and the PDF page, on one line."""
        path = [one_line(heading, _MAX_PARENT_HEADING_CHARS) for heading in self.headings[-2:-1]]
        path += [one_line(heading, _MAX_HEADING_CHARS) for heading in self.headings[-1:]]
        if self.pdf_page:
            path.append(f"Page {self.pdf_page}")
        return " › ".join(path)

    @property
    def pointer(self) -> str:
        """The line that says what is left out, and which call gets the text around the passage."""
        call = f'read_page section="{self.section}"' if self.section else f"read_page offset={self.start}"
        if self.scope != "main":
            call += f" scope={self.scope}"
        if self.omitted:
            return f"Left out: {self.omitted}. Get it with {call}"
        return f"Listed: {self.listed}. More: {call}" if self.listed else f"More: {call}"

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "text": self.text,
            "spans": [list(span) for span in self.spans],
            "headings": list(self.headings),
            "pdf_page": self.pdf_page,
            "score": self.score,
            "link": self.link,
            "scope": self.scope,
        }
        optional = {"section": self.section, "omitted": self.omitted, "listed": self.listed}
        return fields | {name: text for name, text in optional.items() if text}


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """A page and the passages taken from it, the best first."""

    url: str
    title: str
    date: datetime.date | None
    passages: tuple[Passage, ...]
    snippet: bool = False
    """Whether this is a provider's text that stands in for a page that was not read."""
    provider_copy: bool = False
    """Whether that text is the provider's copy of the page, as opposed to a line or two from a list of results."""
    opens_at_top: bool = False
    """Whether a plain `read_page` shows the best passage, so that there is no more to say about opening it."""

    def line(self, number: int) -> str:
        fields = [title_field(self.title, _MAX_TITLE_CHARS)]
        if self.date:
            fields.append(self.date.isoformat()[:10])
        if self.snippet:
            fields.append("provider's copy" if self.provider_copy else "snippet only")
        fields.append(address_field(self.url))
        return f"[{number}] {' · '.join(filter(None, fields)) or 'Untitled'}"

    def pointer_after(self, passage: Passage, *, offsets: bool = False) -> str:
        """The `Passage.pointer` of the best passage and of each that leaves something out; else ""."""
        if self.snippet:
            return f"Left out: {passage.omitted}" if passage.omitted else ""
        if passage.omitted or passage.listed or (passage.scope != "main" and not offsets):
            return passage.pointer
        if passage is self.passages[0] and not (offsets or self.opens_at_top):
            return passage.pointer
        return ""

    def printed(self, number: int, *, offsets: bool = False) -> str:
        """The source line, then each passage with every line quoted, so that no page can start a line of output."""
        paragraphs = []
        previous_place = ""
        for passage in self.passages:
            lines = []
            if offsets:
                lines.append(f"offset={passage.start}")
            if passage.place not in ("", previous_place):
                lines.append(quoted(f"# {passage.place}"))
            lines += [quoted(passage.text), self.pointer_after(passage, offsets=offsets)]
            paragraphs.append("\n".join(filter(None, lines)))
            previous_place = passage.place
        return self.line(number) + "\n" + "\n\n".join(paragraphs)

    def to_dict(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "title": self.title,
            "date": self.date.isoformat()[:10] if self.date else None,
            "snippet": self.snippet,
            "passages": [passage.to_dict() for passage in self.passages],
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class PartVerdict:
    """How one part of a request fared."""

    question: str
    verdict: Verdict
    sources: tuple[int, ...]
    """The numbers of the sources that were quoted for it, from 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """The passages that answer a question. `str()` gives the text, which is never longer than `max_chars`."""

    question: str
    sources: tuple[Source, ...]
    notes: tuple[str, ...]
    pages_read: int
    chars_read: int
    max_chars: int
    verdict: Verdict = "answered"
    missing_terms: tuple[str, ...] = ()
    """The question's identifiers and rare words that no page read holds."""
    advice: str = ""
    """Unless the verdict is `answered`: why, and what to try."""
    parts: tuple[PartVerdict, ...] = ()
    """The parts of the request, given or found. A single question has none."""
    provider: str = ""
    reranked: bool = False
    """Whether a neural model took part in the ranking."""
    offsets: bool = False

    @property
    def verdict_line(self) -> str:
        """The first line of the text, or "" if the question is answered."""
        if self.verdict == "answered":
            return ""
        return f"{_VERDICT_LABELS[self.verdict]}: {self.advice}"

    @property
    def chars_returned(self) -> int:
        """The length of the text without its last line."""
        return len(self._body())

    @property
    def tokens(self) -> int:
        """An estimate for the text without its last line. Bytes allow for scripts with more tokens to a character."""
        return math.ceil(len(self._body().encode()) / _BYTES_PER_TOKEN)

    @property
    def report(self) -> str:
        """The last line of the text."""
        read = f"{self.chars_read:,} chars from {counted(self.pages_read, 'page')}"
        line = f"{self.chars_returned:,} of {read}, ~{self.tokens:,} tokens"
        return f"{line}, via {self.provider}" if self.provider else line

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            "question": self.question,
            "verdict": self.verdict,
            "missing_terms": list(self.missing_terms),
            "advice": self.advice,
            "parts": [asdict(part) | {"sources": list(part.sources)} for part in self.parts],
            "sources": [source.to_dict() for source in self.sources],
            "notes": list(self.notes),
            "provider": self.provider,
            "reranked": self.reranked,
            "read": {"pages": self.pages_read, "chars": self.chars_read},
            "returned": {"pages": len(self.sources), "chars": self.chars_returned, "tokens": self.tokens},
        }

    def __str__(self) -> str:
        body = self._body()
        text = f"{body}\n{self.report}".lstrip()
        if len(text) <= self.max_chars:
            return text
        return shorten(body.rstrip() or self.report, self.max_chars)

    def _body(self) -> str:
        lines = []
        if self.verdict_line:
            lines.append(self.verdict_line)
        for number, source in enumerate(self.sources, 1):
            lines += [source.printed(number, offsets=self.offsets), ""]
        lines += map(note_line, self.notes)
        return "\n".join(lines)


def note_line(note: str) -> str:
    return f"Note: {note}"
