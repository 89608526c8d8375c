"""Spend a budget of characters on the best candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from citelode.evidence.document import Document, Piece
from citelode.evidence.quote import source_of
from citelode.evidence.ranking import Candidate
from citelode.evidence.result import Source
from citelode.evidence.terms import words_of
from citelode.urls import site_of


@dataclass(frozen=True, slots=True)
class Limits:
    chars: int
    per_site: int | None = None
    excerpts: int | None = None
    offsets: bool = False


def packed(candidates: Sequence[Candidate], limits: Limits) -> list[Source]:
    chosen: dict[Document, dict[Piece, float]] = {}
    sources: dict[Document, Source] = {}
    seen: set[str] = set()
    for candidate in candidates:
        document, chunk = candidate.counts.document, candidate.chunk
        words = words_of(document.text[chunk.start : chunk.end])
        if len(words & seen) > 0.8 * len(words):
            continue
        pieces = document.pieces(chunk.start, chunk.end) + (document.pieces(*chunk.lead) if chunk.lead else [])
        trial = dict.fromkeys(pieces, math.exp((candidate.score - candidates[0].score) / 2)) | chosen.get(document, {})
        after = sources | {document: source_of(document, trial)}
        size = sum(len(one.printed(at, offsets=limits.offsets)) + 2 for at, one in enumerate(after.values(), 1))
        site = site_of(document.page.url)
        if (
            size <= limits.chars
            and sum(len(one.passages) for one in after.values()) <= (limits.excerpts or math.inf)
            and sum(len(one.passages) for one in after.values() if site_of(one.url) == site)
            <= (limits.per_site or math.inf)
        ):
            chosen[document], sources = trial, after
            seen |= words
    return list(sources.values())
