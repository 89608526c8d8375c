"""The text of one block as Markdown, with the marks that carry meaning and will be read as marks."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import quote, urljoin

from citelode.convert import notation
from citelode.convert.html.blocks import BREAK, CODE, END, LINK, MAX_ADDRESS_LENGTH, NEARBY_PIECES, Mark, MarkStyle
from citelode.convert.html.escape import code_span, collapsed, escape, may_need_escapes
from citelode.core.text import inert, one_line

_SPAN_STYLES = frozenset({"strong", "emphasis", "strike", "code", "link", "sup", "sub", "note"})
"""The marks that enclose text, and that `END` closes."""
_DELIMITERS = {"strong": "**", "emphasis": "*"}
_MAX_EMPHASIS_LENGTH = 160
"""A longer stretch in bold or italics is a matter of style, and stresses nothing."""
_MAX_DESCRIPTION_LENGTH = 300
"""Of a picture. Some sites put a whole post in `alt`."""
_MAX_EXPONENT_LENGTH = 24
_SAFE_SCHEME = re.compile(r"(?:https?|ftp|mailto|tel):|[^:/?#]*+(?:[/?#]|$)", re.IGNORECASE)
_BALANCED_BRACKETS = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_ENDS_A_TARGET = re.compile(r"[\s<>|\\`]")


def render(pieces: Sequence[str], base: str | None, without: Collection[MarkStyle] = ()) -> str:
    """Lines of Markdown. Link targets are printed only if there is a `base` to resolve them against."""
    runs = pieces if _is_plain(pieces) else _runs(pieces, without)
    if _is_plain(runs):
        return escape(collapsed(inert(runs[0])))
    outputs: list[list[str]] = [[]]  # of the block, then of each open span
    spans: list[Mark] = []
    in_code = False
    whole = "".join(runs)  # one look at all the text spares most runs two of their own
    needs_cleaning = inert(whole) != whole
    needs_escapes = may_need_escapes(whole)
    for index, run in enumerate(runs):
        if not isinstance(run, Mark):
            text = (inert(run) if needs_cleaning else run).replace("\n", " ")
            outputs[-1].append(escape(text, among_marks=True) if needs_escapes and not in_code else text)
        elif run is END:
            in_code = False
            text = "".join(outputs.pop())
            if spans[-1] is CODE and text and text == text.strip():  # the commonest span needs no look around
                spans.pop()
                outputs[-1].append(code_span(text))
                continue
            before = "".join(outputs[-1][-NEARBY_PIECES:])[-1:]
            after = "".join(runs[index + 1 : index + 1 + NEARBY_PIECES])[:1]
            outputs[-1].append(_render_span(spans.pop(), text, before, after, base))
        elif run.style in _SPAN_STYLES:
            spans.append(run)
            outputs.append([])
            in_code = run.style == "code"
        elif run.style not in without:
            outputs[-1].append(_render_atom(run, base))
    lines = map(collapsed, "".join(outputs[0]).split("\n"))
    return "\n".join(filter(None, lines))


def _is_plain(pieces: Sequence[str]) -> bool:
    return len(pieces) == 1 and not isinstance(pieces[0], Mark)


def _runs(pieces: Sequence[str], without: Collection[MarkStyle]) -> list[str]:
    """The pieces with neighbouring texts joined, unwanted marks gone, like spans merged and all spans closed."""
    runs: list[str] = []
    text: list[str] = []
    open_spans: list[Mark | None] = []  # None for one that is ignored
    last_closed: Mark | None = None
    in_code = False  # where Markdown has no marks
    for piece in pieces:
        if not isinstance(piece, Mark):
            text.append(piece)
            continue
        if piece is END:
            span = open_spans.pop()
            if span is None:
                continue
            last_closed = span
            in_code = False
        elif piece.style in _SPAN_STYLES:
            if in_code or piece is LINK or piece.style in without:
                open_spans.append(None)
                continue
            open_spans.append(piece)
            in_code = piece.style == "code"
            if piece is last_closed and runs[-1] is END:
                gap = "".join(text)
                if not gap or (gap.isspace() and not in_code):
                    runs.pop()  # the span before goes on
                    continue
        elif in_code and piece is BREAK:  # a span cannot hold it, and joined lines may end up behind a comment sign
            runs += ("".join(text), END, BREAK, CODE)
            text = []
            continue
        elif in_code:
            text.append(piece)
            continue
        if text:
            runs.append("".join(text))
            text = []
        runs.append(piece)
    if text:
        runs.append("".join(text))
    return runs + [END for span in open_spans if span is not None]


def _render_atom(mark: Mark, base: str | None) -> str:
    """A break, a formula or an image."""
    if mark.style == "break":
        return "\n"
    if mark.style == "maths":
        return f"{mark.label}{one_line(mark)}{mark.label}"
    description = one_line(mark.label, _MAX_DESCRIPTION_LENGTH).replace("[", "(").replace("]", ")")
    return f" ![{escape(description, among_marks=True)}]({_address(mark.target, base)}) "


def _render_span(mark: Mark, text: str, before: str, after: str, base: str | None) -> str:
    """`text` with its mark, which goes inside any spaces at its ends. `before` and `after` are its neighbours."""
    inner = text.strip()
    if not inner:
        return text
    leading_space = text[: len(text) - len(text.lstrip())]
    trailing_space = text[len(text.rstrip()) :]
    if mark.style == "link":
        inner = _render_link(inner, _address(mark.target, base), before)
    elif mark.style == "code":
        inner = code_span(inner)
    elif mark.style == "strike":
        inner = f"~~{inner}~~"
    elif mark.style == "note":
        inner = f"[{inner}]"
        would_be_link = after in ("(", ":")
        if not trailing_space and (would_be_link or after.isupper()):
            inner += " "
    elif mark.style == "sup":
        inner = _render_superscript(inner, leading_space or before)
        if inner.startswith("^") and not trailing_space and after.isdigit():
            inner += " "
    elif mark.style == "sub":
        inner = notation.subscript(inner, leading_space or before)
    elif _can_emphasise(inner, leading_space or before, trailing_space or after):
        inner = f"{_DELIMITERS[mark.style]}{inner}{_DELIMITERS[mark.style]}"
    return leading_space + inner + trailing_space


def _render_link(text: str, address: str, before: str) -> str:
    if not address:
        return text
    link = f"[{' '.join(text.split())}]({address})"
    return " " + link if before == "!" else link  # or it would be an image


def _render_superscript(text: str, before: str) -> str:
    """Sites also raise badges and whole remarks, which are no exponents."""
    if text.isdigit() or (before.isalnum() and len(text) <= _MAX_EXPONENT_LENGTH):
        return notation.superscript(text)
    return " " + text if before.isalnum() else text


def _can_emphasise(text: str, before: str, after: str) -> bool:
    """Stars within a word, across lines, or around bare punctuation or code are misread or mean nothing."""
    if before.isalnum() or before == "*" or after.isalnum():
        return False
    if "\n" in text or len(text) > _MAX_EMPHASIS_LENGTH:
        return False
    is_code = text.startswith("`") and text.endswith("`")
    return any(map(str.isalnum, text)) and not is_code and not text.startswith("![")


def _address(target: str, base: str | None) -> str:
    """The absolute form of a target, or "" if it is not wanted or is no address (`javascript:`, `data:`)."""
    if base is None or len(target) > MAX_ADDRESS_LENGTH:
        return ""
    target = inert(target).replace("\t", "").replace("\n", "").strip()
    if target in ("", "#"):
        return ""
    try:
        address = inert(urljoin(base, target))
    except ValueError:
        return ""
    if len(address) > MAX_ADDRESS_LENGTH or not _SAFE_SCHEME.match(address):
        return ""
    if not _BALANCED_BRACKETS.fullmatch(address):
        address = address.replace("(", "%28").replace(")", "%29")
    return _ENDS_A_TARGET.sub(lambda character: quote(character[0]), address)
