"""Fit the weights of the pool, the fusion and the verdict, and report figures cross-validated by manual.

    python training/ranking/fit.py MANUALS --cache FILE [--wiki QUESTIONS] [--public QUESTIONS] [--write]

MANUALS is the folder that training/questions/manuals.sh fills. docs/ranking.md describes the other two sets. Only
every second question of those is used, which leaves the rest for checking.
"""

import argparse
import dataclasses
import json
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path

import numpy as np
from questions import Question, questions_over_files, questions_over_texts, read_lines
from regression import Listing, Outcome, fit_logistic, fit_softmax, predicted
from stored_scorers import stored_scorers

from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.units import Units
from citelode.evidence.pack.length import DEFAULT_MAX_CHARS
from citelode.evidence.question import queries_of
from citelode.evidence.rank.cascade import POOL_SIZES, RankedPieces, rank
from citelode.evidence.rank.confidence import signals
from citelode.evidence.rank.features import chunk_features, weighted_sum
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.missing import missing_terms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.rank.weights import Mode, Weights
from citelode.evidence.verdict import ANSWERED_CONFIDENCE

POOL_FEATURES = [
    *("bm25_in_page", "bm25_near", "bm25_far", "headings", "title", "phrases"),
    *("length", "opens_page", "opens_entry", "no_sentence", "content", "wanted_code"),
]
_COMMON = ["keywords", "piece_terms", "piece_length", "piece_wanted_code", "wanted_figure"]
_RERANKED = [*_COMMON, "opens_page", "logit", "logit_rank", "support", "attention"]
FUSION_FEATURES: dict[Mode, list[str]] = {
    "keywords": _COMMON,
    "reranker": _RERANKED,
    "embedder": ["keywords", "piece_terms", "piece_length", "wanted_figure", "cosine"],
    "both": [*_RERANKED, "cosine"],
}
_MISSING = ["missing_identifier", "missing_word"]
CONFIDENCE_SIGNALS: dict[Mode, list[str]] = {
    "keywords": [*_MISSING, "best_coverage", "long_query"],
    "reranker": [*_MISSING, "best_coverage", "long_query", "best_logit"],
    "embedder": ["best_coverage", "best_cosine"],
    "both": [*_MISSING, "best_coverage", "long_query", "wants_figure", "high_logit", "best_cosine", "logit_lead"],
}
PRIORS = {"prior": 1.0}

FOLDS = 4
OTHER_SETS_WEIGHT = 0.5
UNSURE_MISS_WEIGHT = 0.3  # where the listed answer was missed, what was found is often another valid one
SHOWN_PROBABILITY = 0.02  # about the least for which a piece is quoted, when no budget is given


class Example:
    """A question with its pages counted, ready to be ranked under any weights."""

    def __init__(self, question: Question, documents: dict[int, ChunkedPage]) -> None:
        self.question = question
        self.query = queries_of(question.text)[0]
        self.pages = []
        for search_rank, page in enumerate(question.pages):
            if id(page) not in documents:
                documents[id(page)] = ChunkedPage(page)
            if documents[id(page)].chunks:
                self.pages.append(PageTerms(documents[id(page)], self.query.terms, search_rank))

    def chunk_listing(self) -> Listing:
        texts = [page.document.text[slice(*chunk.span)] for page in self.pages for chunk in page.document.chunks]
        labels = np.array([self.question.is_answered_in(text) for text in texts])
        return Listing(chunk_features(self.pages, self.query)[0], labels, self.question.weight, self.question.group)

    def piece_listing(self, ranked: RankedPieces) -> Listing:
        """A piece is right if the least that is quoted for it holds part of an answer."""
        labels = []
        for document, piece in ranked.pieces:
            unit = Units(document, DEFAULT_MAX_CHARS, max_steps_chars=0, uncut_chars=0).around(piece)["piece"]
            labels.append(self.question.is_answered_in(" ".join(document.text[start:end] for start, end in unit)))
        return Listing(ranked.features, np.array(labels), self.question.weight, self.question.group)


def rankings(
    examples: Sequence[Example], mode: Mode, scorers: Scorers, weights: Weights
) -> Iterator[tuple[Example, RankedPieces]]:
    """The rankings of the questions that can be ranked in `mode`."""
    in_mode = {
        "keywords": Scorers(),
        "reranker": Scorers(scorers.reranker),
        "embedder": Scorers(multilingual_embedder=scorers.multilingual_embedder),
        "both": Scorers(scorers.reranker, scorers.english_embedder),
    }[mode]
    for example in examples:
        ranked = rank(example.pages, example.query, POOL_SIZES, in_mode, ScoreCache(), weights)
        if ranked and ranked.mode == mode:
            yield example, ranked


