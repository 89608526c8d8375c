"""Merge duplicate hits, and several rankings into one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from citelode.search.provider import ResultPage
from citelode.search.results import Hit

T = TypeVar("T")

# The constant k of reciprocal rank fusion. The usual 60 suits lists of a thousand; these hold tens.
_RRF_K = 10
# Without a ceiling, merging many duplicates would take quadratic time.
_MAX_ENGINES = 100


def fused(rankings: Iterable[Iterable[tuple[str, Hit]]]) -> dict[str, Hit]:
    """Reciprocal rank fusion of lists of keyed hits: a hit that is high in many lists comes first."""
    hits: dict[str, Hit] = {}
    scores: defaultdict[str, float] = defaultdict(float)
    for ranking in rankings:
        for rank, (key, hit) in enumerate(ranking):
            scores[key] += 1 / (_RRF_K + rank)
            add_hit(hits, key, hit)
    return {key: hits[key] for key in sorted(hits, key=lambda key: -scores[key])}


def merged_pages(pages: Sequence[ResultPage]) -> ResultPage:
    """The same result page from several replicas, as one."""
    if len(pages) == 1:
        return pages[0]
    hits = fused(zip(page.keys, page.hits, strict=True) for page in pages)
    infoboxes = {infobox.title: infobox for page in pages for infobox in page.infoboxes}
    return replace(
        pages[0],
        hits=tuple(hits.values()),
        keys=tuple(hits),
        next=next((page.next for page in pages if page.next), None),
        maybe_last=all(page.maybe_last for page in pages),
        answers=distinct(page.answers for page in pages),
        infoboxes=tuple(infoboxes.values()),
        corrections=distinct(page.corrections for page in pages),
        suggestions=distinct(page.suggestions for page in pages),
        unresponsive_engines=distinct(page.unresponsive_engines for page in pages),
        html_fallback=any(page.html_fallback for page in pages),
        notes=distinct(page.notes for page in pages),
        dropped=max(page.dropped for page in pages),
    )


def add_hit(hits: dict[str, Hit], key: str, hit: Hit) -> None:
    """Add a hit, or fill the gaps of the duplicate that came before it."""
    first = hits.setdefault(key, hit)
    if first is hit:
        return
    filled = Hit._make(new if old in (None, "") else old for old, new in zip(first, hit, strict=True))
    scores = [score for score in (first.score, hit.score) if score is not None]
    engines = distinct([first.engines, hit.engines])[:_MAX_ENGINES]
    hits[key] = filled._replace(engines=engines, score=max(scores, default=None))


def distinct(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    """The items of all groups, in order and without repeats."""
    return tuple({item: None for group in groups for item in group})
