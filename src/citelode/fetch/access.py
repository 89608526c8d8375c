"""What a request may touch."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from citelode.core.site_part import SiteFilter
from citelode.core.text import one_line
from citelode.core.urls import without_credentials
from citelode.errors import ErrorKind, ReadError, RefusedError

if TYPE_CHECKING:
    from citelode.fetch.libraries.package import Library
    from citelode.fetch.libraries.project import Project

# A share or a device, and the kernel's own spelling of either.
_REMOTE_PREFIXES = ("\\\\", "\\??\\")
_ANY_SITE = SiteFilter()


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """The limits of a read, which hold for every request that it makes: redirects and a page's scripts too.

    `Client` makes one for the addresses that its caller names, and operations narrow that with `picking`.
    Each default is the strict choice.
    """

    named: bool = False
    """The caller chose the address. If not, Citelode picked it, so robots.txt and its `Crawl-delay` hold."""
    within: SiteFilter = _ANY_SITE
    """The parts of sites that the read may not leave. With no entries, it may go to any site."""
    private_hosts: bool = False
    """It may reach the hosts that `CITELODE_ALLOW_PRIVATE` opens. No other private host can ever be reached."""
    folders: tuple[Path, ...] | Literal["any"] = ()
    """The local folders that it may read in."""
    project: "Project | None" = None
    """It may read the files of the libraries that this project has installed, and none of the project's own."""

    def picking(self, within: SiteFilter | None = None) -> Self:
        """The access of the addresses that Citelode picks for this caller. None of them is a local path."""
        return replace(self, named=False, within=within or self.within, folders=(), project=None)

    def check_site(self, url: str) -> None:
        """Raise `OutsideError` unless `url` lies `within`."""
        if not self.within.admits(url):
            raise OutsideError(url)

    def opens(self, path: str | Path) -> bool:
        """Whether a local path is a library's, or lies in one of the `folders` once every link is followed."""
        if self.folders == "any":
            return True
        if self._is_on_another_share(path):
            return False
        try:
            real = Path(os.path.realpath(path))
        except ValueError:  # a null byte
            return False
        return any(real.is_relative_to(folder.resolve()) for folder in self.folders) or bool(self.library_with(path))

    def library_with(self, path: str | Path) -> "Library":
        """The installed library that has this file. It is empty if there is none that may be read."""
        if self.project is None or not os.path.isfile(path):  # noqa: PTH113 - it never raises, whatever the text
            return ()
        return self.project.library_with(Path(path))

    def _is_on_another_share(self, path: str | Path) -> bool:
        """To look at such a path at all, Windows would connect to the machine that it names, and log the user in."""
        if sys.platform != "win32" or not str(path).replace("/", "\\").startswith(_REMOTE_PREFIXES):
            return False
        own = [*self.folders, self.project.folder] if self.project else self.folders
        return not any(Path(path).is_relative_to(Path(folder).resolve().anchor) for folder in own)

    def check_path(self, path: Path) -> None:
        """Raise `RefusedError` unless the path is open. The error does not tell whether it exists."""
        if not self.opens(path):
            advice = "Give an http or https address, or open the folder with CITELODE_FOLDERS or `Client(files=True)`"
            raise RefusedError(
                "refused: it is no web address, and lies outside the folders that may be read", advice=advice
            )


class OutsideError(ReadError):
    """A redirect leads out of the sites that the read was held to."""

    kind: ErrorKind = "outside"

    def __init__(self, target: str) -> None:
        self.target = without_credentials(target)
        super().__init__(f"it redirects to {one_line(self.target, 200)}")
