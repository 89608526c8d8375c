"""Set one value in a JSON file that may hold comments and trailing commas, and leave every other byte as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

_TOKEN = re.compile(r'(?P<comment>//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|[{}\[\]:,]|[^\s{}\[\]:,"/]+|\S', re.DOTALL)


def has_value(text: str) -> bool:
    """Whether there is more than comments and blanks."""
    return bool(_tokens(text))


def parse(text: str) -> Any:
    """Raises ValueError if the text is not JSON with comments."""
    tokens = [token[0] for token in _tokens(text)]
    following = [*tokens[1:], ""]
    kept = (token for token, after in zip(tokens, following, strict=True) if token != "," or after not in ("}", "]"))
    return json.loads(" ".join(kept))


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """`text`, which `parse` accepts, with `value` at `path`. Raises ValueError if a step is not an object."""
    tokens = _tokens(text)
    start = 0
    for depth, name in enumerate(path):
        if tokens[start][0] != "{":
            raise ValueError(f"{'.'.join(path[:depth]) or 'its top level'} is not an object")
        members = dict(_members(tokens, start))
        if name not in members:
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value}
            return _inserted(text, tokens[start], tokens[start + 1], name, value)
        start = members[name]
    return text[: tokens[start].start()] + json.dumps(value) + text[tokens[_last(tokens, start)].end() :]


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token["comment"]]


def _members(tokens: list[re.Match[str]], opening: int) -> Iterator[tuple[str, int]]:
    """Each member's name, with the index of its value's first token."""
    at = opening + 1
    while tokens[at][0] != "}":
        yield json.loads(tokens[at][0]), at + 2
        at = _last(tokens, at + 2) + 1
        at += tokens[at][0] == ","


def _last(tokens: list[re.Match[str]], at: int) -> int:
    """The index of the last token of the value that starts at `at`."""
    depth = 0
    while depth := depth + (tokens[at][0] in "{[") - (tokens[at][0] in "}]"):
        at += 1
    return at


def _inserted(text: str, opening: re.Match[str], following: re.Match[str], name: str, value: object) -> str:
    """The member goes first, where it needs no comma after another's trailing comment."""
    line = text[text.rfind("\n", 0, opening.start()) + 1 : opening.end()]
    margin = line.removesuffix(line.lstrip())
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    member = f"\n{json.dumps(name)}: {json.dumps(value, indent=step)}".replace("\n", newline + margin + step)
    if following[0] != "}":
        member += ","
    elif "\n" not in text[opening.end() : following.start()]:
        member += newline + margin
    return text[: opening.end()] + member + text[opening.end() :]
