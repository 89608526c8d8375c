"""The formats that keep their own text: source code, JSON and XML."""

import json
import re

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.languages import LANGUAGE_BY_SUFFIX
from citelode.convert.options import ConvertOptions
from citelode.convert.sniff import suffix_of
from citelode.core.markdown import fence_for
from citelode.core.page import Page
from citelode.core.text import inert

# An escaped backslash is matched too, so that the "u" after it is not taken for an escape.
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}", re.ASCII)
_JOINERS = "\u200c\u200d"  # Persian and emoji need them


def convert_text(document: Document, options: ConvertOptions) -> Conversion:
    text = inert(document.text()).strip("\n").rstrip()  # the first line keeps its indentation
    return Conversion(Page(markdown=text, kind=document.format.name))


def convert_code(document: Document, options: ConvertOptions) -> Conversion:
    """Source code is one fenced block, so that a passage of it keeps its lines and a `#` comment is no heading."""
    code = inert(document.text()).rstrip()
    language = LANGUAGE_BY_SUFFIX.get(suffix_of(document.url), "")
    fence = fence_for(code)
    return Conversion(Page(markdown=f"{fence}{language}\n{code}\n{fence}" if code else "", kind="code"))


def convert_json(document: Document, options: ConvertOptions) -> Conversion:
    """JSON passes through, but for the escapes that hide its words."""
    text = _ESCAPE.sub(_unescaped, inert(document.text()))
    return Conversion(Page(markdown=text.strip("\n").rstrip(), kind="json"))


def _unescaped(escape: re.Match[str]) -> str:
    """The character itself, unless JSON needs the escape or the character is invisible."""
    character: str = json.loads(f'"{escape[0]}"')
    is_visible = character.isprintable() and inert(character) == character
    if character in '"\\' or not (is_visible or character in _JOINERS):
        return escape[0]
    return character
