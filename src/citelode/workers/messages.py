"""What the pool and a worker send each other: one pickle for each job, and one for its outcome."""

from collections.abc import Callable
from dataclasses import dataclass

from citelode.errors import ReadError

READY = b"ready\n"
"""What a worker writes once, when it can take its first job."""
MAX_RESIDENT_BYTES = 400_000_000
"""An allocator seldom gives memory back, so a worker that has grown past this is replaced."""


@dataclass(frozen=True, slots=True)
class Job:
    """A call of a module-level function."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    memory_bytes: int
    """How much memory the call may take, beyond what the worker holds already."""

    def too_large(self) -> ReadError:
        """The error for a call that takes more."""
        cause = f"converting it takes more than the {self.memory_bytes / 1e6:.0f} MB of memory that it is allowed"
        return ReadError(cause, advice="Try another source", kind="too_large")


@dataclass(kw_only=True)
class JobOutcome:
    """How a job ended."""

    result: object = None
    error: ReadError | None = None
    traceback: str = ""
    """That of any exception but a `ReadError`."""
    retire: bool = False
    """The worker should get no further job, since it has kept too much memory or lost its place in the pipe."""
