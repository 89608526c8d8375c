"""One request's work, from the first page that arrives to the evidence."""

import dataclasses
import threading
from collections.abc import Hashable, Sequence

from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.errors import ModelError
from citelode.evidence import screening
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.findings import Assessment
from citelode.evidence.inquiry import Inquiry
from citelode.evidence.pack.compose import PageRead, composed
from citelode.evidence.pack.options import PackOptions
from citelode.evidence.rank.cascade import POOL_SIZE
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.result import Evidence
from citelode.evidence.terms import search_prefixes

_MAX_POOL = 128
_BUDGET_CHARS_PER_CHUNK = 250  # a larger budget gets a larger pool
_MAX_NAME_CHARS = 200


def pool_size_for(max_chars: int | None) -> int:
    """How many chunks the models read for a single question."""
    return min(max(POOL_SIZE, (max_chars or 0) // _BUDGET_CHARS_PER_CHUNK), _MAX_POOL)


class Selection:
    """One request's work. It collects pages from any threads, judges them as often as asked, and packs the best."""

    def __init__(
        self, question: str, more_queries: Sequence[str] = (), expect: str = "", parts: Sequence[str] = ()
    ) -> None:
        self.inquiry = Inquiry(question, more_queries, expect, parts)
        self.question = self.inquiry.text
        """On one line, and of a pasted traceback only the error."""
        self.parts = tuple(part.question for part in self.inquiry.parts)
        """The parts, given or found. A single question has none."""
        self.queries = [query for asked in self.inquiry.questions for query in asked.queries]

        self._pages_lock = threading.Lock()
        self._pages: dict[Hashable, PageRead] = {}
        self._chars_ranked = 0

        self._ranking_lock = threading.Lock()
        self._scores = ScoreCache()
        self._last: tuple[list[PageTerms], tuple[int, int], Assessment] | None = None

    @property
    def search_prefixes(self) -> list[str]:
        """For each term of the question, lower-case text that every form of it holds."""
        return search_prefixes(self.inquiry.terms, self.inquiry.whole.language)

    @property
    def pool_size(self) -> int:
        """That of the latest assessment."""
        return self._last[1][1] if self._last else 0

    def add(
        self, page: Page, search_rank: int, *, key: str | None = None, whole_page: bool = False, named: bool = False
    ) -> None:
        """Read a page whose place in the search results is `search_rank`, from 0.

        It takes the place of an earlier page with the same `key`, such as a provider's copy of it. `whole_page` says
        that it was read with `scope=page` although the caller did not ask for that. A page that the caller `named` is
        quoted, or else said to have nothing.
        """
        chars = len(page.markdown.strip())
        cost = screening.cost_of(page.markdown)
        with self._pages_lock:
            allowed = screening.allowance(self._chars_ranked)
            self._chars_ranked += min(cost, allowed)
        name = address_field(page.url, _MAX_NAME_CHARS) or "A page"
        notice = f"{name}: {page.notice}" if page.notice else ""
        if cost > allowed:
            kept_chars = max(chars * allowed // cost, screening.MIN_PAGE_CHARS)
            markdown = screening.screened(page.markdown, self.search_prefixes, kept_chars)
            page = dataclasses.replace(page, markdown=markdown)

        document = ChunkedPage(page, whole_page=whole_page)
        is_rankable = document.chunks and self.inquiry.terms
        terms = PageTerms(document, self.inquiry.terms, search_rank) if is_rankable else None
        with self._pages_lock:
            # A provider's text may come second, since threads finish in any order.
            if page.kind != "snippet" or key not in self._pages:
                self._pages[key or object()] = PageRead(document, chars, terms, notice, cost > allowed, named)

    def assess(self, scorers: Scorers, pool_size: int = POOL_SIZE) -> Assessment:
        """Rank the pages so far, and judge them. No model reads a passage twice, however often this is called.

        If a model is stopped or dies on the way, keywords rank alone.
        """
        try:
            return self._assess(scorers, pool_size)
        except ModelError:
            return self._assess(Scorers(), pool_size)

    def _assess(self, scorers: Scorers, pool_size: int) -> Assessment:
        read = self._read()
        pages = [page.terms for page in read if page.terms]
        named = [page.terms for page in read if page.terms and page.is_named]
        effort = bool(scorers.reranker) + bool(scorers.embedder), pool_size
        with self._ranking_lock:
            if self._last is None or self._last[0] != pages or self._last[1] < effort:
                findings = self.inquiry.findings(pages, named, scorers, self._scores, pool_size)
                self._last = pages, effort, Assessment(findings)
            return self._last[2]

    def pack(self, assessment: Assessment, options: PackOptions) -> Evidence:
        """The evidence of an assessment."""
        return composed(self.question, assessment, self._read(), options)

    def _read(self) -> list[PageRead]:
        """The pages so far, in an order that does not depend on when they arrived."""
        with self._pages_lock:
            pages = list(self._pages.values())
        return sorted(pages, key=lambda page: (page.terms.search_rank if page.terms else 0, page.document.page.url))
