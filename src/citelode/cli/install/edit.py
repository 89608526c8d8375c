"""Add Citelode's entry to a host's configuration file, keeping all else that is in it."""

import codecs
import itertools
import json
import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from citelode.cli.install import jsonc


def block(path: Path, addition: Mapping[str, Any]) -> str:
    """What to paste into the file by hand."""
    return tomlkit.dumps(addition) if path.suffix == ".toml" else json.dumps(addition, indent=2)


def merge_into(path: Path, addition: Mapping[str, Any]) -> tuple[bool, Path | None]:
    """Return whether the file changed, and its backup. After ValueError or OSError, it is as it was."""
    path = path.resolve()  # a link into someone's dotfiles stays a link
    data = path.read_bytes() if path.exists() else b""
    text = data.decode("utf-8-sig")
    merged = (_merged_toml if path.suffix == ".toml" else _merged_json)(text, addition)
    if merged == text:
        return False, None
    backup = _back_up(path) if path.exists() else None
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)  # it may come to hold keys
        draft.write_bytes(codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + merged.encode())
        if backup:
            shutil.copymode(path, draft)
        draft.replace(path)
    return True, backup


def _merged_json(text: str, addition: Mapping[str, Any]) -> str:
    if not jsonc.has_value(text):
        text += "{}\n" if not text or text.endswith("\n") else "\n{}\n"
    before = jsonc.parse(text)
    for path, value in _changes(before, addition):
        text = jsonc.with_value(text, path, value)
    _check(before, jsonc.parse(text), addition)
    return text


def _merged_toml(text: str, addition: Mapping[str, Any]) -> str:
    before, document = tomllib.loads(text), tomlkit.parse(text)
    for path, value in _changes(before, addition):
        table: Any = document
        for name in path[:-1]:
            table = table[name]
        table[path[-1]] = value
    merged = tomlkit.dumps(document)
    _check(before, tomllib.loads(merged), addition)
    return merged


def _changes(
    present: object, addition: Mapping[str, Any], path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The fewest values to set. What the user added to our entry, such as keys in `env`, stays."""
    if not isinstance(present, MutableMapping):
        raise ValueError(f"{'.'.join(path) or 'its top level'} is not a table of names")
    for name, value in addition.items():
        if name in present and isinstance(value, Mapping):
            yield from _changes(present[name], value, (*path, name))
        elif present.get(name) != value:
            yield (*path, name), value


def _check(before: Any, after: Any, addition: Mapping[str, Any]) -> None:
    def merged(present: Any, added: Any) -> Any:
        if not isinstance(added, Mapping):
            return added
        return {**present, **{name: merged(present.get(name, {}), value) for name, value in added.items()}}

    if after != merged(before, addition):
        raise ValueError("the edit would change something else")


def _back_up(path: Path) -> Path:
    """An earlier backup is never overwritten."""
    names = (f"{path.name}.bak{number or ''}" for number in itertools.count())
    backup = next(path.with_name(name) for name in names if not path.with_name(name).exists())
    return Path(shutil.copy2(path, backup))
