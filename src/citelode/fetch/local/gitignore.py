"""What git ignores, for a walk down a folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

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
        rules = cls()._with_file(root / ".git" / "info" / "exclude")._with_file(root / ".gitignore")
        for each in reversed(upwards[: upwards.index(root)]):
            if rules.ignores(each.name, is_folder=True):
                rules = cls()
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
        try:
            lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        except OSError:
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


def _ignores_all(spec: "GitIgnoreSpec", prefix: str) -> bool:
    has_exceptions = any(pattern.include is False for pattern in spec.patterns)
    return spec.match_file(prefix + _ANY_NAME) and not has_exceptions
