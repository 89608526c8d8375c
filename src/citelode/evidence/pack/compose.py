"""Compose the evidence: the verdict, the passages for each part, and the notes, all within the budget."""

import datetime
import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from citelode.core.text import counted, one_line
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.text import total_length
from citelode.evidence.chunks.units import Unit
from citelode.evidence.findings import Assessment, Finding, overall, page_names
from citelode.evidence.lists.choose import asks_for_all
from citelode.evidence.pack.length import ceiling_for
from citelode.evidence.pack.notes import fitted_notes
from citelode.evidence.pack.options import PackOptions
from citelode.evidence.pack.packer import Packed, packed
from citelode.evidence.parts import for_each_page
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.result import Evidence, PartVerdict

_QUOTED_PROBABILITY = 0.01  # a page with a piece this probable will most likely be quoted
_MAX_PROVIDER_CHARS = 200
_SHORT_PAGES_CHARS = 1500  # a page within its even share of this is no longer than an answer from it would be
_MAX_NAMES_CHARS = 120
_REPORT_CHARS = 50  # about the length of the last line
_REPACKING_STEP = 1 / 16  # the least that a further packing gives up, so that there are few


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
    notes = _notes_by_importance(pages, findings, options.notes)
    whole_pages = _short_pages(pages)

    def evidence_of(packing: Packed) -> Evidence:
        printed = [_as_printed(*pair, packing) for pair in zip(findings, packing.quoted_for, strict=True)]
        judgement = overall(printed)
        if packing.sources and judgement.verdict == "not_found" and whole_pages:
            judgement = judgement._replace(verdict="uncertain")
        if judgement.verdict == "answered" and options.named_unread and for_each_page(question):
            advice = f"{counted(options.named_unread, 'page')} of those named could not be read."
            judgement = judgement._replace(verdict="partial", advice=advice)
        sources = packing.sources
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
        unquoted = _unquoted_note(pages, sources)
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
        evidence = evidence_of(packed(findings, whole_pages, room, options))
        excess = evidence.chars_returned + len("\n") + len(evidence.report) - max_chars
        if excess <= 0 or not evidence.sources:
            return evidence
        room -= max(excess, int(room * _REPACKING_STEP))


def _as_printed(finding: Finding, quoted: set[ChunkedPage], packing: Packed) -> Finding:
    """A finding is not answered unless its answer is in the output, and a list unless it is whole."""
    judgement = finding.judgement
    passages = [passage for document in quoted for passage in packing.sources[document].passages]
    best = max(passages, key=lambda passage: passage.score, default=None)
    if not quoted and finding.answer.pieces and judgement.verdict != "not_found":
        judgement = judgement._replace(verdict="uncertain", advice="no passage fits. Raise max_chars.")
    elif best and best.lacks_entries and judgement.verdict == "answered":
        advice = 'the list is cut. Raise max_chars, or follow its "Left out" line.'
        judgement = judgement._replace(verdict="partial", advice=advice)
    elif judgement.verdict == "answered" and asks_for_all(finding.query) and not finding.listing:
        advice = "no list of them was found, so these may not be all. Try read_page with outline and find."
        judgement = judgement._replace(verdict="uncertain", advice=advice)
    return finding._replace(answer=finding.answer._replace(judgement=judgement))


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


def _unquoted_note(pages: Sequence[PageRead], quoted: Collection[ChunkedPage]) -> str:
    named = [page.document for page in pages if page.is_named]
    names = [name for document, name in page_names(named).items() if document not in quoted]
    if not names or not quoted:
        return ""
    listed = ", ".join(names)
    if len(listed) > _MAX_NAMES_CHARS:
        listed = f"the other {counted(len(names), 'page')}"
    return f"Nothing more found in {listed}"


def _notes_by_importance(pages: Sequence[PageRead], findings: Sequence[Finding], notes: Sequence[str]) -> list[str]:
    """Not all may fit. What is said of a page that will be quoted, such as that it was read by OCR, comes first."""
    pieces = [item for finding in findings for item in finding.answer.pieces.items()]
    likely = {document for (document, _), probability in pieces if probability >= _QUOTED_PROBABILITY}
    first = [page.notice for page in pages if page.document in likely]
    screened = sum(page.is_screened for page in pages)
    if screened:
        first.append(f"of {counted(screened, 'long page')}, only the parts with the question's words were ranked")
    remarks = [note for finding in findings for note in finding.answer.notes]
    return [*remarks, *sorted(first), *notes, *sorted(page.notice for page in pages)]  # repeats are dropped in fitting
