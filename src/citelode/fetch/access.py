"""What a request may touch."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from citelode.core.site_part import SiteFilter
from citelode.core.text import one_line
from citelode.core.urls import without_credentials
from citelode.errors import ErrorKind, ReadError, RefusedError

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

    def picking(self, within: SiteFilter | None = None) -> Self:
        """The access of the addresses that Citelode picks for this caller. None of them is a local path."""
        return replace(self, named=False, within=within or self.within, folders=())

    def check_site(self, url: str) -> None:
        """Raise `OutsideError` unless `url` lies `within`."""
        if not self.within.admits(url):
            raise OutsideError(url)

    def opens(self, path: str | Path) -> bool:
        """Whether a local path lies in one of the `folders`, once every link on the way is followed."""
        if self.folders == "any":
            return True
        try:
            real = Path(os.path.realpath(path))
        except ValueError:  # a null byte
            return False
        return any(real.is_relative_to(folder.resolve()) for folder in self.folders)

    def check_path(self, path: Path) -> None:
        """Raise `RefusedError` unless the path is open. The error does not tell whether it exists."""
        if not self.opens(path):
            raise RefusedError("refused: it is outside the folders that may be read")


class OutsideError(ReadError):
    """A redirect leads out of the sites that the read was held to."""

    kind: ErrorKind = "outside"

    def __init__(self, target: str) -> None:
        self.target = without_credentials(target)
        super().__init__(f"it redirects to {one_line(self.target, 200)}")
