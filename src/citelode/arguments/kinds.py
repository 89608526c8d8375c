"""The kinds of argument: each one's flat JSON schema, and how it reads what models and people really send."""

import contextlib
import datetime
import json
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from citelode.core.language_tags import parse_language_tag
from citelode.core.site_part import SitePart
from citelode.core.text import one_line
from citelode.core.urls import split_addresses

WINDOWS = {"day": 1, "week": 7, "month": 31, "year": 366}
"""Each freshness word, in days."""

MAX_PARTS = 12

# Ceilings far above any real call. They bound the work that one can ask for.
_MAX_TEXT_CHARS = 8000
_MAX_SITES = 30
_MAX_NAMES = 50
_TRUE_WORDS = ("true", "1", "yes", "on")
_FALSE_WORDS = ("false", "0", "no", "off")
_THOUSANDS_SEPARATOR = re.compile(r"[,_ ](?=\d{3}\b)")
_DATE_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)? ?(?:\.\.|to|/|,|–|-) ?(\d{4}-\d\d-\d\d)?")
_NUMBER_RANGE = re.compile(r"(?P<first>\d{1,9})(?P<dash> ?(?:-|–|\.\.) ?(?P<last>\d{0,9}))?")


@dataclass(frozen=True)
class Kind:
    """`read` returns the clean value, or raises ValueError with the words that follow "must be"."""

    schema: Mapping[str, Any]
    read: Callable[[Any], Any] = field(repr=False)
    literal: bool = False
    """Whether "null" and "None" are values like any other, as opposed to a model's way of giving no value."""