def outcome_of(example: Example, ranked: RankedPieces, listing: Listing, scorers: Scorers, weights: Weights) -> Outcome:
    word_rank = scorers.reranker.word_rank if "logit" in ranked.features else None
    missing = missing_terms(example.query, example.pages, word_rank)
    found = ranked.probabilities(weights) @ listing.labels >= SHOWN_PROBABILITY
    weight = listing.weight
    if example.question.answers and not found:
        weight *= UNSURE_MISS_WEIGHT
    return Outcome(signals(ranked, missing), bool(found), weight, listing.group)


def folds(rows: Sequence[Listing] | Sequence[Outcome]) -> Iterator[tuple[list, list]]:
    groups = sorted({row.group for row in rows})
    for fold in range(min(FOLDS, len(groups))):
        held_out = groups[fold::FOLDS]
        yield [row for row in rows if row.group not in held_out], [row for row in rows if row.group in held_out]


def fit_ranking(name: str, listings: list[Listing], features: list[str], fixed: dict, depths: Sequence[int]) -> dict:
    ranks = []
    for training, held_out in folds(listings):
        weights = fit_softmax(training, features, fixed)
        for listing in held_out:
            in_order = listing.labels[np.argsort(-weighted_sum(listing.features, weights))]
            ranks.append(in_order.argmax() if in_order.any() else np.inf)
    rates = ", ".join(f"{np.mean(np.array(ranks) < depth):.0%} in the best {depth}" for depth in depths)
    print(f"{name}: of {len(ranks)} answers, {rates}", flush=True)
    return fit_softmax(listings, features, fixed)


def fit_confidence(name: str, outcomes: list[Outcome], names: list[str]) -> dict:
    answered: dict[bool, list[bool]] = {True: [], False: []}
    for training, held_out in folds(outcomes):
        weights = fit_logistic(training, names)
        for outcome in held_out:
            answered[outcome.found].append(predicted(outcome, weights) >= ANSWERED_CONFIDENCE)
    print(f"{name}: answered for {np.mean(answered[True]):.0%} of finds, {np.mean(answered[False]):.0%} of misses")
    return fit_logistic(outcomes, names)


def fit(questions: Sequence[Question], scorers: Scorers) -> Weights:
    documents: dict[int, ChunkedPage] = {}
    examples = [Example(question, documents) for question in questions]
    chunks = [example.chunk_listing() for example in examples if example.question.answers]
    fusion: dict[Mode, dict[str, float]] = {}
    confidence: dict[Mode, dict[str, float]] = {}
    pool = fit_ranking("pool", chunks, POOL_FEATURES, PRIORS, [1, POOL_SIZES.reranked])
    weights = Weights({name: pool[name] for name in POOL_FEATURES}, fusion, confidence)

    for mode, features in FUSION_FEATURES.items():
        ranked = list(rankings(examples, mode, scorers, weights))
        listings = [example.piece_listing(ranking) for example, ranking in ranked]
        answerable = [listing for listing, (each, _) in zip(listings, ranked, strict=True) if each.question.answers]
        fusion[mode] = fit_ranking(mode, answerable, features, PRIORS, [1, 5, 20])
        outcomes = [
            outcome_of(example, ranking, listing, scorers, weights)
            for (example, ranking), listing in zip(ranked, listings, strict=True)
        ]
        confidence[mode] = fit_confidence(mode, outcomes, CONFIDENCE_SIGNALS[mode])
    return weights


def load(manuals: Path, wiki: Path | None, public: Path | None) -> list[Question]:
    rows = read_lines(Path(__file__).parent.parent / "questions" / "questions.jsonl")
    questions = list(questions_over_files(rows, manuals.resolve(), weight=1))
    if wiki:
        rows = [row for row in read_lines(wiki) if row["kind"] in ("wiki", "unanswerable")]
        questions += questions_over_files(rows[::2], wiki.resolve().parent, OTHER_SETS_WEIGHT)
    if public:
        questions += questions_over_texts(read_lines(public)[::2], public.with_name("docs.jsonl.gz"), OTHER_SETS_WEIGHT)
    return questions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manuals", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="where the models' scores are kept")
    parser.add_argument("--wiki", type=Path)
    parser.add_argument("--public", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()

    weights = fit(load(options.manuals, options.wiki, options.public), stored_scorers(options.cache))
    text = json.dumps(dataclasses.asdict(weights), indent=2) + "\n"
    if options.write:
        Path(str(resources.files("citelode.evidence.rank") / "weights.json")).write_text(text)
    else:
        print(text)


if __name__ == "__main__":
    main()
