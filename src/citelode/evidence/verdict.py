"""Judge whether the pages answer the question, and if not, say why and what to try."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from citelode.core.text import counted, one_line
from citelode.evidence.languages import name_of
from citelode.evidence.question import Question, RankingQuery
from citelode.evidence.rank.cascade import RankedPieces
from citelode.evidence.rank.confidence import confidence, fits_guess, relevant
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.missing import MissingTerm
from citelode.evidence.result import Verdict

ANSWERED_CONFIDENCE = 0.6
HOPELESS_CONFIDENCE = 0.25
"""Below it, text is hardly worth quoting, unless nothing speaks against it."""
_NOT_FOUND_CONFIDENCE = 0.1  # the most for a short question whose identifier is missing
_MAX_TERMS_NAMED = 3
_MAX_TERM_CHARS = 40
_MAX_LIBRARY_CHARS = 80
_MAX_LOOK_UP_WORDS = 14  # a longer question may quote the user's own names, as an error message does


class Judgement(NamedTuple):
    """A verdict on one question, with its grounds."""

    verdict: Verdict
    confidence: float
    """The probability that the best passages answer the question."""
    missing_terms: tuple[str, ...] = ()
    advice: str = ""
    turns_on_missing: bool = False
    """Whether the question is so short that a missing name is probably its subject."""


def judge(
    question: Question,
    rankings: Sequence[RankedPieces],
    pages: Sequence[PageTerms],
    missing: Sequence[MissingTerm],
    *,
    has_passages: bool,
) -> Judgement:
    """`rankings` are the question's own and its translation's. What only another wording found does not count."""
    query = question.query
    bearing = [ranked for ranked in rankings if relevant(ranked).any()]
    best = max((confidence(ranked, missing) for ranked in bearing), default=0)

    terms = tuple(term.text for term in missing)
    # A short question about an identifier is not answered by text about another, however alike it reads.
    lacks_identifier = _is_short(query) and any(term.is_identifier for term in missing)
    if best >= ANSWERED_CONFIDENCE and query.has_subject and not lacks_identifier:
        return Judgement("answered", best, terms)

    is_hopeless = lacks_identifier and best < HOPELESS_CONFIDENCE and set(terms) >= set(query.identifiers)
    is_worth_showing = has_passages and (not is_hopeless or any(map(fits_guess, rankings)))
    verdict: Verdict = "uncertain" if is_worth_showing else "not_found"
    at_most = _NOT_FOUND_CONFIDENCE if lacks_identifier else ANSWERED_CONFIDENCE
    advice = _advice(verdict, question, pages, missing)
    return Judgement(verdict, min(best, at_most), terms, advice, _has_name(missing) and _is_short(query))


def _has_name(missing: Sequence[MissingTerm]) -> bool:
    return any(term.kind != "word" for term in missing)


def _is_short(question: RankingQuery) -> bool:
    return len(question.text.split()) <= _MAX_LOOK_UP_WORDS


def _advice(verdict: Verdict, question: Question, pages: Sequence[PageTerms], missing: Sequence[MissingTerm]) -> str:
    if not question.query.has_subject:
        return "the question does not say what it is about. Ask again with the name."
    languages = Counter(page.document.language for page in pages)
    if not any(query.language in languages for query in question.queries):
        language = name_of(languages.most_common(1)[0][0])
        subject = "these pages are" if len(pages) > 1 else "this page is"
        return f"{subject} in {language}: give `expect` in {language}."
    if _has_name(missing):
        return f"{_absence(missing, pages)}. Check the name and version, or try other sources."
    if missing:
        return f"{_absence(missing, pages)}. Try other words or sources."
    if verdict == "not_found":
        return "no passage bears on the question. Try other words or sources."
    return "these passages may not answer it. If not, try other words or sources."


def _absence(terms: Sequence[MissingTerm], pages: Sequence[PageTerms]) -> str:
    names = ", ".join(f"`{one_line(term.text, _MAX_TERM_CHARS)}`" for term in terms[:_MAX_TERMS_NAMED])
    verb = "is" if len(terms) == 1 else "are"
    if library := max(page.document.page.library for page in pages):  # all of which was looked through
        return f"{names} {verb} not in {one_line(library, _MAX_LIBRARY_CHARS)}"
    if len(pages) == 1:
        return f"{names} {verb} not in the page"
    return f"{names} {verb} in none of the {counted(len(pages), 'page')}"
