"""Choose the list that a request asks for, by how much of the request its entries and their surroundings hold."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from citelode.evidence.answer import Answer
from citelode.evidence.bm25 import Array, idf
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.text import without_markup
from citelode.evidence.lists.entries import Listing, lists_in, releases_between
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
_ALL = re.compile(r"\b(all|every|(?<!\ba )list|enumerate)\b", re.IGNORECASE)
_VERSION = re.compile(r"\d\.\d")
_PLURAL = re.compile(r"\b(every|[a-z]{2,}[^\Wsui]s)\b", re.IGNORECASE)
_REQUEST_WORDS = re.compile(
    r"\b(lists?|all|every|each|give|show|short|brief(ly)?|full|complete|possible|available|chapter|section)\b",
    re.IGNORECASE,
)

_PAGES_SEARCHED = 3
_LISTS_RERANKED = 8
_NAMES_RERANKED = 8
_MAX_NAME_CHARS = 40
_BODY_CHARS = 1500  # further into an entry, a word no longer says what kind of thing the entry is
_MIN_NARROWED_ENTRIES = 12  # a shorter list is better given whole
_AMPLE_ENTRIES = 12
_USUAL_ENTRY_CHARS = 500
_INSIDE_A_NAME = 0.4  # the count of `limit` in `LimitExcept`. A synonym has less

# What a term counts for, against one that is in every entry's name or in the list's own heading.
_IN_BODIES = 0.6
_FURTHER_UP = 0.7
_CRITERION = 0.9  # it chose the entries, by their bodies
# A list's score is the share of the request that it holds, plus these.
_LABEL_WEIGHT = 0.3  # times the share that its own heading and lead-in hold
_RANKING_WEIGHT = 0.8  # times the probability that ranking gives to its text
_LOGIT_WEIGHT = 0.07
_SIZE_WEIGHT = 0.25  # for each e-fold of entries, since two or three share a word by chance
_BULK_WEIGHT = -0.4  # for each e-fold of an entry's length: a page's chapters hold everything, and list nothing
_NARROWED_BY_BODIES = -0.15
_OUTLINE = -0.25  # for a list that is all of its page
_OUTLINE_SHARE = 0.8
_EXCESS_WEIGHT = -0.15
_MANY_ENTRIES = 30
_SUBSECTIONS = 0.5
_MIN_SCORE = 1.3
_MIN_SCORE_FOR_ALL = 1.0  # where a list is asked for in so many words


def wants_overview(request: str) -> bool:
    return bool(_OVERVIEW.search(request))


def topic_of(request: str) -> str:
    """A request without the words that ask for an overview, which no page need have."""
    return _OVERVIEW.sub("", request).strip() or request


def asks_for_all(query: RankingQuery) -> bool:
    """Whether a request is for every one of a kind. "How do I list all branches?" is not."""
    is_other = query.wants_steps or query.intent in ("method", "error")
    return not is_other and bool(_ALL.search(query.text) and _PLURAL.search(query.text))


def best_listing(
    request: str, query: RankingQuery, pages: Sequence[PageTerms], found: Answer, scorers: Scorers, cache: ScoreCache
) -> Listing | None:
    """The list or overview that `request` asks for, if any. `found`, the answer to `query`, tells where to look."""
    is_overview = wants_overview(request)
    is_list = asks_for_all(query) or (query.intent == "list" and not query.wants_steps)
    asks_changes = query.wants_changes and _VERSION.search(request)
    if not pages or not (is_overview or is_list or asks_changes):
        return None
    weights = _term_weights(query.text, pages)
    likelihoods = defaultdict[ChunkedPage, float](float)
    for (document, _), probability in found.pieces.items():
        likelihoods[document] += probability
    likeliest = sorted(pages, key=lambda page: -likelihoods[page.document] - page.in_name @ weights)[:_PAGES_SEARCHED]
    for page in likeliest if asks_changes else ():
        if releases := releases_between(request, page.document):
            return releases
    if not found.pieces or not (is_overview or is_list):
        return None

    scored = [pair for page in likeliest for pair in _scored(page, weights, found, is_overview=is_overview)]
    number = _NUMBERED_SECTION.search(query.text) if is_overview else None
    if number:
        scored = [(score + _MIN_SCORE, listing) for score, listing in scored if _is_section(listing, number[1])]
    else:  # a menu serves only as a chapter's table of contents
        scored = [pair for pair in scored if not pair[1].document.is_boilerplate(pair[1].entries[0].leaf)]

    best = sorted(scored, key=lambda pair: -pair[0])[:_LISTS_RERANKED]
    scores = np.array([score for score, _ in best])
    if scorers.reranker and scorers.model_for(query) is scorers.reranker and not is_overview:
        passages = [_for_reranker(listing) for _, listing in best]
        scores += _LOGIT_WEIGHT * np.array(
            [each.logit for each in cache.rerank(scorers.reranker, query.text, passages)]
        )
    bar = _MIN_SCORE_FOR_ALL if asks_for_all(query) else _MIN_SCORE
    return best[scores.argmax()][1] if best and scores.max() >= bar else None


def _term_weights(request: str, pages: Sequence[PageTerms]) -> Array:
    """Each term's share of what the request is about. A word that no page has tells no list from another."""
    asked = terms_of(_REQUEST_WORDS.sub("", _NUMBERED_SECTION.sub("", request)))
    counts = np.concatenate([page.in_context + page.in_name for page in pages])
    weights = idf(counts) * np.isin(pages[0].terms, asked) * counts.any(axis=0)
    return np.asarray(weights / (weights.sum() or 1))


