"""The pages that the sites themselves lead to, best first, a batch at a time."""

import asyncio
import functools
from dataclasses import replace

from citelode.core.page import Page
from citelode.core.provider_names import SITE
from citelode.core.site_part import SiteFilter
from citelode.errors import ReadError
from citelode.fetch.results import PageCopy
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source
from citelode.operations.explore.survey import ALLOWANCES, Survey

_BATCH_PAGES = 6  # or more, if it takes more to give each part a page
_NO_LOSS = ("not_found", "outside", "unsupported", "empty")  # a broken link, or one to something that is no text


class SiteSource(Source):
    """The first batch comes of the start pages and the maps, and each later one also of the links of those read."""

    activity = "Exploring the site"
    grace_seconds = 3.0

    def __init__(self, call: Call, sites: SiteFilter, *, unless_read: int | None = None) -> None:
        """The sites are left alone if other sources have already given `unless_read` pages."""
        allowance = ALLOWANCES[call.request.depth]
        self._terms = call.terms
        self._call = call
        self._unless_read = unless_read
        self._survey = Survey(self._terms, call.reader, call.access.picking(sites), allowance, call.deadline)
        self._pages_left = allowance.pages
        self._offered: list[Candidate] = []
        self._unfinished: set[str] = set()
        self._with_unseen_links: list[Page] = []
        self._texts: set[int] = set()

    async def more(self, progress: Progress) -> Batch | None:
        if self._unless_read and not self._offered and len(progress.read) >= self._unless_read:
            return None
        candidates = await self._pick(progress) if self._pages_left > 0 else []
        self._offered += candidates
        if candidates:
            return Batch(candidates, wait_for_all=False, deadline=self._call.deadline)
        # The slow pages were left behind so that the walk could go on. Now they are all that may still answer.
        slow = [candidate for candidate in self._offered if candidate.location in self._unfinished]
        self._unfinished.clear()
        return Batch(slow, deadline=self._call.deadline) if slow and not progress.answered else None

    def account(self, progress: Progress) -> Account:
        survey, request = self._survey, self._call.request
        notes = list(survey.notes)
        if not self._texts:
            return Account(notes=notes, error=next(iter(survey.errors), None))
        if survey.frontier.waiting and not progress.answered:
            covered = f"Read {len(self._texts)} of the {len(survey.frontier):,} known pages of the site"
            wider = "" if request.depth == "wide" else ", or depth=wide"
            notes.append(f"{covered}. Try its own terms, or a narrower `sites`{wider}.")
        if not progress.answered:
            notes += survey.notes_on_a_miss
        unapplied = [name for name in ("freshness", "language") if getattr(request, name)]
        if unapplied:
            notes.append(f"Not applied to the pages that the site itself led to: {', '.join(unapplied)}")
        return Account(SITE, notes)

    async def _pick(self, progress: Progress) -> list[Candidate]:
        survey = self._survey
        start_pages = []
        if self._offered:
            # Links are looked at only now, since most questions are answered without a second batch.
            pages, self._with_unseen_links = self._with_unseen_links, []
            await asyncio.gather(*map(survey.learn_links, pages))
            await survey.read_more_maps()
        else:
            start_pages = await survey.start()

        for candidate in progress.read:
            survey.frontier.mark_taken(str(candidate.location))
        emphases = self._terms.emphases(progress.open_parts or self._call.parts)
        count = min(max(_BATCH_PAGES, len(emphases)), self._pages_left)
        picked = await asyncio.to_thread(survey.frontier.take, count, emphases)
        self._pages_left -= len(picked)
        self._unfinished.update(page.url for page in picked)
        # With its title as a preview, a slow page that fits the question best is waited for.
        found = [
            Candidate(page.url, functools.partial(self._read, page.url), preview=Page(title=page.title))
            for page in picked
        ]
        found += [Candidate(page.url, functools.partial(self._if_new, page)) for page in start_pages]
        return [replace(candidate, rank=rank) for rank, candidate in enumerate(found, len(self._offered))]

    async def _read(self, url: str) -> PageCopy | None:
        try:
            page = await self._survey.read_page(url)
        except ReadError as error:
            self._unfinished.discard(url)
            if error.kind == "rate_limited":  # the site has asked us to stop
                self._pages_left = 0
                self._unfinished.clear()
            if error.kind in _NO_LOSS:
                return None
            raise
        self._unfinished.discard(url)
        self._with_unseen_links.append(page)
        return await self._if_new(page)

    async def _if_new(self, page: Page) -> PageCopy | None:
        """One text may stand at many addresses. A page may also have links and no text."""
        if not page.markdown or hash(page.markdown) in self._texts:
            return None
        self._texts.add(hash(page.markdown))
        return PageCopy(page, age=self._survey.ages[page.url])
