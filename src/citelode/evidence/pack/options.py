"""What the caller has to say about how the evidence is printed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Order = Literal["relevance", "newest"]


@dataclass(frozen=True, slots=True, kw_only=True)
class PackOptions:
    """How the evidence is to be printed."""

    max_chars: int | None = None
    """None lets the length follow the evidence. A number asks for that much, if there is that much."""
    ceiling: int | None = None
    """Without `max_chars`, a limit on top of the usual ones."""
    order: Order = "relevance"
    per_site: int | None = None
    max_excerpts: int | None = None
    offsets: bool = False
    """Whether to print where each passage starts in its page."""
    notes: Sequence[str] = ()
    provider: str = ""
    named_unread: int = 0
    """How many of the pages that the caller named could not be read."""

    @property
    def fill(self) -> bool:
        """Whether the caller set the budget, and so would rather have more than less."""
        return self.max_chars is not None
