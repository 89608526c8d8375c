"""The documentation site that a library's metadata names, at the installed version if the site has that."""

import dataclasses
import re
import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.core.site_part import SiteFilter
from citelode.errors import ReadError
from citelode.fetch.libraries.package import Package
from citelode.fetch.options import ReadOptions
from citelode.fetch.results import PageCopy
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source

if TYPE_CHECKING:
    from citelode.operations.deep_search.sources.site import SiteSource

_MAX_SECONDS = 10  # the library's own evidence is in hand, and waits for this
_VERSION_FOLDER = re.compile(r"(?<=/)(?:latest|stable|current|main|master|dev|v?\d[\d.]*+x?)(?=/|$)")


class LibrarySiteSource(Source):
    """Finds the site's folder for the installed version, and then explores that as `sites` would."""

    activity = "Exploring the library's site"

    def __init__(self, call: Call, package: Package) -> None:
        self._call = call
        self._package = package
        self._site: SiteSource | None = None
        self._is_installed_version = False
        self._notes: list[str] = []

    async def more(self, progress: Progress) -> Batch | None:
        self._site = self._site or await self._open_site()
        batch = await self._site.more(progress) if self._site else None
        if batch is None or self._is_installed_version:
            return batch
        return batch._replace(candidates=[self._marked(candidate) for candidate in batch.candidates])

    def account(self, progress: Progress) -> Account:
        account = self._site.account(progress) if self._site else Account()
        return account._replace(notes=[*self._notes, *account.notes])

    async def _open_site(self) -> "SiteSource | None":
        from citelode.operations.deep_search.sources.site import SiteSource  # most calls never come here

        judgement = (await self._call.ranking.assess(self._call.deadline, self._call.request.max_chars)).judgement
        call = dataclasses.replace(self._call, deadline=min(self._call.deadline, time.monotonic() + _MAX_SECONDS))
        url = self._package.documentation_url
        try:
            url = await _final_address(call, url)
            installed = await self._at_installed_version(call, url)
            sites = SiteFilter.of([installed or url])
        except (ReadError, ValueError) as error:
            cause = error.cause if isinstance(error, ReadError) else "it is no web address"
            self._notes.append(f"Not read: its documentation at {address_field(url)} ({cause})")
            return None
        self._is_installed_version = bool(installed)
        if judgement.turns_on_missing and not installed:
            # Another version's pages would answer about a name that the user cannot call.
            self._notes.append(f'Another version may have it: give sites=["{address_field(url)}"] without `library`')
            return None
        return SiteSource(call, sites)

    async def _at_installed_version(self, call: Call, url: str) -> str:
        """The address of the installed version's folder, or "". The site's own address shows where a version goes."""
        parts = urlsplit(url)
        folder = _VERSION_FOLDER.search(parts.path)
        if not folder:
            return ""
        for spelling in _spellings(self._package.version):
            tried = f"{parts.scheme}://{parts.netloc}{parts.path[: folder.start()]}{spelling}/"
            try:
                if folder[0] == spelling or (await _final_address(call, tried)).startswith(tried):
                    return tried
            except ReadError as error:
                if error.kind in ("timeout", "rate_limited"):
                    break
        return ""

    def _marked(self, candidate: Candidate) -> Candidate:
        async def read() -> Page | None:
            copy = await candidate.read()
            page = copy.page if isinstance(copy, PageCopy) else copy
            return page and dataclasses.replace(page, title=f"May not be for {self._package.version}: {page.title}")

        return dataclasses.replace(candidate, read=read)


async def _final_address(call: Call, url: str) -> str:
    return (await call.reader.read(url, call.access.picking(), ReadOptions(), call.deadline)).url


def _spellings(version: str) -> list[str]:
    """The names that sites give to the folder of 2.1.3, the most exact first."""
    major, _, rest = version.partition(".")
    minor = rest.partition(".")[0]
    series = f"{major}.{minor}"
    return list(dict.fromkeys([version, f"v{version}", series, f"v{series}", f"{series}.x", f"{major}{minor}"]))
