"""Read a site's pages best first, a batch at a time, for as long as the caller wants more."""

import asyncio
import time
from collections.abc import Sequence
from typing import Self

from citelode.core.page import Page
from citelode.core.site_part import SiteFilter
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.operations.explore.addresses import page_key
from citelode.operations.explore.allowance import ALLOWANCES
from citelode.operations.explore.matching import Terms
from citelode.operations.explore.survey import Survey, shown

BATCH_PAGES = 6
_STRAGGLER_SECONDS = 2
"""Once one page of a batch has come, the others get this long. They may still join a later batch."""
_MAX_NAMED_FAILURES = 2
_NO_LOSS = ("not_found", "outside", "unsupported", "empty")  # a broken link, or one to something that is no text


class Explorer:
    """Use it as `async with`, and call `next_pages` until the question is answered or nothing comes."""

    def __init__(
        self,
        wordings: Sequence[str],
        sites: SiteFilter,
        reader: Reader,
        access: Access,
        options: ReadOptions,
        depth: str,
        deadline: float,
    ) -> None:
        self._survey = Survey(Terms.of(wordings), sites, reader, access, options, ALLOWANCES[depth], deadline)
        self._depth = depth
        self._deadline = deadline
        self._pages_left = ALLOWANCES[depth].pages
        self._has_started = False
        self._reading: dict[asyncio.Task[Page], str] = {}
        self._with_unseen_links: list[Page] = []
        self._texts_given: set[int] = set()
        self._failures: list[tuple[str, ReadError]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for task in self._reading:
            task.cancel()
        await asyncio.gather(*self._reading, return_exceptions=True)

    def skip(self, url: str) -> None:
        """The caller has this page already."""
        self._survey.frontier.mark_taken(page_key(url), url)

    async def next_pages(self) -> list[Page]:
        """The most promising pages not yet given, best first. None are left when the allowance or the time is spent."""
        start_pages = []
        if not self._has_started:
            self._has_started = True
            start_pages = await self._survey.start()
        while time.monotonic() < self._deadline:
            batch = await self._begin_batch()
            if batch:
                await asyncio.wait(batch, return_when=asyncio.FIRST_COMPLETED)
            pages = self._new_among([*await self._arrivals(), *start_pages])
            if pages:
                return pages
            if not batch and not self._with_unseen_links:
                break
        too_slow = ReadError("too slow, not waited for", kind="timeout")
        self._failures += [(url, too_slow) for url in self._reading.values()]
        return self._new_among(start_pages)

    @property
    def error(self) -> ReadError | None:
        """Why not one page could be read, if that is so."""
        if self._texts_given:
            return None
        return next(iter(self._survey.errors), None)

    @property
    def notes(self) -> list[str]:
        """What went wrong with start pages and maps."""
        return list(dict.fromkeys(self._survey.notes))

    @property
    def notes_on_a_miss(self) -> list[str]:
        """Where an answer might still be: the pages that failed, and those beyond the allowance."""
        notes = []
        forbidden = [url for url, error in self._failures if error.kind == "robots"]
        if forbidden:
            notes.append(f"robots.txt forbids {len(forbidden)} of the pages tried, such as {shown(forbidden[0])}.")
        lost = [(url, error) for url, error in self._failures if error.kind not in (*_NO_LOSS, "robots")]
        notes += [f"Could not read {shown(url)}: {error.cause}." for url, error in lost[:_MAX_NAMED_FAILURES]]
        if len(lost) > _MAX_NAMED_FAILURES:
            notes.append(f"{len(lost) - _MAX_NAMED_FAILURES} more of the site's pages could not be read.")
        if self._texts_given and self._survey.frontier.has_waiting():
            advice = "Try its own terms, or a narrower `sites`"
            if self._depth != "wide":
                advice += ", or depth=wide"
            covered = f"{len(self._texts_given)} of the {len(self._survey.frontier):,} known pages of the site"
            notes.append(f"Read {covered}. {advice}.")
        return notes

    async def _begin_batch(self) -> list[asyncio.Task[Page]]:
        # Links are looked at only now, since most questions are answered without a second batch.
        pages, self._with_unseen_links = self._with_unseen_links, []
        if self._pages_left <= 0:
            return []
        if pages:
            await asyncio.gather(*map(self._survey.learn_links, pages))
            await self._survey.read_more_maps()
        count = min(BATCH_PAGES, self._pages_left)
        picked = await asyncio.to_thread(self._survey.frontier.take, count)
        self._pages_left -= len(picked)
        batch = {asyncio.create_task(self._survey.read_page(page.url)): page.url for page in picked}
        self._reading |= batch
        return list(batch)

    async def _arrivals(self) -> list[Page]:
        """The pages that come before the stragglers are left behind, in the order in which they were picked."""
        if not self._reading:
            return []
        await asyncio.wait(self._reading, timeout=_STRAGGLER_SECONDS)
        pages = []
        for task in [task for task in self._reading if task.done()]:
            url = self._reading.pop(task)
            try:
                page = task.result()
            except ReadError as error:
                self._failures.append((url, error))
                if error.kind == "rate_limited":  # the site has asked us to stop
                    self._pages_left = 0
            else:
                self._survey.frontier.mark_taken(page_key(page.url), page.url)
                self._with_unseen_links.append(page)
                pages.append(page)
        return pages

    def _new_among(self, pages: list[Page]) -> list[Page]:
        """One text may stand at many addresses. A page may also have links and no text."""
        new = []
        for page in pages:
            if page.markdown and hash(page.markdown) not in self._texts_given:
                self._texts_given.add(hash(page.markdown))
                new.append(page)
        return new
