"""What a read gives: a copy of a page, or an error that names what could not be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from citelode.core.page import Page
from citelode.errors import ReadError, RefusedError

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


def failure_to_read(name: str, error: ReadError) -> ReadError:
    """The error in whole sentences, with the `name` of what was being read."""
    error_type = RefusedError if isinstance(error, RefusedError) else ReadError
    cause = f"Could not read {name}: {error.cause.removesuffix('.')}"
    if error.advice:
        return error_type(cause, advice=error.advice.removesuffix(".") + ".", kind=error.kind)
    return error_type(cause + ".", kind=error.kind)


def failure_to_read_any(failures: Sequence[tuple[str, ReadError]]) -> ReadError:
    """One error for several names, with a line for each. It has their kind if they all have the same."""
    errors = [failure_to_read(name, error) for name, error in failures]
    if len(errors) == 1:
        return errors[0]
    kinds = {error.kind for error in errors}
    return ReadError("\n".join(map(str, errors)), kind=kinds.pop() if len(kinds) == 1 else None)
