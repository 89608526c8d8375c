"""Set or remove one value in JSON that may hold comments and trailing commas, and leave every other byte as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

# A comment or a string that is never closed still matches, so that no stretch of text is scanned twice.
_TOKEN = re.compile(
    r"""
    (?P<comment> //[^\r\n]* | /\*.*?\*/ )
    | /\*.*
    | "(?:[^"\\\n]|\\.)*+"?
    | [^\s{}\[\]:,"/]+
    | \S
    """,
    re.DOTALL | re.VERBOSE,
)
_FIRST_INDENT = re.compile(r'\n([ \t]+)"')
_OPENING = ("{", "[")
_CLOSING = ("}", "]")

Token = re.Match[str]


class _Member(NamedTuple):
    """A member of an object, by the indexes of its tokens."""

    name: int
    value: int
    last: int


def dumps(value: object) -> str:
    return json.dumps(value, indent=2)


def parse(text: str) -> Any:
    """Raises ValueError, with the line and column, if the text is not JSON with comments. Comments alone are `{}`."""
    tokens = _tokens(text)
    trailing_commas = {
        token.start()
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if token[0] == "," and after[0] in _CLOSING and before[0] not in _OPENING  # `{,}` has no member to trail
    }

    def as_json(token: Token) -> str:
        is_ignored = token["comment"] or token.start() in trailing_commas
        return re.sub(".", " ", token[0]) if is_ignored else token[0]

    return json.loads(_TOKEN.sub(as_json, text)) if tokens else {}


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """`text`, which `parse` accepts, with `value` at `path`, whose objects must be there."""
    if not _tokens(text):
        text += "\n{}\n" if text else "{}\n"  # it may end in a `//` comment
    tokens = _tokens(text)
    opening = _member_at(tokens, path[:-1]).value
    member = dict(_members(tokens, opening)).get(path[-1])
    if not member:
        return _inserted(text, tokens[opening], tokens[opening + 1], path[-1], value)
    return text[: tokens[member.value].start()] + json.dumps(value) + text[tokens[member.last].end() :]


def without(text: str, path: Sequence[str]) -> str:
    """`text` without the member at `path`, which must be there. The comments around it stay."""
    tokens = _tokens(text)
    member = _member_at(tokens, path)
    start = tokens[member.name].start()
    indent_start = len(text[:start].rstrip(" \t"))
    end = tokens[member.last].end()
    before = tokens[member.name - 1]
    after = tokens[member.last + 1]
    cuts = []
    if after[0] == ",":
        cuts.append(after.span())
    elif before[0] == ",":
        cuts.append(before.span())
    # Its line goes too, unless that would join what follows to a `//` comment above.
    rest_of_line = text[end:].partition("\n")[0].strip(", \t\r")
    follows_comment = bool(text[before.end() : start].strip())
    if text[:indent_start].endswith("\n") and not (follows_comment and rest_of_line):
        start = len(text[: indent_start - 1].removesuffix("\r"))
    cuts.append((start, end))
    for cut_start, cut_end in sorted(cuts, reverse=True):
        text = text[:cut_start] + text[cut_end:]
    return text


def _tokens(text: str) -> list[Token]:
    return [token for token in _TOKEN.finditer(text) if not token["comment"]]


def _member_at(tokens: list[Token], path: Sequence[str]) -> _Member:
    member = _Member(name=0, value=0, last=0)  # stands for the top level
    for name in path:
        member = dict(_members(tokens, member.value))[name]
    return member


def _members(tokens: list[Token], opening: int) -> Iterator[tuple[str, _Member]]:
    position = opening + 1
    while tokens[position][0] != "}":
        value = position + 2  # past the name and the colon
        member = _Member(position, value, _last_of_value(tokens, value))
        yield json.loads(tokens[position][0]), member
        position = member.last + 1
        if tokens[position][0] == ",":
            position += 1


def _last_of_value(tokens: list[Token], position: int) -> int:
    """The index of the last token of the value that starts at `position`."""
    depth = 0
    while True:
        if tokens[position][0] in _OPENING:
            depth += 1
        elif tokens[position][0] in _CLOSING:
            depth -= 1
        if depth == 0:
            return position
        position += 1


def _inserted(text: str, opening: Token, following: Token, name: str, value: object) -> str:
    """The member goes first, where it needs no comma after another's trailing comment."""
    line = text[text.rfind("\n", 0, opening.start()) + 1 : opening.end()]
    margin = line.removesuffix(line.lstrip())
    first_indent = _FIRST_INDENT.search(text)
    step = first_indent[1] if first_indent else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    member = f"\n{json.dumps(name)}: {json.dumps(value, indent=step)}".replace("\n", newline + margin + step)
    if following[0] != "}":
        member += ","
    elif "\n" not in text[opening.end() : following.start()]:
        member += newline + margin
    return text[: opening.end()] + member + text[opening.end() :]
