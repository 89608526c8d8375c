"""Edit a host's configuration, in JSON with comments or in TOML, keeping all else that is in it."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from citelode.cli.install import jsonc, toml

KeyPath = tuple[str, ...]
Table = dict[str, Any]


class Config:
    """The text of a configuration file. Its methods return an edited text, and raise ValueError rather than guess.

    Each edit is parsed again and compared with what was meant.
    """

    def __init__(self, path: Path, text: str) -> None:
        self.text = text
        self.syntax = toml if path.suffix.lower() == ".toml" else jsonc
        self._values = self.syntax.parse(text)

    def table(self, path: KeyPath) -> Table:
        """The table at `path`, or an empty one if there is none yet."""
        return _table_at(self._values, path)

    def merged(self, addition: Table) -> str:
        """With the values of `addition`. What its tables hold beside them, such as other keys in `env`, stays."""
        edited = self.text
        expected = copy.deepcopy(self._values)
        for path, name, value in self._changes(addition):
            _table_at(expected, path)[name] = value
            edited = self.syntax.with_value(edited, (*path, name), value)
        _check(self.syntax.parse(edited), expected)
        return edited

    def without(self, path: KeyPath, name: str) -> str:
        """Without the member `name` of the table at `path`."""
        expected = copy.deepcopy(self._values)
        del _table_at(expected, path)[name]
        edited: str = self.syntax.without(self.text, (*path, name))
        # In TOML, a table with no header of its own goes with its last member.
        _check({table: {} for table in path[:1]} | self.syntax.parse(edited), expected)
        return edited

    def _changes(self, addition: Table, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str, Any]]:
        """The fewest values to set, each with its table and name."""
        present = self.table(path)
        for name, value in addition.items():
            if name in present and isinstance(value, dict):
                yield from self._changes(value, (*path, name))
            elif present.get(name) != value:
                yield path, name, value


def _table_at(values: Any, path: KeyPath) -> Table:
    table = _table_at(values, path[:-1]).get(path[-1], {}) if path else values
    if not isinstance(table, dict):
        raise ValueError(f"{'.'.join(path) or 'its top level'} is not a table of names")
    return table


def _check(result: Table, expected: Table) -> None:
    if result != expected:
        raise ValueError("the edit would change something else")
