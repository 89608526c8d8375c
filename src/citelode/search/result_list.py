"""One query's results as a list that only grows, whatever the size of the provider's pages and whoever gives them."""

from collections.abc import Sequence

from citelode.core.text import one_line
from citelode.search.cache import ResultCache
from citelode.search.fusion import distinct
from citelode.search.hedge import Attempt, HedgedRequest
from citelode.search.provider import Cursor, Endpoint, ResultPage
from citelode.search.query import Query
from citelode.search.results import Failure, Hit, Search, latest_failures
from citelode.search.sender import Senders
from citelode.store.base import key_for
from citelode.upstream.fields import TextPairs

# It bounds the requests, and so the quota, that one large `offset` can spend.
_MAX_PAGES = 30
# Pages in a row with no new hit, where there is a reason to expect more.
_MAX_PAGES_WITHOUT_NEW_HITS = 3
# How many requests one call spends on filling a list that our own filters keep thinning.
_MAX_THINNED_PAGES = 3
_MAX_ENGINES_NOTE_CHARS = 300


class ResultList:
    """One query's hits so far, and the means to get more.

    Each page is cached under the id of the outcome before it, so every caller walks the same chain of pages.
    """

    def __init__(
        self,
        senders: Senders,
        cache: ResultCache,
        query: Query,
        route: Sequence[Endpoint],
        route_notes: list[str],
        first_page: int,
    ) -> None:
        self.query = query
        self.route_notes = route_notes
        """What is to be said of the choice of endpoints."""
        self.hits: dict[str, Hit] = {}
        """By the key that duplicates share."""
        self.pages: list[ResultPage] = []
        self._senders = senders
        self._cache = cache
        self._route = route
        self._failures: list[Failure] = []
        self._all_cached = True
        self._next_page_failed = False
        self._pages_without_new_hits = 0
        self._thinned_pages = 0
        # Who can give the next page. There is no one at the end of the list.
        self._attempts = [Attempt(endpoint, Cursor(first_page), continues_list=first_page > 1) for endpoint in route]
        endpoints = [(endpoint.store_key, endpoint.defaults, endpoint.fan_out) for endpoint in route]
        self._next_key = key_for("search", query, first_page, endpoints)

    async def fill(self, offset: int, count: int, deadline: float) -> None:
        """Add pages until there are `count` hits from `offset` on, or no more."""
        while len(self.hits) < offset + self._hits_worth_asking_for(count):
            if not await self.extend(deadline):
                return

    async def extend(self, deadline: float, *, fall_back: bool = True) -> bool:
        """Add the next page, and say whether there was one. Without `fall_back`, no further provider is asked."""
        attempts = self._attempts
        if not fall_back:
            attempts = [attempt for attempt in attempts if attempt.continues_list]
        if not attempts or self._next_page_failed:
            return False
        outcome = await self._cache.get(
            self._next_key,
            lambda: HedgedRequest(self._senders, self.query, attempts, deadline).run(),
            deadline,
            private=attempts[0].endpoint.private,
        )
        self._failures += outcome.failures
        if outcome.page is None:
            self._next_page_failed = True
            return False
        if not outcome.cached:
            self._all_cached = False
            if outcome.page.dropped:
                self._thinned_pages += 1
        self._next_key = f"search:{outcome.id}"
        self._add(outcome.page)
        return True

    def search(self, offset: int = 0, count: int | None = None) -> Search:
        """Up to `count` hits from `offset` on, with what came beside them."""
        nothing_at_offset = offset > 0 and offset >= len(self.hits)
        if not self.pages or (self._next_page_failed and nothing_at_offset):
            error = " ".join(map(str, self._failures)) or "No provider answered in time."
            return Search(query=self.query.text, offset=offset, failures=tuple(self._failures), error=error)

        hits = list(self.hits.values())[offset:]
        if count is not None:
            hits = hits[: self._capped(count)]
        end = offset + len(hits)
        more_follow = end < len(self.hits) or bool(self._attempts)
        # Answers and the like are shown once, with the first hits.
        extras = ResultPage() if offset else self.pages[0]
        failed_engines = distinct(page.unresponsive_engines for page in self.pages)
        return Search(
            query=self.query.text,
            provider=hits[0].provider if hits else self.pages[-1].provider,
            hits=self._with_short_snippets(hits),
            offset=offset,
            next_offset=end if hits and more_follow else None,
            answers=extras.answers,
            infoboxes=extras.infoboxes,
            corrections=extras.corrections,
            suggestions=extras.suggestions,
            unresponsive_engines=failed_engines,
            html_fallback=any(page.html_fallback for page in self.pages),
            notes=(*distinct(page.notes for page in self.pages), *self._notes(hits, failed_engines)),
            failures=latest_failures(self._failures),
            cached=self._all_cached,
        )

    def _hits_worth_asking_for(self, count: int) -> int:
        """Where further pages promise little, one hit is enough to go on from."""
        looks_finished = bool(self.pages) and self.pages[-1].maybe_last
        if looks_finished or self._thinned_pages >= _MAX_THINNED_PAGES:
            return 1
        return self._capped(count)

    def _capped(self, count: int) -> int:
        """`count`, or the operator's ceiling on results from this provider if that is lower."""
        if not self.pages:
            return count
        ceiling = self._endpoints_of(self.pages[0].provider)[0].max_results
        return min(count, ceiling) if ceiling else count

    def _endpoints_of(self, provider: str) -> list[Endpoint]:
        return [endpoint for endpoint in self._route if endpoint.provider.name == provider]

    def _add(self, page: ResultPage) -> None:
        known = len(self.hits)
        for key, hit in zip(page.keys, page.hits, strict=True):
            self.hits.setdefault(key, hit)
        self.pages.append(page)
        if len(self.hits) > known:
            self._pages_without_new_hits = 0
        else:
            self._pages_without_new_hits += 1
        self._attempts = []
        if page.next and len(self.pages) < _MAX_PAGES and not self._has_run_dry(page):
            self._attempts = self._attempts_after(page, page.next)

    def _has_run_dry(self, page: ResultPage) -> bool:
        """A page with nothing new ends the list, unless our filters emptied it or a new provider is catching up."""
        catching_up = bool(page.hits) and any(each.provider != page.provider for each in self.pages)
        if page.dropped or catching_up:
            return self._pages_without_new_hits >= _MAX_PAGES_WITHOUT_NEW_HITS
        return self._pages_without_new_hits > 0

    def _attempts_after(self, page: ResultPage, cursor: Cursor) -> list[Attempt]:
        """The endpoint that gave the page, its fellow replicas, and then later providers from their own start."""
        replicas = self._endpoints_of(page.provider)
        later = self._route[self._route.index(replicas[-1]) + 1 :]
        replicas.sort(key=lambda endpoint: endpoint.replica != page.replica)
        continuing = [Attempt(endpoint, cursor, continues_list=True) for endpoint in replicas]
        return continuing + [Attempt(endpoint) for endpoint in later]

    def _with_short_snippets(self, hits: list[Hit]) -> tuple[Hit, ...]:
        limits = {each.provider.name: each.max_snippet_chars for each in self._route if each.max_snippet_chars}
        return tuple(
            hit._replace(snippet=one_line(hit.snippet, limits[hit.provider])) if hit.provider in limits else hit
            for hit in hits
        )

    def _notes(self, hits: list[Hit], failed_engines: TextPairs) -> list[str]:
        notes = []
        if failed_engines:
            engines = ", ".join(f"{engine} ({reason})" for engine, reason in failed_engines)
            notes.append(one_line(f"Engines that failed: {engines}.", _MAX_ENGINES_NOTE_CHARS))
        later_providers = dict.fromkeys(hit.provider for hit in hits if hit.provider != hits[0].provider)
        if later_providers:
            notes.append(f"The later results are from {', '.join(later_providers)}.")
        if self.hits and not hits:
            notes.append(f"The list ends after {len(self.hits)} results.")
        if len(self.pages) >= _MAX_PAGES and self.pages[-1].next:
            notes.append(f"No more than {_MAX_PAGES} of the provider's pages are read. Narrow the query for the rest.")
        if self.query.filters and not self.hits:
            notes.append(self._note_on_narrow_filters())
        return notes

    def _note_on_narrow_filters(self) -> str:
        dropped = sum(page.dropped for page in self.pages)
        cause = f"All {dropped} results fell outside the filters" if dropped else "The filters may be too narrow"
        return f"{cause}. Try without {', '.join(self.query.filter_arguments)}."
