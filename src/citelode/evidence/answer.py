"""Rank and judge one question, with its guess and its other wordings, over a set of pages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citelode.evidence.chunks.document import PagePiece
from citelode.evidence.question import Question, RankingQuery
from citelode.evidence.rank.cascade import Candidates, RankedPieces
from citelode.evidence.rank.confidence import relevant
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.missing import missing_terms, typos_in
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.rank.weights import WEIGHTS
from citelode.evidence.verdict import Judgement, judge

_WORDING_POOL_SIZE = 12  # there may be nine wordings, and the models read a pool for each
_WORDINGS_SHARE = 0.5  # what the other wordings' passages weigh together, where the question's weigh 1


class Answer(NamedTuple):
    """What the pages hold for one question, before any of it is packed."""

    judgement: Judgement
    pieces: Mapping[PagePiece, float]
    """The pieces that bear on the question, each with the probability that the answer is there."""
    is_reranked: bool = False
    """Whether a neural model took part."""
    trust: float = 0
    """The probability that a guess on the question's subject guided the ranking."""
    notes: Sequence[str] = ()
    """What the reader must be told whatever the verdict, such as that a word was taken for a typo."""


def answer(
    question: Question, pages: Sequence[PageTerms], scorers: Scorers, cache: ScoreCache, pool_size: int
) -> Answer:
    """The pages must have been counted for at least `question.terms`."""
    if not pages or not question.query.terms:
        advice = "there was no text to look in. Try other words or sources."
        return Answer(Judgement("not_found", 0, advice=advice), {})

    typos = typos_in(question, pages, scorers.is_english_word)
    if typos:
        question = question.corrected(typos)
        pages = [PageTerms(page.document, question.terms, page.search_rank) for page in pages]

    def ranking(query: RankingQuery, guess: RankingQuery | None, size: int) -> list[RankedPieces]:
        """One ranking, or none if no chunk is worth a look."""
        ranked = Candidates(pages, query, guess, question.subject).ranked(size, scorers, cache, WEIGHTS)
        return [ranked] if ranked else []

    # The guess, or else another wording, guides the question's own ranking. Only so can it raise the confidence.
    guide = next((hint for hint in question.queries[1:] if hint.language == question.language), None)
    translation = _translation(question, pages, scorers, cache)
    judged = ranking(translation, None, pool_size) if translation else []
    if not translation or any(page.document.language == question.language for page in pages):
        judged += ranking(question.query, guide, pool_size)

    # Wordings may ask for more than the question does, so they also add passages of their own. So does a guess in
    # another language that no embedder vouches for.
    others = [*question.wordings, *([question.guess] if question.guess and question.guess is not guide else [])]
    size = min(_WORDING_POOL_SIZE, pool_size)
    added = [ranked for other in others if other is not translation for ranked in ranking(other, None, size)]
    pieces = _relevant_pieces(judged, 1) + _relevant_pieces(added, _WORDINGS_SHARE)

    missing = missing_terms(question.query, pages, scorers.is_english_word)
    judgement = judge(question, judged, pages, missing, has_passages=bool(pieces))
    notes = [f"read `{typed}` as `{meant}`" for typed, meant in typos.items()]
    is_reranked = any(ranked.weights.mode != "keywords" for ranked in judged or added)
    trust = 1 if translation else max((ranked.trust for ranked in judged), default=0)
    return Answer(judgement, pieces, is_reranked, trust, notes)


def _translation(
    question: Question, pages: Sequence[PageTerms], scorers: Scorers, cache: ScoreCache
) -> RankingQuery | None:
    """The guess or wording, in the language of some page, that means the same as a question in another language."""
    languages = {page.document.language for page in pages} - {question.language}
    hints = [hint for hint in question.queries if hint.language in languages]
    if not hints or not scorers.embedder:
        return None
    cosines = cache.cosines(scorers.embedder, question.text, [hint.text for hint in hints])
    is_alike = cosines.max() >= WEIGHTS.for_model(scorers.embedder).thresholds["translation"]
    return hints[cosines.argmax()] if is_alike else None


def _relevant_pieces(rankings: Sequence[RankedPieces], total: float) -> Counter[PagePiece]:
    """The pieces that bear on any of some rankings, which share `total` of probability evenly."""
    pieces = Counter[PagePiece]()
    for ranked in rankings:
        probabilities = ranked.probabilities * relevant(ranked) * total / len(rankings)
        pieces.update(dict(zip(ranked.pieces, probabilities.tolist(), strict=True)))
    return +pieces  # without those at zero
