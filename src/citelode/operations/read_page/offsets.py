"""The offsets that a caller sees, which let `offset` walk through a long scan with no state between calls.

OCR reads a scan one stretch of pages at a time, so the text before a stretch is missing from its copy. An offset into
such a copy is the stretch's first page times `STRETCH`, plus the distance from that page's mark. In any other page an
offset is simply a position in the Markdown.
"""

import re
from dataclasses import dataclass
from typing import Self

from citelode.core.page import Page

STRETCH = 10**9
"""More characters than any page holds."""

_PAGE_FRAGMENT = re.compile(r"page=([0-9]{1,6})(?:&|$)")
_PAGE_SECTION = re.compile(r"\[?page ?([0-9]{1,6})\]?$", re.IGNORECASE)


def first_ocr_page(offset: int, fragment: str, section: str) -> int:
    """The page from which a call wants a scan to be read."""
    if offset >= STRETCH:
        return offset // STRETCH
    named = _PAGE_SECTION.match(section) or _PAGE_FRAGMENT.match(fragment)
    return max(int(named[1]), 1) if named else 1


@dataclass(frozen=True, slots=True)
class Offsets:
    """The translation between positions in one copy's Markdown and the caller's offsets."""

    base: int = 0
    """The offset of `origin`."""
    origin: int = 0
    next_stretch: tuple[int, int] | None = None
    """The position of the first page that this copy leaves for a later call, and its number."""

    @classmethod
    def of(cls, page: Page, first_page: int, offset: int) -> Self:
        """For a copy that was read from `first_page`, at the caller's `offset`."""
        later = [number for number in page.unread_pages if number > first_page]
        next_stretch = (page.anchors[f"page={later[0]}"], later[0]) if later else None
        lacks_earlier_text = any(number < first_page for number in page.unread_pages)
        origin = page.anchors.get(f"page={first_page}")
        if origin is not None and (lacks_earlier_text or offset >= STRETCH):
            return cls(first_page * STRETCH, origin, next_stretch)
        return cls(next_stretch=next_stretch)

    def position(self, offset: int) -> int:
        if self.base and offset >= self.base:
            return self.origin + offset - self.base
        return offset

    def offset(self, position: int) -> int:
        if position < self.origin:
            return position
        return self.base + position - self.origin
