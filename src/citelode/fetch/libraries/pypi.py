"""Find a package in a Python environment, from the files that its installer wrote. No Python of it is started."""

import csv
import email.parser
import re
from collections.abc import Iterator, Sequence
from email.message import Message
from pathlib import Path

from citelode.fetch.libraries.package import Library, Package, check_inside, files_under, own_files
from citelode.fetch.local.small_files import text_of

_SITE_PACKAGES = ("lib*/python*/site-packages", "Lib/site-packages")
_DOCUMENTATION_LABEL = re.compile(r"\s*(?:docs?|documentation|manual|reference)\b[^,]*,\s*(\S+)", re.IGNORECASE)
_DOCUMENTATION_HOST = re.compile(r"https?://(?:docs\.[^/\s]+|[^/\s]+\.(?:readthedocs|github)\.(?:io|org))\S*")
# setuptools lists an editable install's folders in a module, as `MAPPING = {'name': '/path'}`.
_MAPPING = re.compile(r"^MAPPING\b.*", re.MULTILINE)
_MAPPED_FOLDER = re.compile(r"': '([^']++)'")


def normalised(name: str) -> str:
    """PEP 503: names differ in neither case nor punctuation."""
    return re.sub(r"[-_.]+", "-", name).lower()


def site_packages_of(environment: Path) -> Path | None:
    """None unless the folder is a virtual or conda environment, whose packages lie inside it."""
    if not (environment / "pyvenv.cfg").is_file() and not (environment / "conda-meta").is_dir():
        return None
    found = (folder for pattern in _SITE_PACKAGES for folder in sorted(environment.glob(pattern)))
    return next((folder for folder in found if folder.resolve().is_relative_to(environment.resolve())), None)


class Environment:
    """The distributions of one `site-packages` folder."""

    ecosystem = "pypi"

    def __init__(self, site_packages: Path, allowed: Sequence[Path]) -> None:
        """An editable install may lie in the `allowed` folders."""
        self.folder = site_packages
        self._allowed = allowed
        described = (path for path in sorted(site_packages.glob("*-info")) if own_files([_metadata(path)], self.folder))
        self._distributions = {normalised(path.stem.partition("-")[0]): path for path in described}

    def names(self) -> list[str]:
        return list(self._distributions)

    def find(self, name: str) -> Library:
        """By a distribution's name, or else by a module that it installs. Empty if there is none."""
        wanted = normalised(name)
        found = [wanted] if wanted in self._distributions else self._installing(name.split("."))
        stubs = [each for one in found[:1] for each in (f"types-{one}", f"{one}-stubs") if each in self._distributions]
        return tuple(self._package(self._distributions[each]) for each in [*found, *stubs])

    def names_for(self, path: Path) -> list[str]:
        """The names of the packages that a file may belong to."""
        if path.is_relative_to(self.folder) and path != self.folder:
            *folders, file = path.relative_to(self.folder).parts
            if folders and folders[0].endswith("-info"):
                return [Path(folders[0]).stem.partition("-")[0]]
            return [".".join(folders or [file.partition(".")[0]])]
        return [name for name, info in self._distributions.items() if '"editable"' in text_of(info / "direct_url.json")]

    def _installing(self, module: list[str]) -> list[str]:
        """The distributions that install the longest start of a module's path. Several may share a namespace."""
        listed = {name: "\n" + "\n".join(self._listed(info)) for name, info in self._distributions.items()}
        for length in range(len(module), 0, -1):
            start = "\n" + "/".join(module[:length])
            found = [name for name, paths in listed.items() if f"{start}/" in paths or f"{start}.py" in paths]
            if found:
                return found
        editable = self.names_for(Path())
        return [name for name in editable if module[0] in self._import_names(self._distributions[name])]

    def _listed(self, info: Path) -> list[str]:
        """The paths that a distribution installed. An egg's are only its top folders."""
        record = [row[0] for row in csv.reader(text_of(info / "RECORD").splitlines()) if row]
        return record or [f"{name}/" for name in text_of(info / "top_level.txt").split()]

    def _package(self, info: Path) -> Package:
        metadata = email.parser.HeaderParser().parsestr(text_of(_metadata(info)))
        name = str(metadata.get("Name", info.stem))
        paths = [_metadata(info)]
        for listed in self._listed(info):
            if listed.endswith("/") and listed[:-1].isidentifier():
                paths += [*files_under(self.folder / listed), self.folder / f"{listed[:-1]}.py"]
            elif not listed.startswith((info.name, "__editable__")) and not listed.endswith((".pyc", ".pth")):
                paths.append(self.folder / listed)
        files = own_files(paths, self.folder)

        folder = self.folder
        for source in self._editable_folders(info):
            check_inside(name, source, self._allowed)
            folder = source.parent
            files += own_files(files_under(source), source) if source.is_dir() else own_files([source], folder)
        version = str(metadata.get("Version", ""))
        url = _documentation_url(metadata)
        return Package(ecosystem="pypi", name=name, version=version, folder=folder, files=files, documentation_url=url)

    def _editable_folders(self, info: Path) -> Iterator[Path]:
        """The package's own folders or modules, and not all of the folder that a `.pth` file puts on the path."""
        for listed in self._listed(info):
            if listed.startswith("__editable__") and listed.endswith(".py"):
                mapping = "".join(_MAPPING.findall(text_of(self.folder / listed)))
                folders = [Path(path.replace("\\\\", "\\")) for path in _MAPPED_FOLDER.findall(mapping)]
                yield from (each if each.is_dir() else Path(f"{each}.py") for each in folders)
            elif listed.endswith(".pth"):
                lines = [line.strip() for line in text_of(self.folder / listed).splitlines()]
                for on_path in (self.folder / line for line in lines if line and not line.startswith(("#", "import"))):
                    names = self._import_names(info)
                    named = [on_path / spelling for name in names for spelling in (name, f"{name}.py")]
                    others = [init.parent for init in on_path.glob("*/__init__.py") if on_path.name == "src"]
                    yield from [each for each in named if each.exists()] or others

    def _import_names(self, info: Path) -> list[str]:
        names = text_of(info / "top_level.txt").split() or [info.stem.partition("-")[0].lower()]
        return [name for name in names if name.isidentifier()]


def _metadata(info: Path) -> Path:
    return info / ("METADATA" if info.suffix == ".dist-info" else "PKG-INFO")


def _documentation_url(metadata: Message) -> str:
    links = [str(link) for link in (*metadata.get_all("Project-URL", ()), metadata.get("Home-page", ""))]
    for link in links:
        if labelled := _DOCUMENTATION_LABEL.match(link):
            return labelled[1]
    hosted = _DOCUMENTATION_HOST.search(" ".join(links))
    return hosted[0] if hosted else ""
