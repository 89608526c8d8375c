"""An entry of a library's reference, and its Markdown."""

import re
import textwrap
from dataclasses import dataclass, field

from citelode.convert.html.escape import code_span
from citelode.convert.text.body import body_markdown
from citelode.core.markdown import fenced
from citelode.core.text import inert, one_line

MAX_CODE_CHARS = 1200
"""A listing is quoted whole, so longer source is cut into several entries."""

MAX_OVERLOADS = 6
"""Some functions have dozens, which differ only in the number of their arguments."""

_STRETCH = re.compile(rf"(?s).{{1,{MAX_CODE_CHARS}}}\n\n|.{{1,{MAX_CODE_CHARS}}}\n|[^\n]*+\n")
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
    members: list[str] = field(default_factory=list)
    """A class's fields, or the parameters of a long signature. Each is an item, so that it can be quoted alone."""
    is_source: bool = False
    is_public: bool = True

    def markdown(self, language: str) -> str:
        code = inert(self.code).rstrip()
        listing = fenced(code, language) if code else ""
        members = "\n".join(f"- {code_span(one_line(member))}" for member in self.members)
        blocks = [f"# {one_line(self.name)}", listing, _doc_markdown(inert(self.doc), language), members]
        return "\n\n".join(filter(None, blocks))


def source_entries(name: str, line: int, code: str) -> list[Entry]:
    """Source code that starts at `line`, in stretches that end at an empty line if they can."""
    entries = []
    for stretch in _STRETCH.findall(code + "\n\n"):
        if stretch.strip():
            entries.append(Entry(name=name, line=line, code=textwrap.dedent(stretch), is_source=True))
        line += stretch.count("\n")
    return entries


def _doc_markdown(doc: str, language: str) -> str:
    """Documentation in any of the usual styles. Each parameter becomes an item, which can be quoted alone."""
    blocks = []
    for index, piece in enumerate(_FENCED.split(doc)):
        if index % 2:
            blocks.append(textwrap.dedent(piece))
            continue
        for position, stretch in enumerate(_DOCTEST.split(piece)):
            blocks.append(fenced(textwrap.dedent(stretch), language) if position % 2 else _prose(stretch))
    return "\n\n".join(filter(None, blocks))


def _prose(text: str) -> str:
    text = _GOOGLE_SECTION.sub(_as_list, _FIELD.sub(r"\n\1- ", text))
    text = _UNDERLINED.sub(r"\1:\n", text)
    return body_markdown([line.rstrip() for line in text.expandtabs().split("\n")], _WRAP_WIDTH)


def _as_list(section: re.Match[str]) -> str:
    items = re.sub(r"(?m)^(?=\S)", "- ", textwrap.dedent(section[2]))
    return f"{section[1]}\n\n{items}"
