"""What was found for each part of a request, and the verdict on all of them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from citelode.core.framing import address_field, title_field
from citelode.core.page import Page
from citelode.evidence.answer import Answer
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.lists.entries import Listing
from citelode.evidence.parts import Part
from citelode.evidence.question import RankingQuery
from citelode.evidence.verdict import Judgement

_MAX_PARTS_NAMED = 4  # in the first line, which must leave the budget to the passages
_MAX_LABEL_CHARS = 70


class Finding(NamedTuple):
    """What the pages say to one question."""

    part: Part
    query: RankingQuery
    answer: Answer
    is_required: bool = True
    """Whether the request is unanswered without it. One that is not only adds evidence."""
    listing: Listing | None = None

    @property
    def judgement(self) -> Judgement:
        return self.answer.judgement


class Assessment(NamedTuple):
    """What the pages say to a request."""

    findings: Sequence[Finding]

    @property
    def judgement(self) -> Judgement:
        return overall(self.findings)

    @property
    def open_parts(self) -> tuple[str, ...]:
        """The parts that are not answered, the weakest first. A single question is its own only part."""
        return tuple(finding.part.question for finding in weakest_first(self.findings))

    @property
    def is_reranked(self) -> bool:
        """Whether a neural model took part."""
        return any(finding.answer.is_reranked for finding in self.findings)

    @property
    def best_page(self) -> Page | None:
        pieces = [item for finding in self.findings for item in finding.answer.pieces.items()]
        if not pieces:
            return None
        (document, _), _ = max(pieces, key=lambda item: item[1])
        return document.page


def overall(findings: Sequence[Finding]) -> Judgement:
    """The judgement of a request. It is as sure as that of its weakest part."""
    required = [finding for finding in findings if finding.is_required]
    if len(required) == 1:
        return required[0].judgement
    unanswered = weakest_first(required)
    missing = tuple(dict.fromkeys(term for finding in required for term in finding.judgement.missing_terms))
    confidence = min(finding.judgement.confidence for finding in required)
    if not unanswered:
        return Judgement("answered", confidence, missing)
    if all(finding.judgement.verdict == "not_found" for finding in required):
        return unanswered[0].judgement._replace(missing_terms=missing)
    has_some = any(finding.judgement.verdict in ("answered", "partial") for finding in required)
    return Judgement("partial" if has_some else "uncertain", confidence, missing, _advice(unanswered))


def weakest_first(findings: Sequence[Finding]) -> list[Finding]:
    """Those that the request needs, and that are not answered."""
    unanswered = [finding for finding in findings if finding.is_required and finding.judgement.verdict != "answered"]
    return sorted(unanswered, key=lambda finding: finding.judgement.confidence)


def page_names(documents: Sequence[ChunkedPage]) -> dict[ChunkedPage, str]:
    """The end of each page's address, if that is enough to tell them apart, and else all of it."""
    addresses = {document: address_field(document.page.url) for document in documents}
    ends = {document: re.split(r"[/\\]", address.rstrip("/"))[-1] for document, address in addresses.items()}
    counts = Counter(ends.values())
    return {document: addresses[document] if counts[end] > 1 else end for document, end in ends.items()}


def _advice(unanswered: Sequence[Finding]) -> str:
    labels = [f'"{title_field(finding.part.label, _MAX_LABEL_CHARS)}"' for finding in unanswered[:_MAX_PARTS_NAMED]]
    if len(unanswered) > _MAX_PARTS_NAMED:
        labels.append(f"{len(unanswered) - _MAX_PARTS_NAMED} more")
    weakest = unanswered[0].judgement
    remedy = "ask for that by itself, in other words, or try other sources."
    if weakest.turns_on_missing or weakest.verdict == "partial":
        remedy = weakest.advice
    return f"no clear answer to {', '.join(labels)}: {remedy}"
