"""Link to a passage: by a text fragment (https://wicg.github.io/scroll-to-text-fragment/), or a PDF's page."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from citelode.core.text import one_line
from citelode.evidence.chunks.leaves import Leaf
from citelode.evidence.chunks.text import Span
from citelode.evidence.pack.render import LeafQuote

_WORDS_AT_EACH_END = 5  # enough to be unique on most pages, and short enough for an address
_MARKUP = re.compile(r"^\s*(?:[-*+>:]|\d+[.)])\s+|\*+|`+|\\(?=\W)|(?<!\w)_|_(?!\w)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def link_to(address: str, text: str, excerpts: Sequence[LeafQuote]) -> str:
    if not address.lower().startswith(("http://", "https://")):
        return address
    base, _, fragment = address.partition("#")
    first, last = excerpts[0], excerpts[-1]
    if first.leaf.section.pdf_page:
        return f"{base}#page={first.leaf.section.pdf_page}"

    opening = _visible_words(text, first.leaf, first.spans[0])[0]
    closing = _visible_words(text, last.leaf, last.spans[-1])[-1]
    if first is last and opening == closing and len(opening) <= 2 * _WORDS_AT_EACH_END:
        ends = [opening]
    else:
        ends = [opening[:_WORDS_AT_EACH_END], closing[-_WORDS_AT_EACH_END:]]
    directive = ",".join(quote(" ".join(words), safe="").replace("-", "%2D") for words in ends if words)
    if not directive:
        return address
    return f"{base}#{fragment.partition(':~:')[0]}:~:text={directive}"


def _visible_words(text: str, leaf: Leaf, span: Span) -> list[list[str]]:
    """The words of a span as a browser shows them, element by element: each end of a fragment must lie in one."""
    quoted = text[span[0] : span[1]]
    if leaf.kind == "code":
        return [one_line(quoted).split()]
    elements = [quoted]
    if leaf.kind == "table":
        elements = _CELL_BORDER.split(quoted)
    elif leaf.kind == "term":
        elements = quoted.split("\n")
    words = [_MARKUP.sub("", one_line(element)).split() for element in elements]
    return list(filter(None, words)) or [[]]
