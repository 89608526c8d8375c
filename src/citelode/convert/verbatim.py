"""The formats that keep their own text: source code, JSON and XML."""

import html
import json
import re

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.languages import LANGUAGE_BY_SUFFIX
from citelode.convert.options import ConvertOptions
from citelode.convert.sniff import suffix_of
from citelode.core.markdown import fenced
from citelode.core.page import Page
from citelode.core.text import inert

# An escaped backslash is matched too, so that the "u" after it is not taken for an escape.
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}", re.ASCII)
# In a CDATA section, which is matched whole, a reference is plain text.
_REFERENCE = re.compile(r"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+|&#?\w{1,32}+;")
_JOINERS = "\u200c\u200d"  # Persian and emoji need them


def convert_xml(document: Document, options: ConvertOptions) -> Conversion:
    """XML passes through, but for the references that hide its letters."""
    text = _REFERENCE.sub(_dereferenced, inert(document.text()))
    return Conversion(Page(markdown=text.strip("\n").rstrip(), kind="xml"))


def convert_code(document: Document, options: ConvertOptions) -> Conversion:
    """Source code is one fenced block, so that a passage of it keeps its lines and a `#` comment is no heading."""
    code = inert(document.text()).rstrip()
    language = LANGUAGE_BY_SUFFIX.get(suffix_of(document.url), "")
    return Conversion(Page(markdown=fenced(code, language) if code else "", kind="code"))


def convert_json(document: Document, options: ConvertOptions) -> Conversion:
    """JSON passes through, but for the escapes that hide its words."""
    text = _ESCAPE.sub(_unescaped, inert(document.text()))
    return Conversion(Page(markdown=text.strip("\n").rstrip(), kind="json"))


def _dereferenced(reference: re.Match[str]) -> str:
    """The character itself, unless XML needs the reference or the character is invisible."""
    character = "" if reference[0].startswith("<") else html.unescape(reference[0])
    if len(character) != 1 or character in "<>&" or not (_is_visible(character) or character == "\xa0"):
        return reference[0]
    return character


def _is_visible(character: str) -> bool:
    return character in _JOINERS or (character.isprintable() and inert(character) == character)


def _unescaped(escape: re.Match[str]) -> str:
    """The character itself, unless JSON needs the escape or the character is invisible."""
    character: str = json.loads(f'"{escape[0]}"')
    if character in '"\\' or not _is_visible(character):
        return escape[0]
    return character