def listed(value: object) -> list[Any] | None:
    """The items of a list, or of a string that holds a JSON list, as some hosts send lists. Else None."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    if isinstance(value, list | tuple | set):
        return list(value)
    return None


def whole(least: int, most: int | None = None) -> Kind:
    """A whole number. One above `most` means "as much as there is", and reads as `most`."""
    wanted = f"a whole number from {least}"
    if most:
        wanted += f" to {most}"

    def read(value: object) -> int:
        number = _number(value, wanted)
        if not number.is_integer() or number < least:
            raise ValueError(wanted)
        return min(int(number), most) if most else int(number)

    return Kind({"type": "integer"}, read)


def choice(*values: str, also: Mapping[str, str] | None = None) -> Kind:
    """One of `values`, in any case, singular or plural. `also` maps other spellings onto them."""
    spellings = {value + ending: value for ending in ("s", "") for value in values} | dict(also or {})

    def read(value: object) -> str:
        word = str(_unwrapped(value)).strip().strip("\"'").lower()
        if word not in spellings:
            raise ValueError("one of " + ", ".join(values))
        return spellings[word]

    return Kind({"type": "string", "enum": list(values)}, read)


def several(read_item: Callable[[Any], str], most: int, *, split: Callable[[str], list[str]] | None = None) -> Kind:
    """A list of distinct items. A lone string is a list of one, or is cut by `split`."""

    def read(value: object) -> tuple[str, ...]:
        given = listed(value)
        if given is None:
            given = [value]
        items: list[object] = []
        for each in given:
            items += split(each) if split and isinstance(each, str) else [each]
        clean = [read_item(item) for item in items if item not in (None, "")]
        distinct = tuple(dict.fromkeys(filter(None, clean)))
        if len(distinct) > most:
            raise ValueError(f"a list of at most {most:,} items")
        return distinct

    return Kind({"type": "array", "items": {"type": "string"}}, read)


def queries(most: int) -> Kind:
    """Queries. They hold commas and spaces, so a string is never cut."""
    return several(_line, most)


def addresses(most: int) -> Kind:
    """Addresses or paths. Both may hold commas and spaces, so a string is cut only where another address begins."""
    return several(_text, most, split=split_addresses)


def _unwrapped(value: object) -> object:
    """A list of one stands for its item."""
    if isinstance(value, list | tuple) and len(value) == 1:
        return value[0]
    return value


def _text(value: object) -> str:
    value = _unwrapped(value)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("text")
    if len(str(value)) > _MAX_TEXT_CHARS:
        raise ValueError(f"at most {_MAX_TEXT_CHARS:,} characters long")
    return str(value).strip()


def _line(value: object) -> str:
    return one_line(_text(value))


def _number(value: Any, wanted: str = "a number") -> float:
    if isinstance(value, str):
        value = _THOUSANDS_SEPARATOR.sub("", value)
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    raise ValueError(wanted)


def _flag(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUE_WORDS + _FALSE_WORDS:
        raise ValueError("true or false")
    return word in _TRUE_WORDS


def _freshness(value: object) -> str:
    text = _line(value).lower()
    word = re.sub(r"^(past|last|this)[ _-]?", "", text)
    for window in WINDOWS:
        initial = window[0]
        if word in (window, initial, f"p{initial}", f"1{initial}"):  # "pw" is Brave's spelling
            return window
    if word in ("today", "24h"):
        return "day"
    if word in ("any", "all", "anytime"):
        return ""
    return _date_range(text)


def _date_range(text: str) -> str:
    """`first..last`, of which either may be missing."""
    match = _DATE_RANGE.fullmatch(text)
    if match:
        with contextlib.suppress(ValueError):  # no such day
            days = [datetime.date.fromisoformat(day) for day in match.groups() if day]
            if days and days == sorted(days):
                return "..".join(match.groups(default=""))
    raise ValueError("day, week, month, year, or two dates in order, such as 2026-01-01..2026-06-30")


def _site(value: object) -> str:
    entry = _line(value).strip("\"'")
    # A list that was typed without its quotes, as `[a.org, b.org]`, has been cut at its commas and has stray brackets.
    if entry.startswith("[") and ":" not in entry.partition("]")[0].replace("://", ""):  # not an IPv6 address
        entry = entry[1:]
    if "[" not in entry:
        entry = entry.rstrip("]").strip("\"'")
    sign = "-" if entry.startswith("-") else ""
    try:
        return sign + str(SitePart.parse(entry.removeprefix("-")))
    except ValueError:
        raise ValueError(
            "domains such as python.org or docs.python.org/3.11, or -python.org to leave one out"
        ) from None


def _language(value: object) -> str:
    text = _line(value).lower()
    if text in ("all", "auto", "any"):
        return "all"
    tag = parse_language_tag(text, exact=True)
    if not tag:
        raise ValueError("a language code such as en, de or pt-BR")
    return str(tag)


def _region(value: object) -> str:
    text = _line(value).upper()
    if text in ("ALL", "ANY"):
        return ""
    match = re.fullmatch(r"(?:[A-Z]{2}[-_])?([A-Z]{2})", text)
    if not match:
        raise ValueError("a two-letter country code such as US or DE")
    return "GB" if match[1] == "UK" else match[1]


def _range(value: object) -> str:
    """`first-last`, or `first-` for all from there."""
    match = _NUMBER_RANGE.fullmatch(_line(value))
    if match:
        first = match["first"]
        last = match["last"] if match["dash"] else first
        if 1 <= int(first) <= int(last or first):
            return f"{first}-{last}"
    raise ValueError("a number from 1, or a range such as 3-5 or 10-")


def _name(value: object) -> str:
    return _line(value).lower()


_STRING = {"type": "string"}
TEXT = Kind(_STRING, _text)
LINE = Kind(_STRING, _line)
PAGE_WORDS = Kind(_STRING, _line, literal=True)
"""Words to look for in a page, where `None` and `null` are things that people do look for."""
PARTS = queries(MAX_PARTS)
NUMBER = Kind({"type": "number"}, _number)
FLAG = Kind({"type": "boolean"}, _flag)
FRESHNESS = Kind(_STRING, _freshness)
LANGUAGE = Kind(_STRING, _language)
REGION = Kind(_STRING, _region)
RANGE = Kind(_STRING, _range)
SITES = several(_site, _MAX_SITES, split=re.compile(r"[,;\s]+").split)
NAMES = several(_name, _MAX_NAMES, split=lambda text: text.split(","))
