"""Tell whether a request asks for a list or an overview, and choose the one that fits it best."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from citelode.evidence.answer import Answer
from citelode.evidence.bm25 import Array, term_shares
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.text import without_markup
from citelode.evidence.lists.candidates import Candidate, candidates_in
from citelode.evidence.lists.entries import Listing, releases_between
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.terms import terms_of

_OVERVIEW = re.compile(
    r"\b(summar(i[sz]e|y of)|sum up|overview|rundown|outline|tl;?dr|subsections|table of contents|main (topics|points)"
    r"|cover(s|ed)?(?= in\b|\W*$|[?,.])|(what|which) topics|what(?:'s| is) in (?=chapter|section|part|appendix))",
    re.IGNORECASE,
)
_NUMBERED_SECTION = re.compile(r"(?i:\b(?:chapter|ch\.|section|sec\.|part|appendix) |§ ?)((?:\d+|[A-Z]\b)(?:\.\d+)*)")
# "All" is in many a request that wants no list: "how do I delete all branches", "run it every Monday".
_ALL_OF_A_KIND = re.compile(
    r"(?:^|: |\b(?:are|me|list|name) )(?:all|every)\b|^(?:list|enumerate)\b|\b(?:complete|full) list\b|\bthem all\b",
    re.IGNORECASE,
)
_PERHAPS_ALL = re.compile(r"\b(?:all|(?<!\ba )list)\b", re.IGNORECASE)
_VERSION = re.compile(r"\d\.\d")
_REQUEST_WORDS = re.compile(
    r"\b(lists?|all|every|each|give|show|short|brief(ly)?|full|complete|possible|available|chapter|section)\b",
    re.IGNORECASE,
)

_PAGES_SEARCHED = 3  # finding a page's lists takes a pass over all its leaves
_LISTS_RERANKED = 8  # the model reads the best few, each by its label and its first names
_NAMES_RERANKED = 8
_MAX_NAME_CHARS = 40

# A list's score is its coverage of the request, plus these.
_LIKELIHOOD_WEIGHT = 0.8
_LOGIT_WEIGHT = 0.07
_SIZE_WEIGHT = 0.25  # for each e-fold of entries up to `_AMPLE_ENTRIES`, since two or three share a word by chance
_AMPLE_ENTRIES = 12
_BULK_WEIGHT = -0.4  # for each e-fold of an entry's length: a page's chapters hold everything, and list nothing
_USUAL_ENTRY_CHARS = 500
_CHOSEN_BY_BODIES = -0.15
_SUBSECTIONS = 0.5  # for an overview

_MIN_SCORE = 1.0  # about that of a list with all of the request's terms and nothing else in its favour
_MIN_UNASKED_ENTRIES = 6  # unless "all" is plainly asked for, ordinary packing does better with a shorter list


def wants_overview(request: str) -> bool:
    return bool(_OVERVIEW.search(request))


def topic_of(request: str) -> str:
    """A request without the words that ask for an overview, which no page need have."""
    return _OVERVIEW.sub("", request).strip() or request


def says_all(request: str) -> bool:
    """Whether a request has a word such as "all" or "list", which may ask for every one of a kind."""
    return bool(_ALL_OF_A_KIND.search(request) or _PERHAPS_ALL.search(request))


def asks_for_all(query: RankingQuery) -> bool:
    """Whether a request is plainly for every one of a kind."""
    return _may_want_list(query) and bool(_ALL_OF_A_KIND.search(query.text))


def best_listing(
    request: str, query: RankingQuery, pages: Sequence[PageTerms], found: Answer, scorers: Scorers, cache: ScoreCache
) -> Listing | None:
    """The list or overview that `request` asks for, if any. `found`, the answer to `query`, tells where to look."""
    is_overview = wants_overview(request)
    asks_changes = query.wants_changes and _VERSION.search(request)
    if not pages or not (is_overview or _may_want_list(query) or asks_changes):
        return None
    weights = _term_weights(query.text, pages)
    likelihoods = defaultdict[ChunkedPage, float](float)
    for (document, _), probability in found.pieces.items():
        likelihoods[document] += probability
    likeliest = sorted(pages, key=lambda page: -likelihoods[page.document] - page.in_name @ weights)[:_PAGES_SEARCHED]

    for page in likeliest if asks_changes else ():
        if releases := releases_between(request, page.document):
            return releases
    if not (is_overview or _may_want_list(query)):
        return None
    candidates = [
        each for page in likeliest for each in candidates_in(page, weights, found, may_narrow=not is_overview)
    ]
    return _best_overview(request, candidates) if is_overview else _best_list(query, candidates, scorers, cache)


def _may_want_list(query: RankingQuery) -> bool:
    """Steps are left to ordinary packing, which quotes them whole."""
    if query.wants_steps or query.intent in ("method", "error"):
        return False
    return query.intent == "list" or says_all(query.text)


def _best_overview(request: str, candidates: Sequence[Candidate]) -> Listing | None:
    def score(candidate: Candidate) -> float:
        is_subsections = candidate.listing.place.kind == "heading"
        return candidate.coverage + _LIKELIHOOD_WEIGHT * candidate.likelihood / 2 + _SUBSECTIONS * is_subsections

    if number := _NUMBERED_SECTION.search(request):  # then a table of contents in a menu will do
        fitting = [each for each in candidates if _is_section(each.listing, number[1])]
    else:
        fitting = [each for each in candidates if score(each) >= _MIN_SCORE and not _is_menu(each.listing)]
    return max(fitting, key=score).listing if fitting else None


def _best_list(
    query: RankingQuery, candidates: Sequence[Candidate], scorers: Scorers, cache: ScoreCache
) -> Listing | None:
    best = sorted((each for each in candidates if not _is_menu(each.listing)), key=_score)[-_LISTS_RERANKED:]
    if not best:
        return None
    scores = np.array([_score(candidate) for candidate in best])
    if scorers.reranker and scorers.model_for(query) is scorers.reranker:
        reranked = cache.rerank(scorers.reranker, query.text, [_for_reranker(each.listing) for each in best])
        scores += _LOGIT_WEIGHT * np.array([each.logit for each in reranked])
    listing = best[scores.argmax()].listing
    is_wanted = asks_for_all(query) or len(listing.entries) >= _MIN_UNASKED_ENTRIES
    return listing if is_wanted and scores.max() >= _MIN_SCORE else None


def _score(candidate: Candidate) -> float:
    entries = candidate.listing.entries
    score = candidate.coverage + _LIKELIHOOD_WEIGHT * candidate.likelihood
    score += _SIZE_WEIGHT * math.log(min(len(entries), _AMPLE_ENTRIES))
    mean_chars = sum(entry.end - entry.start for entry in entries) / len(entries)
    bulk = _BULK_WEIGHT * math.log(max(mean_chars / _USUAL_ENTRY_CHARS, 1))
    if candidate.is_chosen_by_name:  # then they are of one kind, however long
        return score + bulk / 2
    return score + bulk + _CHOSEN_BY_BODIES * bool(candidate.listing.having)


def _is_menu(listing: Listing) -> bool:
    return listing.document.is_boilerplate(listing.entries[0].leaf)


def _term_weights(request: str, pages: Sequence[PageTerms]) -> Array:
    """Each term's share of what the request is about. A word that no page has tells no list from another."""
    asked = terms_of(_REQUEST_WORDS.sub("", _NUMBERED_SECTION.sub("", request)))
    counts = np.concatenate([page.in_context + page.in_name for page in pages])
    return term_shares(counts, pages[0].mask(asked) & counts.any(axis=0))


def _is_section(listing: Listing, number: str) -> bool:
    """Whether a list is the subsections of the section with this number."""
    opening = rf"\W*(?:[A-Za-z]+ )?{re.escape(number)}"
    if listing.place.kind == "heading" and re.match(rf"{opening}\b(?!\.\d)", "".join(listing.place.headings[-1:])):
        return True
    numbered = [entry for entry in listing.entries if re.match(rf"{opening}\.\d+\b(?!\.\d)", entry.name)]
    return 2 * len(numbered) > len(listing.entries)


def _for_reranker(listing: Listing) -> tuple[str, str]:
    names = "; ".join(entry.name[:_MAX_NAME_CHARS] for entry in listing.entries[:_NAMES_RERANKED])
    return without_markup(f"{listing.document.title} - {listing.label}:"), without_markup(names)
