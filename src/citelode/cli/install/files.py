"""Rewrite one of the user's files so that nothing of it is lost: its content, link, mode, owner or byte-order mark."""

import codecs
import errno
import itertools
import os
import shutil
import uuid
from pathlib import Path


def read_text(path: Path) -> str:
    """The text, or "" if there is no such file. Raises OSError or ValueError."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""


def write_text(path: Path, text: str) -> Path | None:
    """Replace the file in one step, and return its backup, if it was there. After an OSError it is as it was."""
    path = path.resolve()  # a link into someone's dotfiles stays a link
    data = text.encode()
    backup = None
    if path.exists():
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only")
        if path.read_bytes().startswith(codecs.BOM_UTF8):
            data = codecs.BOM_UTF8 + data
        backup = back_up(path)
    _make_folder(path.parent)
    # Not in a temporary folder: on Windows the file would keep that folder's rights, which are its creator's alone.
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        draft.touch(0o600, exist_ok=False)  # it may come to hold keys
        draft.write_bytes(data)
        if backup:
            shutil.copymode(path, draft)
            _copy_owner(path, draft)
        else:
            _adopt(draft, path.parent)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return backup


def back_up(path: Path) -> Path:
    """Copy the file beside itself. An earlier backup is never overwritten."""
    candidates = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
    backup = next(candidate for candidate in candidates if not os.path.lexists(candidate))
    backup.touch(0o600, exist_ok=False)
    shutil.copy2(path, backup)
    _adopt(backup, path)
    return backup


def backup_note(backup: Path | None) -> str:
    """A sentence to add to the report of a `write_text`."""
    return f" The file as it was is {backup.name}, beside it." if backup else ""


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        _make_folder(folder.parent)
        folder.mkdir()
        _adopt(folder, folder.parent)


def _adopt(created: Path, neighbour: Path) -> None:
    """What root creates among a user's files, as under sudo, must be that user's, or the host cannot write it."""
    if os.name == "posix" and os.geteuid() == 0:
        _copy_owner(neighbour, created)


def _copy_owner(source: Path, target: Path) -> None:
    wanted = source.stat()
    present = target.stat()
    if (wanted.st_uid, wanted.st_gid) != (present.st_uid, present.st_gid):  # never so on Windows
        shutil.chown(target, wanted.st_uid, wanted.st_gid)
