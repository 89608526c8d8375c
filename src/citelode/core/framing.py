"""Keep a page's text from passing for Citelode's own lines.

A tool prints page text in one of three ways: as a field inside one of our lines (`title_field`, `address_field`), with
every line quoted (`quoted`), or bare between our bracketed lines (`defused`).
"""

import re
import unicodedata
from urllib.parse import quote

from citelode.core.budget import shorten
from citelode.core.text import inert, one_line
from citelode.core.urls import address_without_credentials

MAX_ADDRESS_CHARS = 500

_OPENING_BRACKETS = "[［⟦〚⁅【〔❲﹝⦋⦍⦏"
_CLOSING_BRACKETS = "]］⟧〛⁆】〕❳﹞⦌⦎⦐"
_SEPARATORS = "|｜¦│┃∣ǀ⏐❘·•∙⋅・･‧·ꞏ᛫⸱"
_FIELD_MARKS = str.maketrans(
    dict.fromkeys(_SEPARATORS, "-") | dict.fromkeys(_OPENING_BRACKETS, "(") | dict.fromkeys(_CLOSING_BRACKETS, ")")
)
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"  # the Hangul fillers count as letters, and show nothing
# What may stand unseen before a bracket: Markdown's marks, and anything but a letter, a digit or printable ASCII.
_UNSEEN = rf"(?:[^\w\n!-~{re.escape(_OPENING_BRACKETS)}]|[{_BLANK_LETTERS}*_#>~`])*+"
# It starts with the line end before it, which is far quicker to search for than `^`.
_BRACKETED_LINE = re.compile(rf"\n{_UNSEEN}(?=[{re.escape(_OPENING_BRACKETS)}](.*)|(\(offset \d))")
_OUR_LABELS = ("source:", "citelode:", "offset=")
_LOOK_ALIKES = str.maketrans({"0": "o", "1": "i", "l": "i", "∶": ":", "꞉": ":", "։": ":", "ː": ":", "˸": ":"})
_UNSAFE_IN_PATH = re.compile(f"[{_SEPARATORS}]")
_UNSAFE_IN_ADDRESS = re.compile(f"[{re.escape(_SEPARATORS + _OPENING_BRACKETS + _CLOSING_BRACKETS)} ]")
_WEB_ORIGIN = re.compile(r"https?://[\w.:\[\]-]*", re.IGNORECASE)


def our_line(note: str) -> str:
    """A remark of ours, for output in which page text stands bare."""
    return f"[Citelode: {one_line(note).removesuffix('.')}.]"


def defused(text: str) -> str:
    """`text` with a backslash before each line that a reader could take for `[Source: …]` or `[Citelode: …]`."""

    def escape_if_ours(line: re.Match[str]) -> str:
        if line[2] or _has_our_label(line[1]):
            return line[0] + "\\"
        return line[0]

    return _BRACKETED_LINE.sub(escape_if_ours, "\n" + inert(text)).removeprefix("\n")


def quoted(text: str) -> str:
    """`text` with `>` before every line, so that it can start no line of the output."""
    return "\n".join(f"> {line}".rstrip() for line in inert(text).split("\n"))


def title_field(text: str, limit: int) -> str:
    """A title or an author, which can neither end our line nor seem to hold its date or address."""
    return one_line(one_line(text).translate(_FIELD_MARKS).replace("://", ": "), limit)


def address_field(address: str, limit: int = MAX_ADDRESS_CHARS) -> str:
    """An address or a path, without credentials and with our separators percent-encoded."""
    address = one_line(address_without_credentials(address))
    origin = _WEB_ORIGIN.match(address)
    start = origin.end() if origin else 0
    # A path is printed as it must be typed, spaces and brackets included.
    unsafe = _UNSAFE_IN_ADDRESS if origin else _UNSAFE_IN_PATH
    return shorten(address[:start] + unsafe.sub(lambda mark: quote(mark[0]), address[start:]), limit)


def _has_our_label(after_bracket: str) -> bool:
    folded = unicodedata.normalize("NFKD", after_bracket).casefold().translate(_LOOK_ALIKES)
    signs = [sign for sign in folded if (sign.isalnum() and sign not in _BLANK_LETTERS) or sign in ":="]
    return any(_looks_like(signs[: len(label)], label.translate(_LOOK_ALIKES)) for label in _OUR_LABELS)


def _looks_like(signs: list[str], label: str) -> bool:
    """A letter outside ASCII may be drawn like any of ours, so it matches any."""
    if len(signs) < len(label) or signs[-1] != label[-1]:
        return False
    return all(sign == letter or not sign.isascii() for sign, letter in zip(signs, label, strict=True))
