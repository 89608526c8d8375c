"""Read a local file, and choose the files of a folder."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from citelode.convert.formats import SIGNATURE_BYTES
from citelode.errors import ReadError, RefusedError, UsageError
from citelode.fetch.access import Access
from citelode.fetch.converter import ceiling_for
from citelode.fetch.local.gitignore import IgnoreRules
from citelode.fetch.local.secret_files import is_secret_file
from citelode.fetch.locations import could_be_host
from citelode.settings import Settings

MAX_FILES = 20_000  # more means that too wide a folder was named, such as the home folder

_HIDDEN_PREFIXES = (".", "~$")  # the second marks Microsoft Office's lock files
_GENERATED_FOLDERS = {"node_modules", "__pycache__", "site-packages"}

# Each reason for skipping an entry, as said of one and of several.
_LINK = ("link that leads elsewhere", "links that lead elsewhere")
_SECRET = ("file that may hold a secret", "files that may hold secrets")
_IGNORED = ("path that git ignores", "paths that git ignores")
_UNREADABLE = ("unreadable folder", "unreadable folders")


@dataclass(frozen=True, slots=True)
class FolderListing:
    """The files to read under a folder, in order."""

    files: list[Path]
    note: str
    """Counts what was skipped, or is "". Hidden and generated entries are in most folders, and are not counted."""


def read_file(path: Path, access: Access, settings: Settings) -> tuple[bytes, bool]:
    """A file's bytes up to their ceiling, and whether that cut them."""
    access.check_path(path)
    is_open = access.folders == "any" or any(_is_open_in(folder, path) for folder in access.folders)
    if not is_open and not access.library_with(path):
        raise RefusedError("refused: it is hidden, is ignored by git, or may hold a secret")
    try:
        if path.is_dir():
            advice = "Name a file in it, or ask a question of it with `citelode ask --from`"
            raise ReadError("it is a folder", advice=advice, kind="file")
        with path.open("rb") as file:
            limit = ceiling_for(file.peek(SIGNATURE_BYTES), settings)
            return file.read(limit), bool(file.read(1))
    except FileNotFoundError:
        advice = f"If it is a site, write https://{path}" if could_be_host(str(path)) else ""
        raise ReadError("no such file or directory", advice=advice, kind="not_found") from None
    except OSError as error:
        raise ReadError((error.strerror or str(error)).lower(), kind="file") from None
    except ValueError as error:  # a null byte in the path
        raise ReadError(str(error), kind="file") from None


def list_folder(folder: Path) -> FolderListing:
    """The files under a folder, but for those that a user would not mean to show a model. Each can still be named."""
    files: list[Path] = []
    links: list[Path] = []
    skipped: Counter[tuple[str, str]] = Counter()
    pending = [(folder, IgnoreRules.for_named_folder(folder))]
    while pending:
        current, rules = pending.pop()
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            skipped[_UNREADABLE] += 1
            continue
        subfolders = []
        for entry in entries:
            if entry.name.startswith(_HIDDEN_PREFIXES) or entry.name in _GENERATED_FOLDERS:
                continue
            path = current / entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if rules.ignores(entry.name, is_folder=is_folder):
                skipped[_IGNORED] += 1
            elif entry.is_symlink() or (is_folder and _leads_elsewhere(path)):
                links.append(path)
            elif is_folder:
                subfolders.append((path, rules.inside(path)))
            elif entry.is_file() and is_secret_file(path, folder):
                skipped[_SECRET] += 1
            elif entry.is_file():
                files.append(path)
        if len(files) > MAX_FILES:
            raise UsageError(f"{folder} holds more than {MAX_FILES:,} files. Name a folder inside it.")
        pending += reversed(subfolders)
    skipped[_LINK] = _count_leading_elsewhere(links, files, folder)
    return FolderListing(files, _note(folder, skipped))


def _is_open_in(folder: Path, path: Path) -> bool:
    """Whether opening `folder` opens this path too. What is hidden, ignored or secret stays shut to a model."""
    current, path = folder.resolve(), path.resolve()
    if not path.is_relative_to(current):
        return False
    if path == current:
        return True
    rules = IgnoreRules.for_named_folder(current)
    for name in path.relative_to(current).parts:
        current /= name
        if name.startswith(_HIDDEN_PREFIXES) or rules.ignores(name, is_folder=current.is_dir()):
            return False
        rules = rules.inside(current)
    if path.is_file():
        return not is_secret_file(path, folder.resolve())
    return path.is_dir() or not path.exists()  # reading a pipe or a device would never end


def _leads_elsewhere(folder: Path) -> bool:
    """Whether a folder is really in another place, as a Windows junction is, which does not count as a link."""
    return folder.resolve() != folder.parent.resolve() / folder.name


def _count_leading_elsewhere(links: list[Path], files: list[Path], folder: Path) -> int:
    """No link is followed. One that leads to something in the listing loses nothing by that, so is not counted."""
    if not links:
        return 0
    root = folder.resolve()
    listed = {root / file.relative_to(folder) for file in files}
    listed |= {parent for file in listed for parent in file.parents if parent.is_relative_to(root)}
    return sum(1 for link in links if Path(os.path.realpath(link)) not in listed)


def _note(folder: Path, skipped: Counter[tuple[str, str]]) -> str:
    counts = [f"{count} {one if count == 1 else several}" for (one, several), count in skipped.items() if count]
    if not counts:
        return ""
    return f"Skipped in {folder}: {', '.join(counts)}. Name a path to have it read, except over MCP"
