"""What one check found."""

from typing import Literal, NamedTuple

Level = Literal["ok", "skip", "warn", "FAIL"]
"""Only `FAIL` changes the exit code. `skip` is a part that is optional and absent, or that was not tried."""


class Finding(NamedTuple):
    """One line of the report."""

    part: str
    level: Level
    detail: str


def sentence(message: object) -> str:
    """With one full stop, so that another sentence can follow."""
    return f"{str(message).removesuffix('.')}."
