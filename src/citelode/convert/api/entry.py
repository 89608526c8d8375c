"""An entry of a library's reference, and its Markdown."""

import re
import textwrap
from dataclasses import dataclass

from citelode.convert.text.body import body_markdown
from citelode.core.markdown import fence_for
from citelode.core.text import inert

MAX_CODE_CHARS = 6000
"""Longer source is cut into several entries, so that one match does not bring a whole file."""

MAX_OVERLOADS = 6
"""Some functions have dozens, which differ only in the number of their arguments."""

_WRAP_WIDTH = 76  # of a docstring, once it is dedented
_FENCED = re.compile(r"(?ms)^( *+```[^\n]*+\n.*?^ *+```) *+$")
_DOCTEST = re.compile(r"(?m)^( *+>>> .*+(?:\n *+\S.*+)*+)")
# Sphinx's `:param x:`, a directive such as `.. deprecated::`, JSDoc's `@param`, and Google's `x (int): …`.
_FIELD = re.compile(r"(?m)^( *+)(?=:[a-z]++(?: [^:\n]++)?: |\.\. (?:version\w++|deprecated)::|@(?!example)[a-z]++\b)")
_GOOGLE_SECTION = re.compile(
    r"(?m)^((?:Args|Arguments|Attributes|Keyword Args|Parameters|Raises):)\n(( ++).*+(?:\n\3.*+)*+)"
)
_UNDERLINED = re.compile(r"(?m)^(\S.*+)\n[-=~^]{3,}+$")


@dataclass(slots=True, kw_only=True)
class Entry:
    """A definition in a source file. It has a signature and its documentation, or else is a stretch of the source."""

    name: str
    """As the file has it: `Client.get`. The index puts the path that users import in front."""
    line: int
    code: str
    doc: str = ""
    is_source: bool = False
    is_public: bool = True

    def markdown(self, language: str) -> str:
        code = inert(self.code).rstrip()
        listing = f"{fence_for(code)}{language}\n{code}\n{fence_for(code)}" if code else ""
        return "\n\n".join(filter(None, [f"# {inert(self.name)}", listing, _doc_markdown(inert(self.doc), language)]))


def source_entries(name: str, line: int, code: str) -> list[Entry]:
    """Source code that starts at `line`, in stretches of whole lines."""
    entries = []
    while code.strip():
        end = len(code) if len(code) <= MAX_CODE_CHARS else code.rfind("\n", 0, MAX_CODE_CHARS) + 1 or MAX_CODE_CHARS
        entries.append(Entry(name=name, line=line, code=textwrap.dedent(code[:end]), is_source=True))
        line += code.count("\n", 0, end)
        code = code[end:]
    return entries


def _doc_markdown(doc: str, language: str) -> str:
    """Documentation in any of the usual styles. Each parameter becomes an item, which can be quoted alone."""
    blocks = []
    for index, piece in enumerate(_FENCED.split(doc)):
        if index % 2:
            blocks.append(textwrap.dedent(piece))
            continue
        for position, stretch in enumerate(_DOCTEST.split(piece)):
            blocks.append(f"```{language}\n{textwrap.dedent(stretch)}\n```" if position % 2 else _prose(stretch))
    return "\n\n".join(filter(None, blocks))


def _prose(text: str) -> str:
    text = _GOOGLE_SECTION.sub(_as_list, _FIELD.sub(r"\n\1- ", text))
    text = _UNDERLINED.sub(r"\1:\n", text)
    return body_markdown([line.rstrip() for line in text.expandtabs().split("\n")], _WRAP_WIDTH)


def _as_list(section: re.Match[str]) -> str:
    items = re.sub(r"(?m)^(?=\S)", "- ", textwrap.dedent(section[2]))
    return f"{section[1]}\n\n{items}"
