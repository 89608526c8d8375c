"""Declare an operation's arguments once. The tool schema, the command's options and the manual follow from that.

Requests are dataclasses, so that `--help` does not load pydantic.
"""

import copy
import dataclasses
import difflib
import functools
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass
from typing import Any, ClassVar, Self, dataclass_transform

from citelode.arguments.kinds import Kind, listed
from citelode.core.text import one_line
from citelode.core.urls import address_without_credentials
from citelode.errors import ArgumentError, ArgumentName, UsageError

PLACEHOLDERS = ("null", "none", "undefined")
"""What models write for an option that they do not mean to use."""

MAX_SHOWN_NAME_CHARS = 40
"""How much of an unknown name an error repeats."""

_MAX_SHOWN_VALUE_CHARS = 60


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
        try:
            clean = self.default if self._is_absent(value) else self.kind.read(value)
        except ValueError as wanted:
            raise ArgumentError(ArgumentName(self.name), f" must be {wanted}; got {_shown(value)}.") from None
        if self.required and clean in (MISSING, "", ()):
            raise ArgumentError(ArgumentName(self.name), f" is required. {self.help}".rstrip())
        return clean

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


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Request:
    """The arguments of one call, read leniently and checked when it is made. Each subclass is a frozen dataclass."""

    overflow: ClassVar[tuple[str, str] | None] = None
    """An argument that takes one value, and the one that takes the rest when it is given a list."""
    exclusive: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Pairs of arguments of which a call may give only one."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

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
        accepted = [each for each in cls.arguments() if each.in_tool] if tool else dataclasses.fields(cls)
        known = [each.name for each in accepted]
        for name in values:
            if name not in known:
                shown = one_line(name, MAX_SHOWN_NAME_CHARS)
                advice = f"{did_you_mean(shown, known)}Allowed: {', '.join(known)}."
                raise UsageError(f"Unknown argument `{shown}`", advice=advice)
        # None for a missing argument gets our message, where leaving it out would get Python's.
        missing = {each.name: None for each in cls.arguments() if each.required}
        return cls(**{**missing, **values})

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


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest of the known names, and a space for the next sentence, or ""."""
    nearest = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean `{nearest[0]}`? " if nearest else ""


def _shown(value: object) -> str:
    """A wrong value, as its error quotes it."""
    if isinstance(value, list | tuple):
        value = [address_without_credentials(item) if isinstance(item, str) else item for item in value]
    return one_line(address_without_credentials(repr(value)), _MAX_SHOWN_VALUE_CHARS)
