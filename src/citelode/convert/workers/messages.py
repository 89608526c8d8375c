"""What the pool and a worker send each other: one pickle for each job, and one for its outcome."""

from collections.abc import Callable
from dataclasses import dataclass

from citelode.errors import ReadError

READY = b"ready\n"
"""What a worker writes once, when it can take its first job."""


@dataclass(frozen=True, slots=True)
class Job:
    """A call of a module-level function."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    memory_bytes: int
    """How much memory the call may take, beyond what the worker holds already."""


@dataclass(kw_only=True)
class JobOutcome:
    """How a job ended."""

    result: object = None
    error: ReadError | None = None
    traceback: str = ""
    """That of any exception but a `ReadError`."""
    retire: bool = False
    """The worker should get no further job, since it has kept too much memory or lost its place in the pipe."""
