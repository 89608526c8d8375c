"""Judge a part by the words that set it apart from the other parts.

Parts share most of their words, so the answer to one reads like an answer to each. "The default timeout is 900" scores
well for "credential cache encryption" too. What tells them apart is whether a passage has the part's own words.
"""

import bisect
import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from citelode.evidence.answer import Answer
from citelode.evidence.bm25 import matched_weight, term_shares
from citelode.evidence.chunks.leaves import is_label
from citelode.evidence.question import Question
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.verdict import ANSWERED_CONFIDENCE

# A page shows these things without naming them, and these verbs are only the asker's way to put a question.
_FORM_WORDS = frozenset(
    {"signature", "syntax", "usage", "example", "since", "version", "added"}
    | {"mean", "fix", "happen", "happens", "cause", "causes", "work", "works", "use", "used", "need", "needed", "get"}
)

_OWN_WORDS_PRIOR = 3  # log-odds for a passage that has all of them
# A part is answered if its confidence and the share of its own words in its passages come to this together. So it needs
# some of those words however confident it is. A part is terser than a question, and so may be less confident.
_MIN_CONFIDENCE_AND_COVERAGE = 1.1
_MIN_CONFIDENCE = 0.3

_LEAD_CHUNKS = 4  # a page's lead is its first few chunks of main content
_MAX_CHUNKS_BEFORE_LEAD = 80  # of menus
_MIN_LEAD_COVERAGE = 0.25  # of the part's words, without which a sentence of the lead is left out
_LEAD_PROBABILITY = 0.6  # for a sentence that has all the words


def own_terms(question: Question, questions: Sequence[Question]) -> list[str]:
    """The terms of a part that some other part lacks. A name is its own even if it is inside the others' names."""
    query = question.query
    shared = set.intersection(*({*each.query.terms} - {*query.names} | {*each.query.names} for each in questions))
    # A page puts `push` under `Heap`, and seldom writes `Heap::push`. Both words are terms by themselves.
    return [term for term in query.terms if term not in shared and term not in _FORM_WORDS and "::" not in term]


def with_subjects(questions: Sequence[Question], pages: Sequence[PageTerms]) -> list[Question]:
    """The parts, each with the names that a passage must be about to count for it."""
    owns = [own_terms(question, questions) for question in questions]
    subjects = [_names_among(own, question, pages) for question, own in zip(questions, owns, strict=True)]
    # Where other parts are about named things, the one word that a part has in place of a name is a name too.
    of_named_parts = {term for own, subject in zip(owns, subjects, strict=True) if subject for term in own}
    for own, subject in zip(owns, subjects, strict=True):
        in_place = [term for term in own if term not in of_named_parts]
        if of_named_parts and len(in_place) == 1:
            subject += in_place
    return [dataclasses.replace(each, subject=tuple(names)) for each, names in zip(questions, subjects, strict=True)]


def _names_among(terms: Sequence[str], question: Question, pages: Sequence[PageTerms]) -> list[str]:
    """Those that are spelled as names or calls. A name in lower case shows itself by having a page."""
    spelled = [term for term in terms if term in question.query.names or f"{term}(" in question.text.lower()]
    return spelled or [term for term in terms if page_named(term, pages)]


def page_named(term: str, pages: Sequence[PageTerms]) -> PageTerms | None:
    """The first page that has a term in both its title and its address."""
    column = pages[0].terms.index(term) if pages else 0
    return next((page for page in pages if min(page.in_title[column], page.in_address[column]) >= 1), None)


def contrasted(found: Answer, subject: Sequence[str], own: Sequence[str], pages: Sequence[PageTerms]) -> Answer:
    """An answer with its pieces weighed, and its verdict reached, by whether they have the part's `own` terms.

    A piece must be about the `subject`, and its chunk must have the others, which name the attribute.
    """
    if not found.pieces:
        return found
    attribute = [term for term in own if term not in subject]
    weights = term_shares(np.concatenate([page.in_context for page in pages]), pages[0].mask(attribute))
    is_subject = pages[0].mask(subject)
    page_of = {page.document: page for page in pages}
    shares = []
    for document, piece in found.pieces:
        page = page_of[document]
        row = bisect.bisect_right(document.chunks, piece.start, key=lambda chunk: chunk.start) - 1
        # A name in a link or in another sentence nearby does not make a sentence be about it.
        in_sentence = page.within([piece.span])[0] * (not is_label(document.text, piece.leaf))
        in_sight = page.in_context[row] - page.body[row] + page.defined[row] + page.in_name + in_sentence
        is_about = not subject or in_sight[is_subject].max() >= 1
        shares.append(is_about * (matched_weight(page.in_context[row] + page.in_name, weights) if attribute else 1))
    coverage = np.array(shares)
    odds = np.array(list(found.pieces.values())) * np.exp(_OWN_WORDS_PRIOR * coverage)
    probabilities = odds / odds.sum()

    judgement = found.judgement
    bar = max(_MIN_CONFIDENCE_AND_COVERAGE - coverage @ probabilities, _MIN_CONFIDENCE)
    if judgement.confidence >= bar and not judgement.turns_on_missing:
        confidence = max(judgement.confidence, ANSWERED_CONFIDENCE)
        judgement = judgement._replace(verdict="answered", confidence=confidence, advice="")
    elif judgement.verdict == "answered":
        judgement = judgement._replace(verdict="uncertain", confidence=_MIN_CONFIDENCE)
    return found._replace(judgement=judgement, pieces=dict(zip(found.pieces, probabilities.tolist(), strict=True)))


def with_lead(found: Answer, question: Question, page: PageTerms) -> Answer:
    """Add the sentences at the top of the page that a part is about, if they have its words.

    That is where a page sums up its subject. Ranking misses them, since the subject's name is all over the page.
    """
    is_asked = page.mask(question.terms) * (page.in_name < 1)
    document = page.document
    chunks = [chunk for chunk in document.chunks[:_MAX_CHUNKS_BEFORE_LEAD] if not document.is_boilerplate(chunk.leaf)]
    lead = [piece for chunk in chunks[:_LEAD_CHUNKS] for piece in document.pieces(chunk)]
    lead = [piece for piece in lead if not is_label(document.text, piece.leaf)]
    if not lead:
        return found
    coverage = matched_weight(page.within([piece.span for piece in lead]), is_asked / max(is_asked.sum(), 1))
    best = document, lead[coverage.argmax()]
    if coverage.max() < _MIN_LEAD_COVERAGE:
        return found
    gain = _LEAD_PROBABILITY * math.sqrt(coverage.max())
    judgement = found.judgement if found.pieces else found.judgement._replace(verdict="uncertain")
    return found._replace(judgement=judgement, pieces={**found.pieces, best: found.pieces.get(best, 0) + gain})
