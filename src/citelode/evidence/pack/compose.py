"""Compose the evidence: the verdict, the passages for each part, and the notes, all within the budget."""

import dataclasses
import datetime
import itertools
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citelode.core.text import one_line
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.text import total_length
from citelode.evidence.chunks.units import Unit
from citelode.evidence.findings import Assessment, Finding, overall, page_names
from citelode.evidence.lists.choose import asks_for_all, wants_overview
from citelode.evidence.pack.length import ceiling_for, min_rate
from citelode.evidence.pack.notes import fitted_notes
from citelode.evidence.pack.packer import Claim, Packed, PackLimits, packed
from citelode.evidence.parts import for_each_page
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.result import Evidence, PartVerdict, count_of

Order = Literal["relevance", "newest"]

# With no guess to go by, the answer is more often further down the ranking. On manuals, half the rate makes six more
# answers in a hundred whole, for 30% more text.
_UNGUIDED_RATE_FACTOR = 0.5
_TRUSTED_GUESS = 0.5
_SURE_FACT = 0.85  # the confidence from which a plain fact stays short all the same
_QUOTED_PROBABILITY = 0.01
_MAX_PROVIDER_CHARS = 200
_SHORT_PAGES_CHARS = 1500  # pages that come to less than this are no longer than an answer from them would be
_MAX_NAMES_CHARS = 120
_REPORT_CHARS = 50
_REPACKING_STEP = 1 / 16  # the least that a further packing gives up, so that there are few
# A request is whole only if every part is, so a part takes less promising text than a single question, up to a point.
_PART_MIN_RATE = 1.5e-5
_ENOUGH_FOR_PART = 1800
_ENOUGH_FOR_OPEN_PART = 900
_MIN_SUPPLEMENT_CONFIDENCE = 0.25  # for a finding that is not required to be quoted at all
_SUPPLEMENT_RATE_FACTOR = 4  # text beside a list, or beside the parts, must be this many times as promising


@dataclass(frozen=True, slots=True, kw_only=True)
class PackOptions:
    """How the evidence is to be printed."""

    max_chars: int | None = None
    """None lets the length follow the evidence. A number asks for that much, if there is that much."""
    ceiling: int | None = None
    """Without `max_chars`, a limit on top of the usual ones."""
    order: Order = "relevance"
    per_site: int | None = None
    max_excerpts: int | None = None
    offsets: bool = False
    """Whether to print where each passage starts in its page."""
    notes: Sequence[str] = ()
    provider: str = ""
    named_unread: int = 0
    """How many of the pages that the caller named could not be read."""


class PageRead(NamedTuple):
    """A page of a selection, and what may have to be said about it."""

    document: ChunkedPage
    chars: int
    terms: PageTerms | None
    """None if the page has nothing to rank."""
    notice: str
    is_screened: bool
    is_named: bool


def composed(question: str, assessment: Assessment, pages: Sequence[PageRead], options: PackOptions) -> Evidence:
    """The evidence as the caller gets it. Its verdict is on what is printed, and not on all that was found."""
    findings = assessment.findings
    required = [finding.judgement for finding in findings if finding.is_required]
    max_chars = options.max_chars or ceiling_for(required, options.ceiling)
    fill = options.max_chars is not None
    notes = _notes_by_importance(pages, findings, options.notes)
    whole_pages = _short_pages(pages)
    claims = [_claim(finding, options.max_chars) for finding in findings]

    def evidence_of(packing: Packed) -> Evidence:
        printed = [_as_printed(*pair, packing) for pair in zip(findings, packing.quoted_for, strict=True)]
        judgement = overall(printed)
        if packing.sources and judgement.verdict == "not_found" and whole_pages:
            judgement = dataclasses.replace(judgement, verdict="uncertain")
        if judgement.verdict == "answered" and options.named_unread and for_each_page(question):
            advice = f"{count_of(options.named_unread, 'page')} of those named could not be read."
            judgement = dataclasses.replace(judgement, verdict="partial", advice=advice)
        sources = dict(zip(packing.documents, packing.sources, strict=True))
        if options.order == "newest":
            sources = dict(sorted(sources.items(), key=lambda item: item[1].date or datetime.date.min, reverse=True))
        parts = [
            PartVerdict(
                question=finding.part.question,
                verdict=finding.judgement.verdict,
                sources=tuple(number for number, document in enumerate(sources, 1) if document in quoted),
            )
            for finding, quoted in zip(printed, packing.quoted_for, strict=True)
            if finding.is_required and finding.part.label
        ]
        unquoted = _unquoted_note(pages, packing.documents)
        return Evidence(
            question=question,
            sources=tuple(sources.values()),
            notes=tuple(fitted_notes([*notes, unquoted], max_chars)),
            pages_read=len(pages),
            chars_read=sum(page.chars for page in pages),
            max_chars=max_chars,
            verdict=judgement.verdict,
            missing_terms=judgement.missing_terms,
            advice=judgement.advice,
            parts=tuple(parts),
            provider=one_line(options.provider, _MAX_PROVIDER_CHARS),
            reranked=assessment.is_reranked,
            offsets=options.offsets,
        )

    # The first line and the notes depend on what is quoted, so their length is only known after a packing.
    room = max_chars - _REPORT_CHARS
    while True:
        limits = PackLimits(room, fill, options.per_site, options.max_excerpts, options.offsets)
        evidence = evidence_of(packed(claims, whole_pages, limits))
        excess = evidence.chars_returned + len("\n") + len(evidence.report) - max_chars
        if excess <= 0 or not evidence.sources:
            return evidence
        room -= max(excess, int(room * _REPACKING_STEP))