def _is_section(listing: Listing, number: str) -> bool:
    """Whether a list is the subsections of the section with this number."""
    opening = rf"\W*(?:[A-Za-z]+ )?{re.escape(number)}"
    if listing.place.kind == "heading" and re.match(rf"{opening}\b(?!\.\d)", "".join(listing.place.headings[-1:])):
        return True
    numbered = [entry for entry in listing.entries if re.match(rf"{opening}\.\d+\b(?!\.\d)", entry.name)]
    return 2 * len(numbered) > len(listing.entries)


def _scored(page: PageTerms, weights: Array, found: Answer, *, is_overview: bool) -> Iterator[tuple[float, Listing]]:
    """Each list of a page, and of each long one, the entries that have one of the request's words."""
    listings = lists_in(page.document, across_sections=not is_overview)
    if not listings:
        return
    in_labels = page.in_texts([_label(listing) for listing in listings]) >= 1
    further_up = page.in_texts([" ".join(listing.place.headings) for listing in listings]) + page.in_name >= 1
    entries = [entry for listing in listings for entry in listing.entries]
    bodies = [(entry.body_start, min(entry.end, entry.body_start + _BODY_CHARS)) for entry in entries]
    held = np.maximum(
        page.in_texts([entry.name for entry in entries]) >= _INSIDE_A_NAME, _IN_BODIES * (page.within(bodies) >= 1)
    )
    held_by_list = np.split(held, np.cumsum([len(listing.entries) for listing in listings])[:-1])
    pieces = [(piece.start, share) for (document, piece), share in found.pieces.items() if document is page.document]
    piece_starts, probabilities = np.array(pieces).reshape(-1, 2).T

    for whole, in_label, above, rows in zip(listings, in_labels, further_up, held_by_list, strict=True):
        around = np.maximum(in_label, _FURTHER_UP * above)
        selections = {"": np.ones(len(rows), bool)}
        if len(rows) >= _MIN_NARROWED_ENTRIES and not is_overview:
            for term in np.flatnonzero(weights * ~in_label).tolist():
                # Where several names have the word, an entry that only mentions it is not one of the kind.
                by_name = rows[:, term] == 1
                selections[page.terms[term]] = by_name if by_name.sum() > 2 else rows[:, term] > 0
        for word, is_chosen in selections.items():
            if is_chosen.sum() < 2:
                continue
            listing = whole._replace(entries=list(itertools.compress(whole.entries, is_chosen)), having=word)
            spans = np.array([(entry.start, entry.end) for entry in listing.entries])
            bulk = math.log(max(np.diff(spans).mean() / _USUAL_ENTRY_CHARS, 1))
            is_outline = not word and np.diff(spans).sum() > _OUTLINE_SHARE * len(page.document.text)
            if not word:  # ranking often points at the paragraph before
                spans[0, 0] = page.document.leaves[max(listing.entries[0].leaf.index - 1, 0)].start
            is_inside = np.searchsorted(spans.ravel(), piece_starts, "right") % 2 == 1
            is_criterion = np.array(page.terms) == word
            coverage = np.max([around, rows[is_chosen].mean(axis=0), _CRITERION * is_criterion], axis=0)
            score = (coverage + _LABEL_WEIGHT * in_label) @ weights
            score += _RANKING_WEIGHT * probabilities[is_inside].sum() * (1 - is_overview / 2)
            score += _SIZE_WEIGHT * math.log(min(len(spans), _AMPLE_ENTRIES)) * (1 - is_overview / 2)
            if is_overview:
                score += _SUBSECTIONS * (listing.place.kind == "heading")
            else:
                score += _OUTLINE * is_outline + _EXCESS_WEIGHT * math.log(max(len(spans) / _MANY_ENTRIES, 1))
                is_by_name = word and rows[is_chosen][:, is_criterion].min() == 1
                score += (
                    _BULK_WEIGHT * bulk / 2 if is_by_name else _BULK_WEIGHT * bulk + _NARROWED_BY_BODIES * bool(word)
                )
            yield score, listing


def _label(listing: Listing) -> str:
    """What the page calls a list: its heading, and what leads into it."""
    lines = [listing.document.text[slice(*span)] for span in listing.introduction if listing.place.kind != "heading"]
    return " ".join([*listing.place.headings[-1:], *lines])


def _for_reranker(listing: Listing) -> tuple[str, str]:
    names = "; ".join(entry.name[:_MAX_NAME_CHARS] for entry in listing.entries[:_NAMES_RERANKED])
    return without_markup(f"{listing.document.title} - {_label(listing)}:"), without_markup(names)
