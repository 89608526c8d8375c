"""An installed package, and the rules that say which folders and files may count as one's own."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from citelode.errors import RefusedError
from citelode.fetch.local.secret_files import is_secret_file

Ecosystem = Literal["pypi", "npm"]

_MAX_FILES = 50_000  # ends the walk of a folder that is no mere package
# Not `test`, since `django.test` is documented.
_NOT_DOCUMENTATION = re.compile(r"node_modules|__pycache__|(__)?tests(__)?|__mocks__|fixtures|_?vendor(ed)?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Package:
    """One installed distribution or npm package."""

    ecosystem: Ecosystem
    name: str
    version: str
    folder: Path
    """What its files' paths count from: `site-packages`, or its own folder in `node_modules`."""
    files: tuple[Path, ...]
    """All that may be read of it. They are spelled as the project reaches them, with no link resolved."""
    documentation_url: str = ""
    caveat: str = ""
    """What whoever reads its files must be told, such as that they may describe another version."""

    @property
    def label(self) -> str:
        """What a source line calls it."""
        return f"{self.name} {self.version} ({self.caveat})" if self.caveat else f"{self.name} {self.version}".strip()


Library = tuple[Package, ...]
"""The package that was asked for, then those that hold its type declarations."""


def is_too_wide(folder: Path) -> bool:
    """Whether a resolved folder is the home folder or holds it, as the root does."""
    return Path.home().resolve().is_relative_to(folder) or folder == folder.parent


def check_inside(name: str, folder: Path, allowed: Iterable[Path]) -> None:
    """A cloned repository brings its own links and `.pth` files, so they must not lead to just any folder."""
    real = folder.resolve()
    if is_too_wide(real) or not any(each in real.parents for each in allowed):
        raise RefusedError(f"refused: the folder of {name} lies outside the project and its environment")


def files_under(folder: Path) -> Iterator[Path]:
    """The files of a package's folder, without its tests and the packages inside it. No link is followed."""
    count = 0
    for current, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if _may_be_read(name))
        yield from (Path(current, name) for name in sorted(names))
        count += len(names)
        if count > _MAX_FILES:
            return


def own_files(paths: Iterable[Path], folder: Path) -> tuple[Path, ...]:
    """Those of `paths` that really are plain files inside `folder`, and are neither hidden nor secret."""
    real_folder = os.path.realpath(folder) + os.sep
    kept = []
    for path in paths:
        real = os.path.realpath(path)
        *folders, name = real.removeprefix(real_folder).split(os.sep)  # noqa: PTH206 - `Path` is five times slower
        is_open = real.startswith(real_folder) and all(map(_may_be_read, folders)) and not name.startswith(".")
        if is_open and path.is_file() and not is_secret_file(Path(real)):
            kept.append(path)
    return tuple(kept)


def _may_be_read(folder_name: str) -> bool:
    return not folder_name.startswith(".") and not _NOT_DOCUMENTATION.fullmatch(folder_name)
