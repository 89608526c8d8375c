"""Set or remove one value in TOML, and keep the comments and line ends. `jsonc` has the same functions for JSON."""

import difflib
import functools
import operator
from collections.abc import Sequence
from tomllib import loads as parse

import tomlkit

__all__ = ["dumps", "parse", "with_value", "without"]


def dumps(values: dict[str, object]) -> str:
    """A block to paste. Below another table's header, a plain key would become part of that table."""
    document = tomlkit.item(values)
    for value in document.values():
        if not isinstance(value, dict):
            value.comment("this line goes at the top of the file")
    return tomlkit.dumps(document)


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """`text` with `value` at `path`, whose tables must be there."""
    document = tomlkit.parse(text)
    functools.reduce(operator.getitem, path[:-1], document)[path[-1]] = value
    edited = tomlkit.dumps(document)
    # tomlkit ends new lines with a bare line feed, even in a file from Windows.
    if text.count("\r\n") == text.count("\n") > 0:
        return edited.replace("\r\n", "\n").replace("\n", "\r\n")
    return edited


def without(text: str, path: Sequence[str]) -> str:
    """`text` without the value at `path`, which must be there."""
    document = tomlkit.parse(text)
    del functools.reduce(operator.getitem, path[:-1], document)[path[-1]]
    # To tomlkit, the comment above a table belongs to the table before it, and is deleted with that one.
    before = text.splitlines(keepends=True)
    after = tomlkit.dumps(document).splitlines(keepends=True)
    lines = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(
        a=before, b=after, autojunk=False
    ).get_opcodes():
        if change != "equal":
            lines += [line for line in before[start:end] if line.lstrip().startswith("#")]
        lines += after[new_start:new_end]
    return "".join(lines)
