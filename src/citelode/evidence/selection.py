"""One question's work, from the first page that arrives to the evidence."""

import dataclasses
import datetime
import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.evidence import screening
from citelode.evidence.answer import answer
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.pack.length import DEFAULT_MAX_CHARS, ceiling_for, extents_for, min_rate
from citelode.evidence.pack.notes import fitted_notes
from citelode.evidence.pack.packer import PackLimits, ScoredPieces, packed
from citelode.evidence.question import Question
from citelode.evidence.rank.cascade import POOL_SIZE
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.rank.weights import Mode
from citelode.evidence.result import Evidence, count_of
from citelode.evidence.terms import search_prefixes
from citelode.evidence.verdict import Judgement

Order = Literal["relevance", "newest"]

_MAX_POOL = 128
_BUDGET_CHARS_PER_CHUNK = 250  # a larger budget gets a larger pool
_QUOTED_PROBABILITY = 0.01
_MAX_NAME_CHARS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class PackOptions:
    max_chars: int | None = None
    """None lets the length follow the evidence, up to `ceiling`. A number asks for that much, if there is that much."""
    ceiling: int = DEFAULT_MAX_CHARS
    order: Order = "relevance"
    per_site: int | None = None
    max_excerpts: int | None = None
    offsets: bool = False
    """Whether to print where each passage starts in its page."""
    notes: Sequence[str] = ()
    provider: str = ""


class Assessment(NamedTuple):
    judgement: Judgement
    mode: Mode
    pieces: ScoredPieces

    @property
    def best_page(self) -> Page | None:
        if not self.pieces:
            return None
        document, _ = max(self.pieces, key=self.pieces.__getitem__)
        return document.page


class _Entry(NamedTuple):
    chars: int
    terms: PageTerms | None
    """None if the page has nothing to rank."""
    notice: str
    is_screened: bool


class Selection:
    """Collects pages for a question, from any threads, and packs the best of them."""

    def __init__(self, question: str, more_queries: Sequence[str] = (), expect: str = "") -> None:
        self._question = Question.of(question, expect=expect, wordings=more_queries)
        self.question = self._question.text
        self.queries = self._question.queries
        self._terms = self._question.terms

        self._pages_lock = threading.Lock()
        self._entries: dict[Hashable, _Entry] = {}
        self._chars_ranked = 0

        self._ranking_lock = threading.Lock()
        self._scores = ScoreCache()
        self._last_assessment: tuple[object, Assessment] | None = None

    @property
    def search_prefixes(self) -> list[str]:
        """For each term of the question, lower-case text that every form of it holds."""
        return search_prefixes(self._terms, self.queries[0].language)

    def add(self, page: Page, search_rank: int, *, key: str | None = None, whole_page: bool = False) -> None:
        """Read a page whose place in the search results is `search_rank`, from 0.

        It takes the place of an earlier page with the same `key`, such as a provider's copy of it. `whole_page` says
        that it was read with `scope=page` although the caller did not ask for that.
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
        terms = PageTerms(document, self._terms, search_rank) if document.chunks and self._terms else None
        with self._pages_lock:
            # A provider's text may come second, since threads finish in any order.
            if page.kind != "snippet" or key not in self._entries:
                self._entries[key or object()] = _Entry(chars, terms, notice, cost > allowed)

    def assess(self, scorers: Scorers, max_chars: int | None = None) -> Assessment:
        """Rank the pages so far, and judge them. No model reads a passage twice, however often this is called."""
        with self._pages_lock:
            pages = [entry.terms for entry in self._entries.values() if entry.terms]
        pages.sort(key=lambda page: (page.search_rank, page.document.page.url))  # the order of arrival must not count
        pool_size = min(max(POOL_SIZE, (max_chars or 0) // _BUDGET_CHARS_PER_CHUNK), _MAX_POOL)
        state = pages, pool_size, bool(scorers.reranker), bool(scorers.embedder)
        with self._ranking_lock:
            if self._last_assessment is None or self._last_assessment[0] != state:
                found = answer(self._question, pages, scorers, self._scores, pool_size)
                self._last_assessment = state, Assessment(found.judgement, found.mode, found.pieces)
            return self._last_assessment[1]

    def pack(self, assessment: Assessment, options: PackOptions) -> Evidence:
        """The evidence of an assessment."""
        judgement = assessment.judgement
        max_chars = options.max_chars or ceiling_for(judgement, options.ceiling)
        with self._pages_lock:
            entries = list(self._entries.values())
        notes = _notes_by_importance(entries, assessment.pieces, [*judgement.notes, *options.notes])
        evidence = Evidence(
            question=self.question,
            sources=(),
            notes=tuple(fitted_notes(notes, max_chars)),
            pages_read=len(entries),
            chars_read=sum(entry.chars for entry in entries),
            max_chars=max_chars,
            verdict=judgement.verdict,
            missing_terms=judgement.missing_terms,
            advice=judgement.advice,
            provider=one_line(options.provider, _MAX_NAME_CHARS),
            reranked=assessment.mode != "keywords",
            offsets=options.offsets,
        )
        # A caller who sets a budget asks for more, and so gets the nearest passages even then.
        if not assessment.pieces or (judgement.verdict == "not_found" and options.max_chars is None):
            return evidence

        longest_report = evidence.report_of(chars=max_chars, tokens=max_chars)
        limits = PackLimits(
            chars=max_chars - evidence.chars_returned - len(longest_report) - len("\n"),
            min_rate=min_rate(judgement, options.max_chars),
            fill=options.max_chars is not None,
            per_site=options.per_site,
            excerpts=options.max_excerpts,
            offsets=options.offsets,
        )
        question = self.queries[0]
        sources = packed(assessment.pieces, question, extents_for(question.intent, options.max_chars), limits)
        if not sources:
            return dataclasses.replace(evidence, verdict="uncertain", advice="no passage fits. Raise max_chars.")
        if options.order == "newest":
            sources.sort(key=lambda source: (source.date or datetime.date.min).toordinal(), reverse=True)
        return dataclasses.replace(evidence, sources=tuple(sources))


def _notes_by_importance(entries: Sequence[_Entry], pieces: ScoredPieces, call_notes: Sequence[str]) -> list[str]:
    """Not all may fit. What is said of a page that will be quoted, such as that it was read by OCR, comes first."""
    likely = {document for (document, _), probability in pieces.items() if probability >= _QUOTED_PROBABILITY}
    first = [entry.notice for entry in entries if entry.terms and entry.terms.document in likely]
    screened = sum(entry.is_screened for entry in entries)
    if screened:
        first.append(f"of {count_of(screened, 'long page')}, only the parts with the question's words were ranked")
    return [*sorted(first), *call_notes, *sorted(entry.notice for entry in entries)]  # repeats are dropped in fitting
