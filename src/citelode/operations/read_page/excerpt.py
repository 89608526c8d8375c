"""What one address gave, and how that is printed."""

import functools
from dataclasses import dataclass, replace
from typing import Any, Self

from citelode.core.framing import address_field, defused, our_line, quoted, title_field
from citelode.core.page import Page

_MAX_TITLE_CHARS = 150
_MAX_AUTHOR_CHARS = 60


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """A part of a page, or an error."""

    url: str
    page: Page | None = None
    text: str = ""
    """A stretch of `page.markdown`, unless an outline or matches were asked for."""
    offset: int = 0
    next_offset: int | None = None
    """The `offset` that gets the rest, if any was left out."""
    notes: tuple[str, ...] = ()
    error: str = ""
    remaining: str = ""
    """How much was left out, in words."""
    brief: bool = False
    """The budget had no room for the source line."""
    is_listing: bool = False
    """`text` is an outline or matches: lines of ours, around page text that is already defused."""
    scope_changed: bool = False
    """The text is that of `scope=page` although the call did not say so, and so are the offsets."""

    def __str__(self) -> str:
        return self._printed

    @functools.cached_property
    def _printed(self) -> str:
        """Kept, since an excerpt is measured against its budgets before it is sent."""
        text = self.text.strip("\n")
        return self._framed(text if self.is_listing else defused(text))

    def with_note(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def as_quotation(self) -> str:
        """As `str()`, for a tool whose own lines have no brackets: every line of the page's text is quoted."""
        text = self.text.strip("\n")
        return self._framed(quoted(text) if text else "")

    def to_dict(self) -> dict[str, Any]:
        page = self.page
        if not page:
            return {"url": self.url, "error": self.error}
        return {
            "url": page.url,
            "title": page.title,
            "date": page.date.isoformat() if page.date else None,
            "author": page.author,
            "language": page.language,
            "kind": page.kind,
            "text": self.text,
            "offset": self.offset,
            "next_offset": self.next_offset,
            "total_chars": len(page.markdown),
            "notes": self.notes,
        }

    def _framed(self, body: str) -> str:
        if not self.page:
            return our_line(f"could not read {self.url}: {self.error}")
        if self.brief:
            text = body or "; ".join(self.notes)
            return text if self.next_offset is None else f"{text}\n[offset={self.next_offset}]"
        parts = ["\n".join([_source_line(self.page), *map(our_line, self.notes)])]
        if body:
            parts.append(body)
        if self.remaining:
            scope = "scope=page and " if self.scope_changed else ""
            parts.append(our_line(f"{self.remaining}; continue with {scope}offset={self.next_offset}"))
        return "\n\n".join(parts)


def _source_line(page: Page) -> str:
    fields = (
        title_field(page.title, _MAX_TITLE_CHARS),
        page.date.isoformat() if page.date else "",
        title_field(page.author, _MAX_AUTHOR_CHARS),
        address_field(page.url),
    )
    return f"[Source: {' | '.join(field for field in fields if field)}]"
