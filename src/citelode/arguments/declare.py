"""Declare an operation's arguments once. The tool schema, the command's options and the manual follow from that.

Requests are dataclasses, so that `--help` does not load pydantic.
"""

import copy
import dataclasses
import difflib
import functools
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from typing import Any, ClassVar, Self

from citelode.arguments.kinds import Kind, listed
from citelode.core.text import one_line
from citelode.core.urls import address_without_credentials
from citelode.errors import ArgumentError, ArgumentName, UsageError

PLACEHOLDERS = ("null", "none", "undefined")
"""What models write for an option that they do not mean to use."""

_MAX_SHOWN_VALUE_CHARS = 60
_MAX_SHOWN_NAME_CHARS = 40


@dataclass(frozen=True)
class Argument:
    """One declared argument."""

    name: str
    kind: Kind
    help: str
    default: Any
    in_tool: bool
    """False for what only the library and the command line offer."""

    @property
    def required(self) -> bool:
        return self.default is MISSING

    def read(self, value: Any) -> Any:
        """The clean value, or the default if none was given. Raises `ArgumentError`."""
        if self._is_absent(value):
            return self._default()
        try:
            clean = self.kind.read(value)
        except ValueError as wanted:
            raise ArgumentError(ArgumentName(self.name), f" must be {wanted}; got {_shown(value)}.") from None
        if self.required and clean in ("", ()):
            return self._default()
        return clean

    def _default(self) -> Any:
        if self.required:
            raise ArgumentError(ArgumentName(self.name), f" is required. {self.help}".rstrip())
        return self.default

    def _is_absent(self, value: object) -> bool:
        if not isinstance(value, str):
            return value is None
        word = value.strip().lower()
        if not word:
            return True
        if self.required or self.kind.literal:
            return False
        return word in PLACEHOLDERS and word not in self.kind.schema.get("enum", ())


def argument(kind: Kind, help: str = "", *, default: Any = MISSING, in_tool: bool = True) -> Any:
    """A dataclass field that is an argument."""
    return dataclasses.field(default=default, metadata={"kind": kind, "help": help, "in_tool": in_tool})


@dataclass(frozen=True)
class Request:
    """The arguments of one call, read leniently and checked when it is made."""

    overflow: ClassVar[tuple[str, str] | None] = None
    """An argument that takes one value, and the one that takes the rest when it is given a list."""
    exclusive: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Pairs of arguments of which a call may give only one."""

    def __post_init__(self) -> None:
        if self.overflow:
            self._move_overflow(*self.overflow)
        for each in self.arguments():
            value = getattr(self, each.name)
            if value is not each.default:
                object.__setattr__(self, each.name, each.read(value))
        self._check_exclusive()

    @classmethod
    @functools.cache
    def arguments(cls) -> tuple[Argument, ...]:
        fields = (field for field in dataclasses.fields(cls) if field.metadata)
        return tuple(Argument(name=field.name, default=field.default, **field.metadata) for field in fields)

    @classmethod
    def of(cls, values: Mapping[str, Any], *, tool: bool = False) -> Self:
        """Build a request from named values. An unknown name is an error, never ignored."""
        if tool:
            known = [each.name for each in cls.arguments() if each.in_tool]
        else:
            known = [field.name for field in dataclasses.fields(cls)]
        for name in values:
            if name not in known:
                raise _unknown_argument(name, known)
        # None for a missing argument gets our message, where leaving it out would get Python's.
        missing = {each.name: None for each in cls.arguments() if each.required}
        return cls(**(missing | dict(values)))

    def with_progress(self, progress: object) -> Self:
        """A copy that reports to `progress`, if this kind of request does. It is not checked again."""
        if not hasattr(self, "progress"):
            return self
        reporting = copy.copy(self)
        object.__setattr__(reporting, "progress", progress)
        return reporting

    def _move_overflow(self, single_name: str, rest_name: str) -> None:
        value = getattr(self, single_name)
        items = listed(value)
        if items is None:
            return
        if isinstance(value, str) and not (items and all(isinstance(item, str) for item in items)):
            return  # `[]` and `[1, 2]` are things that people search for
        rest = next(each for each in self.arguments() if each.name == rest_name)
        object.__setattr__(self, single_name, items[0] if items else None)
        object.__setattr__(self, rest_name, [*items[1:], *rest.read(getattr(self, rest_name))])

    def _check_exclusive(self) -> None:
        for pair in self.exclusive:
            if all(getattr(self, name) for name in pair):
                first, second = map(ArgumentName, pair)
                raise ArgumentError("Give only one of ", first, " and ", second, ".", kind="conflict")


def _unknown_argument(name: str, known: list[str]) -> UsageError:
    shown = one_line(name, _MAX_SHOWN_NAME_CHARS)
    advice = f"Allowed: {', '.join(known)}."
    nearest = difflib.get_close_matches(shown, known, n=1)
    if nearest:
        advice = f"Did you mean `{nearest[0]}`? {advice}"
    return UsageError(f"Unknown argument `{shown}`", advice=advice)


def _shown(value: object) -> str:
    """A wrong value, as its error quotes it."""
    if isinstance(value, list | tuple):
        value = [address_without_credentials(item) if isinstance(item, str) else item for item in value]
    return one_line(address_without_credentials(repr(value)), _MAX_SHOWN_VALUE_CHARS)
