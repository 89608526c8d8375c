"""Judge whether the pages answer the question, and if not, say why and what to try."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from citelode.core.text import one_line
from citelode.evidence.languages import name_of
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.cascade import RankedPieces
from citelode.evidence.rank.confidence import confidence, has_plain_answer, relevant
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.missing import MissingTerm, WordRank, missing_terms
from citelode.evidence.rank.weights import Weights
from citelode.evidence.result import Verdict, count_of

ANSWERED_CONFIDENCE = 0.6
_NOT_FOUND_CONFIDENCE = 0.1
_NO_TRACE_CONFIDENCE = 0.04
_MAX_TERMS_NAMED = 3
_MAX_TERM_CHARS = 40
_MAX_PART_CHARS = 60
_MAX_LOOK_UP_WORDS = 14  # a longer question may quote the user's own names, as an error message does


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    confidence: float
    """The probability that the best passages answer the question."""
    missing_terms: tuple[str, ...] = ()
    advice: str = ""
    turns_on_missing: bool = False
    """Whether the question is so short that a missing name is probably its subject."""


def judge(
    queries: Sequence[RankingQuery],
    rankings: Sequence[RankedPieces],
    pages: Sequence[PageTerms],
    word_rank: WordRank | None,
    weights: Weights,
) -> Judgement:
    """`queries[0]` is the question itself. A query has no ranking if no chunk was worth a look."""
    if not pages:
        return Judgement("not_found", 0, advice="there was no text to look in. Try other words or sources.")
    missing = {query: missing_terms(query, pages, word_rank) for query in queries}
    confidences = dict.fromkeys(queries, 0.0)
    bearing = [ranked for ranked in rankings if relevant(ranked).any()]
    chunk_count = sum(len(page.body) for page in pages)
    for ranked in bearing:
        probability = confidence(ranked, missing[ranked.query], chunk_count, weights)
        if has_plain_answer(ranked) and not missing[ranked.query]:
            probability = max(probability, ANSWERED_CONFIDENCE)
        confidences[ranked.query] = probability

    # One wording that is answered is enough, but all of the parts are needed.
    wordings = [query for query in queries if not query.is_part]
    parts = [query for query in queries if query.is_part]
    weakest_part = min(parts, key=confidences.__getitem__, default=None)
    overall = max(confidences[query] for query in wordings)
    if weakest_part:
        overall = max(overall, confidences[weakest_part])
    unanswered_part = weakest_part if weakest_part and confidences[weakest_part] < _NO_TRACE_CONFIDENCE else None

    question = queries[0]
    verdict: Verdict = "uncertain"
    lacks_subject = _lacks_subject(question, missing[question])
    terms = tuple(term.text for term in missing[question])
    found_identifiers = set(question.identifiers) - set(terms)
    if not bearing or (lacks_subject and overall < _NOT_FOUND_CONFIDENCE and not found_identifiers):
        verdict = "not_found"
    elif overall >= ANSWERED_CONFIDENCE and not unanswered_part and not lacks_subject:
        verdict = "answered"

    if verdict == "answered":
        return Judgement(verdict, overall, terms)
    advice = _advice(verdict, wordings, pages, missing[question], unanswered_part)
    at_most = _NOT_FOUND_CONFIDENCE if lacks_subject else ANSWERED_CONFIDENCE
    turns_on_missing = _has_name(missing[question]) and _is_short(question)
    return Judgement(verdict, min(overall, at_most), terms, advice, turns_on_missing)


def _lacks_subject(question: RankingQuery, missing: Sequence[MissingTerm]) -> bool:
    """A short question about an identifier is not answered by text about another, however alike it reads."""
    return _is_short(question) and any(term.is_identifier for term in missing)


def _has_name(missing: Sequence[MissingTerm]) -> bool:
    return any(term.kind != "word" for term in missing)


def _is_short(question: RankingQuery) -> bool:
    return len(question.text.split()) <= _MAX_LOOK_UP_WORDS


def _advice(
    verdict: Verdict,
    wordings: Sequence[RankingQuery],
    pages: Sequence[PageTerms],
    missing: Sequence[MissingTerm],
    unanswered_part: RankingQuery | None,
) -> str:
    languages = Counter(page.document.language for page in pages)
    if not any(query.language in languages for query in wordings):
        language = name_of(languages.most_common(1)[0][0])
        subject = "these pages are" if len(pages) > 1 else "this page is"
        return f"{subject} in {language}: ask in {language} too."
    if _has_name(missing):
        return f"{_absence(missing, len(pages))}. Check the name and version, or try other sources."
    if missing:
        return f"{_absence(missing, len(pages))}. Try other words or sources."
    if verdict == "not_found":
        return "no passage bears on the question. Try other words or sources."
    if unanswered_part:
        return f'nothing bears on "{one_line(unanswered_part.text, _MAX_PART_CHARS)}". Ask that by itself.'
    return "these passages may not answer it. If not, try other words or sources."


def _absence(terms: Sequence[MissingTerm], page_count: int) -> str:
    names = ", ".join(f"`{one_line(term.text, _MAX_TERM_CHARS)}`" for term in terms[:_MAX_TERMS_NAMED])
    verb = "is" if len(terms) == 1 else "are"
    if page_count == 1:
        return f"{names} {verb} not in the page"
    return f"{names} {verb} in none of the {count_of(page_count, 'page')}"
