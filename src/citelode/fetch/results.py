"""What the reader returns."""

from dataclasses import dataclass

from citelode.core.page import Page

_MAX_AGE_IN_SECONDS = 600  # an older copy gives its age in minutes


@dataclass(frozen=True, slots=True)
class PageCopy:
    """A page, and what is known of this copy of it."""

    page: Page
    age: float = 0.0
    """The seconds since the site last sent or confirmed it."""
    stale: bool = False
    """It was reused past its lifetime, as `ReadOptions.reuse_recent` allows."""
    changed: bool = False
    """With `reuse_recent`: its text differs from that of the copy given out before, so offsets have moved."""

    @property
    def age_note(self) -> str:
        """How old a reused copy is, or "" for one that is as good as new."""
        if not self.stale and self.age < 1:
            return ""
        age = f"{self.age:.0f} s" if self.age < _MAX_AGE_IN_SECONDS else f"{self.age / 60:.0f} min"
        return f"this copy is {age} old; `refresh` gets a new one"


@dataclass(frozen=True, slots=True)
class SiteFile:
    """A file that is no page, such as a sitemap."""

    url: str
    data: bytes
    content_type: str | None
    cut: bool
    """It passed its ceiling, and this is its start."""
