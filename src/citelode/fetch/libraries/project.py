"""Where a project's libraries are installed, and which one a name or a file means."""

import contextlib
import difflib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from citelode.core.text import one_line
from citelode.errors import RefusedError, UsageError
from citelode.fetch.libraries.npm import NodeModules
from citelode.fetch.libraries.package import Library, is_too_wide
from citelode.fetch.libraries.pypi import Environment, site_packages_of
from citelode.fetch.local.small_files import text_of

_ENVIRONMENT_NAMES = (".venv", "venv", "env", ".conda")
_PROJECT_MARKERS = (".git", "package.json", "pnpm-workspace.yaml", "pyproject.toml", "requirements.txt")
_ECOSYSTEMS = ("pypi", "npm")
# Callers copy names from requirements and manifests: `httpx[http2]>=0.27`, `zod@3`, "pydantic 2".
_REQUIREMENT = re.compile(r"(?<=.)[\[<>=!~@\s].*", re.DOTALL)
_NEAR_NAMES = 5

_Place = Environment | NodeModules


@dataclass(frozen=True)
class Project:
    """A folder whose installed libraries may be read. Each method looks at the disk anew, so an upgrade is seen."""

    folder: Path
    active_environments: Sequence[Path] = ()
    """Those of `VIRTUAL_ENV` and conda, which count after the project's own."""

    def library(self, text: str) -> Library:
        """Raises `UsageError` for a name that is not installed or is there twice, and `RefusedError`."""
        prefix, _, rest = text.partition(":")
        ecosystem = prefix.lower() if prefix.lower() in _ECOSYSTEMS else ""
        name = _REQUIREMENT.sub("", (rest if ecosystem else text).strip())
        own, active = ([place for place in places if ecosystem in ("", place.ecosystem)] for places in self._places())

        first_of_each: dict[str, Library] = {}
        for place in own:
            if place.ecosystem not in first_of_each and (library := place.find(name)):
                first_of_each[place.ecosystem] = library
        # Bare declarations, or a module of a distribution with another name, give way to a package of the very name.
        found = list(first_of_each.values())
        exact = [library for library in found if library[0].name.lower() == name.lower()]
        if len(exact or found) > 1:
            raise UsageError(f"Both Python and npm have {name} here. Give pypi:{name} or npm:{name}.")
        for library in itertools.chain(exact or found, (place.find(name) for place in active)):
            if library:
                return library
        raise self._not_installed(name, [*own, *active])

    def library_with(self, path: Path) -> Library:
        """The library that a file is one's own of, or an empty one."""
        path = path.absolute()  # with its links and any `..`, so only a package's own spelling of a file matches
        own, active = self._places()
        for place in (*own, *active):
            for name in place.names_for(path):
                with contextlib.suppress(RefusedError):
                    library = place.find(name)
                    if any(path in package.files for package in library):
                        return library
        return ()

    def _places(self) -> tuple[list[_Place], list[_Place]]:
        """The project's own, nearest first, and the active environments."""
        folders = self._folders_upwards()
        workspaces = [folder for folder in folders if _is_workspace(folder)]
        allowed = [folder.resolve() for folder in (self.folder, *workspaces) if not is_too_wide(folder.resolve())]
        own = [site_packages_of(folder / name) for folder in folders for name in _ENVIRONMENT_NAMES]
        active = [site_packages_of(folder) for folder in self.active_environments]
        modules = NodeModules([folder / "node_modules" for folder in folders], allowed)
        return (
            [*(Environment(folder, allowed) for folder in own if folder), modules],
            [Environment(folder, allowed) for folder in active if folder and folder not in own],
        )

    def _folders_upwards(self) -> list[Path]:
        """The folder and the projects that it lies in, up to its repository's top, since a workspace installs there."""
        folders = [self.folder]
        for parent in self.folder.parents:
            if (folders[-1] / ".git").exists() or is_too_wide(parent.resolve()):
                break
            if any((parent / marker).exists() for marker in _PROJECT_MARKERS):
                folders.append(parent)
        return folders

    def _not_installed(self, name: str, places: Sequence[_Place]) -> UsageError:
        names = sorted({each for place in places for each in place.names()})
        cause = f"{one_line(name, 100)} is not installed in {self.folder}"
        if not names:
            advice = "It has no Python environment and no node_modules. Set CITELODE_PROJECT to the project's folder."
            return UsageError(cause, advice=advice, kind="not_found")
        near = difflib.get_close_matches(name.lower(), names) + [each for each in names if name.lower() in each]
        listed = (
            f"Installed, with a name like it: {', '.join(list(dict.fromkeys(near))[:_NEAR_NAMES])}. " if near else ""
        )
        return UsageError(cause, advice=f"{listed}Leave `library` out to search the web.", kind="not_found")


def _is_workspace(folder: Path) -> bool:
    if (folder / "pnpm-workspace.yaml").is_file():
        return True
    return '"workspaces"' in text_of(folder / "package.json") or "uv.workspace" in text_of(folder / "pyproject.toml")