def _claim(finding: Finding, max_chars: int | None) -> Claim:
    judgement = finding.judgement
    # A caller who sets a budget asks for more, and so gets the nearest passages even if nothing bears on the question.
    is_wanted = judgement.verdict != "not_found" or max_chars is not None
    if not finding.is_required:
        is_wanted = judgement.confidence >= _MIN_SUPPLEMENT_CONFIDENCE
    rate = min_rate(judgement, max_chars)
    enough = max_chars or sys.maxsize
    is_list_asked = asks_for_all(finding.question.query) or wants_overview(finding.part.question)
    if (finding.listing and is_list_asked) or not finding.is_required:
        rate *= _SUPPLEMENT_RATE_FACTOR
    elif finding.part.label:
        rate = min(rate, _PART_MIN_RATE)
        enough = max_chars or (_ENOUGH_FOR_PART if judgement.verdict == "answered" else _ENOUGH_FOR_OPEN_PART)
    elif max_chars is None and _is_worth_more_text(finding):
        rate *= _UNGUIDED_RATE_FACTOR
    pieces = finding.answer.pieces if is_wanted else {}
    return Claim(finding.question.query, pieces, rate, enough, finding.listing, is_wanted)


def _is_worth_more_text(finding: Finding) -> bool:
    """A library's entries are short and whole, so more of them add next to nothing, with or without a guess."""
    is_of_library = any(document.page.library for document, _ in finding.answer.pieces)
    is_sure_fact = finding.question.query.intent == "fact" and finding.judgement.confidence >= _SURE_FACT
    return finding.answer.trust < _TRUSTED_GUESS and not is_sure_fact and not is_of_library


def _as_printed(finding: Finding, quoted: set[ChunkedPage], packing: Packed) -> Finding:
    """A finding is not answered unless its answer is in the output, and a list unless it is whole."""
    judgement = finding.judgement
    sources = dict(zip(packing.documents, packing.sources, strict=True))
    passages = [passage for document in quoted for passage in sources[document].passages]
    best = max(passages, key=lambda passage: passage.score, default=None)
    if not quoted and finding.answer.pieces and judgement.verdict != "not_found":
        judgement = dataclasses.replace(judgement, verdict="uncertain", advice="no passage fits. Raise max_chars.")
    elif best and best.lacks_entries and judgement.verdict == "answered":
        advice = 'the list is cut. Raise max_chars, or follow its "Left out" line.'
        judgement = dataclasses.replace(judgement, verdict="partial", advice=advice)
    elif judgement.verdict == "answered" and asks_for_all(finding.question.query) and not finding.listing:
        advice = "no list of them was found, so these may not be all. Try read_page with outline and find."
        judgement = dataclasses.replace(judgement, verdict="uncertain", advice=advice)
    return finding._replace(answer=dataclasses.replace(finding.answer, judgement=judgement), listing=None)


def _short_pages(pages: Sequence[PageRead]) -> dict[ChunkedPage, Unit]:
    """The named pages that come whole, each with its content."""
    named = [page.document for page in pages if page.is_named and page.document.leaves]
    limit = _SHORT_PAGES_CHARS // max(len(pages), 1)
    return {document: unit for document in named if (unit := _content_within(document, limit))}


def _content_within(document: ChunkedPage, limit: int) -> Unit:
    """All of a page's main content, or nothing if that is longer than `limit`."""
    spans = []
    for leaf in itertools.filterfalse(document.is_boilerplate, document.leaves):
        spans.append(leaf.span)
        if total_length(spans) > limit:
            return ()
    unit = tuple(spans or (leaf.span for leaf in document.leaves))
    return unit if total_length(unit) <= limit else ()


def _unquoted_note(pages: Sequence[PageRead], quoted: Sequence[ChunkedPage]) -> str:
    named = [page.document for page in pages if page.is_named]
    names = [name for document, name in page_names(named).items() if document not in quoted]
    if not names or not quoted:
        return ""
    listed = ", ".join(names)
    if len(listed) > _MAX_NAMES_CHARS:
        listed = f"the other {count_of(len(names), 'page')}"
    return f"Nothing more found in {listed}"


def _notes_by_importance(pages: Sequence[PageRead], findings: Sequence[Finding], notes: Sequence[str]) -> list[str]:
    """Not all may fit. What is said of a page that will be quoted, such as that it was read by OCR, comes first."""
    pieces = [item for finding in findings for item in finding.answer.pieces.items()]
    likely = {document for (document, _), probability in pieces if probability >= _QUOTED_PROBABILITY}
    first = [page.notice for page in pages if page.document in likely]
    screened = sum(page.is_screened for page in pages)
    if screened:
        first.append(f"of {count_of(screened, 'long page')}, only the parts with the question's words were ranked")
    remarks = [note for finding in findings for note in finding.answer.judgement.notes]
    return [*remarks, *sorted(first), *notes, *sorted(page.notice for page in pages)]  # repeats are dropped in fitting
