"""Find a package in a `node_modules` folder, with the `@types` packages that declare it."""

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from citelode.fetch.libraries.package import Library, Package, check_inside, files_under, own_files
from citelode.fetch.local.small_files import text_of

_NAME = re.compile(r"(?:@\w[\w.-]*+/)?\w[\w.-]*+")  # what follows it is a module's path, as in `lodash/fp`
_TYPES = "@types/"
_REPOSITORY_HOSTS = re.compile(r"https?://(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|npmjs\.)")
_MAX_TYPES_PACKAGES = 8


class NodeModules:
    """The packages of a project's `node_modules` folders. Node looks in the nearest first."""

    ecosystem = "npm"

    def __init__(self, folders: Sequence[Path], allowed: Sequence[Path]) -> None:
        """A package that is a link, as under pnpm and in a workspace, may lead into the `allowed` folders."""
        self._folders = folders
        self._allowed = [*allowed, *(folder.parent.resolve() / folder.name for folder in folders)]

    def names(self) -> list[str]:
        return [
            manifest.parent.relative_to(folder).as_posix()
            for folder in self._folders
            for pattern in ("*/package.json", "@*/*/package.json")
            for manifest in folder.glob(pattern)
        ]

    def find(self, name: str) -> Library:
        """Empty if neither the package nor its declarations are installed."""
        named = _NAME.match("node" if name.startswith("node:") else name.lower())  # `node:fs` is in `@types/node`
        if not named:
            return ()
        is_types = named[0].startswith(_TYPES)
        runtime = None if is_types else self._folder_of(named[0])
        types_folder = self._folder_of(named[0] if is_types else _TYPES + named[0].lstrip("@").replace("/", "__"))
        packages = [self._package(runtime)] if runtime else []
        if types_folder:
            packages += [self._declarations(folder) for folder in self._with_dependencies(types_folder)]
        return tuple(packages)

    def names_for(self, path: Path) -> list[str]:
        """The names of the packages that a file may belong to."""
        _, found, inner_path = path.as_posix().rpartition("/node_modules/")
        if not found:
            return []
        # Under pnpm, the declarations that another `@types` package needs can be reached only through that one.
        others = self.names() if inner_path.startswith(_TYPES) else []
        return [inner_path, *(name for name in others if name.startswith(_TYPES))]

    def _folder_of(self, name: str, nearer: Sequence[Path] = ()) -> Path | None:
        candidates = (folder / name for folder in (*nearer, *self._folders))
        return next((folder for folder in candidates if (folder / "package.json").is_file()), None)

    def _with_dependencies(self, types_folder: Path) -> list[Path]:
        """`@types/express` declares little itself. Node's own declarations are needed by nearly all, and left out."""
        check_inside(types_folder.name, types_folder, self._allowed)
        nearer = [types_folder / "node_modules"]
        if types_folder.resolve().parent != types_folder.parent.resolve():  # pnpm keeps them beside the real folder
            nearer.append(types_folder.resolve().parent.parent)
        needed = [name for name in _manifest(types_folder).get("dependencies") or () if _NAME.fullmatch(str(name))]
        found = [self._folder_of(name, nearer) for name in needed if name.startswith(_TYPES) and name != "@types/node"]
        return [types_folder, *filter(None, found)][:_MAX_TYPES_PACKAGES]

    def _declarations(self, folder: Path) -> Package:
        package = self._package(folder)
        scope, _, name = folder.name.rpartition("__")
        runtime = self._folder_of(f"@{scope}/{name}" if scope else name)
        version = str(_manifest(runtime).get("version", "")) if runtime else package.version
        if version.partition(".")[0] == package.version.partition(".")[0]:
            return package
        return dataclasses.replace(package, caveat=f"may not fit the installed {name} {version}")

    def _package(self, folder: Path) -> Package:
        check_inside(folder.name, folder, self._allowed)
        manifest = _manifest(folder)
        homepage = str(manifest.get("homepage", ""))
        return Package(
            ecosystem="npm",
            name=str(manifest.get("name") or folder.name),
            version=str(manifest.get("version", "")),
            folder=folder,
            files=own_files(files_under(folder), folder),
            # A repository's page is the README, at another version.
            documentation_url="" if _REPOSITORY_HOSTS.match(homepage) else homepage,
        )


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(text_of(folder / "package.json"))
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}
