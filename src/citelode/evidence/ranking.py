"""Rank the chunks of all pages for one question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from citelode.evidence.document import Chunk
from citelode.evidence.lexical import Array, Counts, bm25, rarity, standard

Scorer = Callable[[str, Sequence[str]], list[float]]


@dataclass(frozen=True, slots=True)
class Candidate:
    counts: Counts
    chunk: Chunk
    score: float
    logit: float | None


def ranked(question: str, asked: Array, pages: Sequence[Counts], scorer: Scorer | None) -> list[Candidate]:
    counts = np.concatenate([page.body + page.lead + page.headings + page.title for page in pages])
    lengths = np.concatenate([page.lengths for page in pages])
    owner = np.repeat(np.arange(len(pages)), [len(page.starts) for page in pages])
    raw = bm25(counts, lengths, rarity(counts) * asked)
    totals = np.array([page.page for page in pages])
    whole = bm25(totals, np.array([page.lengths.sum() for page in pages]), rarity(totals) * asked, 1.5, 0.75)
    ranks = np.array([page.document.rank for page in pages])
    prior = (0.5 * standard(whole) - 0.5 * np.log1p(ranks))[owner]
    scores = standard(raw) + prior + np.exp(-np.concatenate([page.starts for page in pages]) / 500)
    chunks = [(page, chunk) for page in pages for chunk in page.document.chunks]
    best = [at for at in np.argsort(-scores, kind="stable")[:40] if raw[at] > 0]
    if scorer is None:
        return [Candidate(chunks[at][0], chunks[at][1], scores[at], None) for at in best]
    logits = scorer(question, [chunks[at][0].document.in_context(chunks[at][1]) for at in best])
    found = [
        Candidate(chunks[at][0], chunks[at][1], scores[at] + logit, logit)
        for at, logit in zip(best, logits, strict=True)
    ]
    return sorted((one for one in found if (one.logit or 0) > -9), key=lambda one: -one.score)
