"""Read one candidate into the ranking, behind a fault boundary, and keep account of how each went."""

import dataclasses
import logging
from typing import NamedTuple

from citelode.convert.options import ConvertOptions
from citelode.convert.sniff import suffix_of
from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.operations.deep_search.candidates import Candidate
from citelode.operations.ranking import Ranking

_log = logging.getLogger(__name__)


class UnreadCandidate(NamedTuple):
    candidate: Candidate
    error: ReadError

    @property
    def note(self) -> str:
        """The advice is left out, unless it names a setting or a call that would get the page."""
        is_actionable = "CITELODE_" in self.error.advice or "read_page" in self.error.advice
        return f"Not read: {self.candidate.name} ({self.error if is_actionable else self.error.cause})"


class Collector:
    """The pages of one call. Whatever one of them does, from its download to its chunks, costs only that page."""

    def __init__(self, reader: Reader, access: Access, ranking: Ranking) -> None:
        self.access = access
        self.read: list[Candidate] = []
        self.failures: list[UnreadCandidate] = []
        self.arrived: set[Candidate] = set()
        """Those whose page is in hand, although it may still be waiting for a ranking thread."""
        self.options = ReadOptions(
            conversion=ConvertOptions(scope="page"), markdown_will_do=True, finish_in_background=True
        )
        self._reader = reader
        self._ranking = ranking
        self._with_provider_text: set[Candidate] = set()

    async def collect(self, candidate: Candidate, deadline: float) -> bool:
        """Read a candidate into the ranking, and say whether that worked."""
        options = self._options_for(candidate)
        try:
            page = await self._reader.read(candidate.location, self.access, options, deadline)
        except ReadError as error:
            is_expected = candidate.in_folder and error.kind == "unsupported"  # folders hold images
            if not is_expected:
                self.failures.append(UnreadCandidate(candidate, error))
            return False
        return await self.add(candidate, page, whole_page=options.conversion.scope == "page")

    async def add(self, candidate: Candidate, page: Page, *, whole_page: bool = True) -> bool:
        """Rank a page that has been read. It takes the place of the provider's text."""
        self.arrived.add(candidate)
        page = dataclasses.replace(page, title=page.title or candidate.title, date=page.date or candidate.date)
        if not await self._rank(candidate, page, whole_page=whole_page):
            self.arrived.remove(candidate)
            self.failures.append(
                UnreadCandidate(candidate, ReadError("it could not be ranked, which is a bug", kind="crash"))
            )
            return False
        self.read.append(candidate)
        return True

    async def add_provider_text(self, candidate: Candidate) -> None:
        """Let the provider's text stand in for a page that has not arrived."""
        if candidate.provider_text and candidate not in self.arrived and candidate not in self._with_provider_text:
            self._with_provider_text.add(candidate)
            await self._rank(candidate, candidate.provider_page(), whole_page=False)

    def give_up(self, candidate: Candidate) -> None:
        self.arrived.discard(candidate)
        self.failures.append(UnreadCandidate(candidate, ReadError("too slow, not waited for", kind="timeout")))

    async def _rank(self, candidate: Candidate, page: Page, *, whole_page: bool) -> bool:
        try:
            await self._ranking.add(page, candidate.search_rank, key=str(candidate.location), whole_page=whole_page)
        except Exception:
            _log.exception("A page could not be ranked")
            return False
        return True

    def _options_for(self, candidate: Candidate) -> ReadOptions:
        conversion = self.options.conversion
        if suffix_of(str(candidate.location).partition("?")[0]) == "pdf":
            # All that a PDF has beyond its main content is running heads, which would only interrupt its text.
            conversion = dataclasses.replace(conversion, scope="main")
        if candidate.in_folder:
            conversion = dataclasses.replace(conversion, ocr_seconds=0)
        return dataclasses.replace(self.options, conversion=conversion)
