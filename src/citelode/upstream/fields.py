"""Read an API's JSON, in which any field may be missing or of another type, without ever failing."""

import datetime
import html
import math
import re
from typing import Any
from urllib.parse import quote

from citelode.core.dates import stated_date
from citelode.core.text import inert, one_line

_MAX_LINE_CHARS = 2000
# What is looked at to get such a line, since tags, entities and runs of spaces shrink.
_MAX_RAW_LINE_CHARS = 2 * _MAX_LINE_CHARS
_MAX_PROSE_CHARS = 20_000
_MAX_URL_CHARS = 4000
# Far above any real list. Replies are read on the event loop, so the work must be bounded.
_MAX_ITEMS = 2000
_HIGHLIGHT_TAG = re.compile(r"</?(?:strong|b|em|mark|span)(?: [^<>]{0,80})?>")
_WEB_ADDRESS = re.compile(r"(?i)https?://[^\s/?#]")
_NOT_PLAIN = re.compile("[^!-~]")

Step = str | int
"""A key of an object, or an index of a list."""
TextPairs = tuple[tuple[str, str], ...]
"""Names with their values, in order."""


class Fields:
    """A JSON value. Each method follows a path of keys and indexes, and gives an empty value if that leads nowhere."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __bool__(self) -> bool:
        """Whether it is an object with at least one field."""
        return isinstance(self.value, dict) and bool(self.value)

    def get(self, *path: Step) -> Any:
        return self._follow(path)

    def at(self, *path: Step) -> "Fields":
        return Fields(self._follow(path))

    def has_any(self, *names: str) -> bool:
        return any(self.get(name) is not None for name in names)

    def is_list(self, *path: Step) -> bool:
        return isinstance(self._follow(path), list)

    def holds_results(self, *envelope: str) -> bool:
        """Whether `results` is a list, or was left out for being empty.

        The latter shows in a field of the usual `envelope`, with no error and no list under another name beside it.
        """
        if self.has_any("results"):
            return self.is_list("results")
        return self.has_any(*envelope) and not self.has_any("error") and not any(map(self.each, self.value))

    def each(self, *path: Step) -> list["Fields"]:
        return list(map(Fields, self._items(path)))

    def pairs(self, *path: Step) -> TextPairs:
        """The names and texts of an object."""
        table = self.at(*path)
        return tuple((as_text(name), as_text(text)) for name, text in table.value.items()) if table else ()

    def raw(self, *path: Step) -> str:
        """A string as it came, or a number as a string."""
        value = self._follow(path)
        return value if isinstance(value, str) else as_text(value)

    def text(self, *path: Step) -> str:
        return as_text(self._follow(path))

    def texts(self, *path: Step) -> tuple[str, ...]:
        """The texts of a list that are not empty."""
        return non_empty(*map(as_text, self._items(path)))

    def prose(self, *path: Step) -> str:
        """Page text, with its lines."""
        return inert(self.raw(*path)[:_MAX_PROSE_CHARS]).strip()

    def markup(self, *path: Step) -> str:
        """Text that came with highlighting tags and entities, as plain text on one line."""
        tagged = self.raw(*path)[:_MAX_RAW_LINE_CHARS]
        return as_text(html.unescape(_HIGHLIGHT_TAG.sub("", tagged)))

    def link(self, *path: Step) -> str:
        return as_link(self._follow(path))

    def date(self, *path: Step) -> datetime.date | None:
        text = self._follow(path)
        return stated_date(text) if text and isinstance(text, str) else None

    def number(self, *path: Step) -> float | None:
        value = self._follow(path)
        try:
            number = float(value.replace(",", "") if isinstance(value, str) else value)
        except (TypeError, ValueError, OverflowError):
            return None
        return number if math.isfinite(number) else None

    def whole(self, *path: Step) -> int | None:
        number = self.number(*path)
        return None if number is None else int(number)

    def duration(self, *path: Step) -> str:
        """A length given as text or in seconds, as `12:34`."""
        seconds = self.whole(*path)
        if seconds is None:
            return self.text(*path)
        minutes, seconds = divmod(seconds, 60)
        hours, minutes = divmod(minutes, 60)
        return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"

    def _follow(self, path: tuple[Step, ...]) -> Any:
        """It takes the path whole: spreading it again for each field would make reading a reply a sixth slower."""
        value = self.value
        for step in path:
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, list) and isinstance(step, int) and step < len(value):
                value = value[step]
            else:
                return None
        return value

    def _items(self, path: tuple[Step, ...]) -> list[Any]:
        items = self._follow(path)
        return items[:_MAX_ITEMS] if isinstance(items, list) else []


def non_empty(*texts: str) -> tuple[str, ...]:
    return tuple(filter(None, texts))


def as_text(text: object) -> str:
    """Plain text: inert, on one line, and of a bounded length."""
    if not isinstance(text, str):
        return str(text) if type(text) in (int, float) else ""
    if text.isprintable() and text.isascii() and "  " not in text and len(text) <= _MAX_LINE_CHARS:
        return text.strip()  # most are clean already, and cleaning them all makes a search a sixth slower
    return one_line(text[:_MAX_RAW_LINE_CHARS], _MAX_LINE_CHARS)


def as_link(text: object) -> str:
    """An http or https address with nothing in it that could break a line or hide, or ""."""
    if not text or not isinstance(text, str):
        return ""
    address = text.strip()
    if address.startswith("//"):
        address = "https:" + address
    if len(address) > _MAX_URL_CHARS or not _WEB_ADDRESS.match(address):
        return ""
    return _NOT_PLAIN.sub(_escaped_if_invisible, address)


def _escaped_if_invisible(char: re.Match[str]) -> str:
    return one_line(char[0]) or quote(char[0], errors="replace")
