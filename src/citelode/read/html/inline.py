"""The text of one block as Markdown: marks where they will be read as marks, and escapes only where needed."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import quote, urljoin

from citelode.read.html.blocks import END, LINK, Mark, Style
from citelode.text import inert

_DELIMITERS = {"strong": "**", "emphasis": "*", "strike": "~~"}
_SUSPECT = re.compile(r"[\\*_`<\]&~]")
_MISREAD = re.compile(
    r"\\(?=[!-'*-/:-@\\^-`|~])"  # before punctuation, but for the brackets that delimit TeX
    r"|<(?=[A-Za-z/!?][^<>]*+>)|\](?=\()|&(?=#?\w{2,32};)|~(?=~\S)"
)
_MISREAD_IN_TEX = re.compile(r"\](?=\()|<(?=[A-Za-z/][^<>]*+>)")
_STARS = re.compile(r"(?<=\S)\*|\*(?=\S)")
_OPENING_UNDERSCORES = re.compile(r"(?<![\w\\])_++(?=\S)")
_CLOSING_UNDERSCORE = re.compile(r"[^\s_]_++(?!\w)")
_TEX = re.compile(
    r"(\$\$[^$]{1,2000}\$\$|\$[^$\s][^$]{0,300}\$(?<!\s\$)(?!\d)|\\\((?:[^\\]|\\[^()]){1,500}+\\\)|\\\[(?:[^\\]|\\[^][]){1,2000}+\\\])"
)
_BACKTICKS = re.compile("`+")
_SAFE_SCHEME = re.compile(r"(?:https?|ftp|mailto|tel):|[^:]*(?:[/?#]|$)", re.IGNORECASE)
_EXPONENT = re.compile(r"[-−+]?\w{1,3}")


def render(pieces: Sequence[str], base: str | None, without: Collection[Style] = ()) -> str:
    """Lines of Markdown. Link targets are printed only if there is a `base` to resolve them against."""
    if all(type(piece) is str or piece is LINK or piece is END for piece in pieces):
        return escape(" ".join(clean("".join(pieces)).split()))
    spans: list[tuple[Mark | None, list[str]]] = [(None, [])]  # the open marks, each with its output so far
    starred = sum(piece.count("*") if type(piece) is str else 1 for piece in pieces) > 1
    in_code = False
    for index, piece in enumerate(pieces):
        output = spans[-1][1]
        if not isinstance(piece, Mark):
            text = clean(piece).replace("\n", " ")
            output.append(text if in_code else escape(text, starred))
        elif piece.style == "end":
            in_code = in_code and spans[-1][0] is not None and spans[-1][0].style != "code"
            _close(spans, base, without, "".join(pieces[index + 1 : index + 4])[:1], in_code)
        elif piece.style == "break":
            output.append(" " if in_code else "\n")
        elif piece.style == "maths":
            output.append(f"{piece.label}{clean(piece)}{piece.label}")
        elif piece.style == "image":
            if "image" not in without and not in_code:
                output.append(_image(piece, base))
        else:
            in_code = in_code or piece.style == "code"
            spans.append((piece, []))
    while len(spans) > 1:
        _close(spans, base, without, "", False)
    lines = (" ".join(line.split()) for line in "".join(spans[0][1]).split("\n"))
    return "\n".join(filter(None, lines))


def clean(text: str) -> str:
    """`inert`, skipped for the common text that cannot need it."""
    return text if text.isascii() and text.replace("\n", "").replace("\t", "").isprintable() else inert(text)


def escape(text: str, starred: bool = False) -> str:
    """Escape what Markdown would take for markup, leaving TeX that the page wrote out as it is."""
    if not _SUSPECT.search(text):
        return text
    starred = starred or text.count("*") > 1
    parts = _TEX.split(text)
    parts[::2] = [_escape_prose(part, starred) for part in parts[::2]]
    parts[1::2] = [_MISREAD_IN_TEX.sub(r"\\\g<0>", part) for part in parts[1::2]]
    return "".join(parts)


def _escape_prose(text: str, starred: bool) -> str:
    text = _MISREAD.sub(r"\\\g<0>", text)
    if starred:
        text = _STARS.sub(r"\\*", text)
    if "_" in text and _CLOSING_UNDERSCORE.search(text):
        text = _OPENING_UNDERSCORES.sub(lambda run: r"\_" * len(run[0]), text)
    return text.replace("`", r"\`")


def fence_for(code: str, shortest: int) -> str:
    """A run of backticks longer than any in `code`."""
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(code))])


def code_span(code: str) -> str:
    """`code` between backticks."""
    fence = fence_for(code, 1)
    return f"{fence} {code} {fence}" if len(fence) > 1 else f"`{code}`"


def _close(
    spans: list[tuple[Mark | None, list[str]]], base: str | None, without: Collection[Style], after: str, in_code: bool
) -> None:
    mark, inner = spans.pop()
    output, text = spans[-1][1], "".join(inner)
    core = text.strip()
    if mark is None or not core or in_code or mark.style in without:
        output.append(text)
        return
    lead, trail = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    if mark.style == "link":
        target = _address(mark.target, base)
        core = f"[{' '.join(core.split())}]({target})" if target else core
    elif mark.style == "code":
        if not lead and output and output[-1].endswith("`") and output[-1].count("`") == 2 and output[-1][0] == "`":
            core = output.pop()[1:-1] + core  # two spans that touch would read as one with backticks inside
        core = code_span(core)
    else:
        before = lead or "".join(output[-3:])
        core = _styled(mark.style, core, before[-1:], trail or after)
    output.append(lead + core + trail)


def _styled(style: Style, text: str, before: str, after: str) -> str:
    if style == "sub":
        return text
    if style == "sup":
        is_exponent = (
            before.isalnum() and _EXPONENT.fullmatch(text) and text not in ("st", "nd", "rd", "th", "er", "e", "TM")
        )
        return f"^{text}" if is_exponent or text.isdigit() else text
    # Emphasis inside a word, across lines or on bare punctuation is misread or means nothing. Struck text always matters.
    awkward = before.isalnum() or before == "*" or after[:1].isalnum() or "\n" in text or text.endswith("\\")
    if style != "strike" and (awkward or not any(map(str.isalnum, text))):
        return text
    return f"{_DELIMITERS[style]}{text}{_DELIMITERS[style]}"


def _image(image: Mark, base: str | None) -> str:
    label = " ".join(clean(image.label).split()).replace("[", "(").replace("]", ")").replace("\\", "")
    return f" ![{escape(label)}]({_address(image.target, base)}) "


def _address(target: str, base: str | None) -> str:
    """The absolute form of a target, or "" if it is not wanted or is no address (`javascript:`, `data:`)."""
    if base is None:
        return ""
    target = re.sub("[\t\n]", "", inert(target)).strip()
    if target in ("", "#"):
        return ""
    try:
        address = urljoin(base, target)
    except ValueError:
        return ""
    if not _SAFE_SCHEME.match(address):
        return ""
    unsafe = r"[\s<>|\\`]" if re.fullmatch(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+", address) else r"[\s<>|\\`()]"
    return re.sub(unsafe, lambda character: quote(character[0]), address)
