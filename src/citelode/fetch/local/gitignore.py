"""What git ignores, for a walk down a folder."""

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from citelode.fetch.local.small_files import text_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_PATH_IN_CONFIG = re.compile(
    r'(?:^|\])[ \t]*(excludesfile|path)[ \t]*=[ \t]*(?:"(.+)"|([^#;\n]+))', re.IGNORECASE | re.MULTILINE
)
_MAX_CONFIG_FILES = 20  # includes can form a loop
_ANY_NAME = "a name that no pattern spells out"


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    """The rules that hold in one folder."""

    files: tuple[tuple["GitIgnoreSpec", str], ...] = ()
    """The patterns of each ignore file, outermost first, with the path from that file's folder to this one."""

    @classmethod
    def for_named_folder(cls, folder: Path) -> Self:
        """The rules of the folder and of its repository, less those that ignore the folder itself: it was asked for."""
        folder = folder.resolve()
        upwards = [folder, *folder.parents]
        root = next((each for each in upwards if os.path.lexists(each / ".git")), folder)
        rules = cls()
        for path in _global_ignore_files(root):
            rules = rules._with_file(path)
        everywhere = rules
        rules = rules._with_file(root / ".git" / "info" / "exclude")._with_file(root / ".gitignore")
        for each in reversed(upwards[: upwards.index(root)]):
            if rules.ignores(each.name, is_folder=True):
                rules = everywhere
            rules = rules.inside(each)
        # Tools mark their output, such as a built manual, with a `.gitignore` of just `*`.
        return cls(tuple((spec, prefix) for spec, prefix in rules.files if not _ignores_all(spec, prefix)))

    def inside(self, subfolder: Path) -> Self:
        """The rules that hold one level down."""
        inherited = tuple((spec, f"{prefix}{subfolder.name}/") for spec, prefix in self.files)
        return type(self)(inherited)._with_file(subfolder / ".gitignore")

    def ignores(self, name: str, *, is_folder: bool) -> bool:
        """Whether this folder's entry `name` is ignored. The innermost file with a matching pattern decides."""
        if is_folder:
            name += "/"
        for spec, prefix in reversed(self.files):
            verdict = spec.check_file(prefix + name).include
            if verdict is not None:
                return verdict
        return False

    def _with_file(self, path: Path) -> Self:
        lines = text_of(path).splitlines()
        if not lines:
            return self
        from pathspec import GitIgnoreSpec

        valid = []
        for line in lines:
            try:
                GitIgnoreSpec.from_lines([line])
            except ValueError:  # git passes over a malformed pattern too
                continue
            valid.append(line)
        return type(self)((*self.files, (GitIgnoreSpec.from_lines(valid), "")))


def _global_ignore_files(repository: Path) -> list[Path]:
    """The user's own lists of what to ignore: the default one, and each that git's configuration names.

    Git is not asked, since it may not be installed, and on macOS a stand-in for it opens a dialog.
    """
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - `Path.home` raises for a user who has none
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
    users_config = Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig")
    configs = [folder / "config", users_config, repository / ".git" / "config"]
    files = [folder / "ignore"]
    for config in itertools.islice(configs, _MAX_CONFIG_FILES):  # the list grows with each `[include]`
        for name, quoted, bare in _PATH_IN_CONFIG.findall(text_of(config)):
            path = os.path.expanduser((quoted or bare).strip())  # noqa: PTH111
            if name.lower() == "path":
                configs.append(config.parent / path)
            else:
                files.append(repository / path)
    return files


def _ignores_all(spec: "GitIgnoreSpec", prefix: str) -> bool:
    has_exceptions = any(pattern.include is False for pattern in spec.patterns)
    return spec.match_file(prefix + _ANY_NAME) and not has_exceptions
