"""Fit the weights of the pool, the trust, the fusion and the verdict, and report figures cross-validated by site.

    python training/ranking/fit.py MANUALS --cache FILE [--web PAGES] [--more QUESTIONS FOLDER] [--wiki QUESTIONS]
        [--public QUESTIONS] [--write]

docs/ranking.md describes the sets. The models are those that the settings name, so with CITELODE_RERANKER set to
another reranker, this adds an entry for it.
"""

import argparse
import dataclasses
import json
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path

import numpy as np
from examples import Example, examples_of
from questions import LabelledQuestion, load
from regression import Listing, Outcome, fit_logistic, fit_softmax
from stored_scorers import stored_scorers

from citelode.evidence.rank.cascade import POOL_SIZE, RankedPieces
from citelode.evidence.rank.confidence import signals
from citelode.evidence.rank.features import logistic, softmax
from citelode.evidence.rank.missing import missing_terms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.rank.weights import WEIGHTS, Mode, ModelWeights, Weights
from citelode.evidence.verdict import ANSWERED_CONFIDENCE

_PLACE = ["headings", "title", "opens_page", "opens_entry", "content", "wanted_code"]
POOL = [*_PLACE, "bm25_in_page", "bm25_near", "bm25_far", "bm25_body", "page_about", "page_lacks_name", "length"]
GUIDED_POOL = [
    *(*_PLACE, "bm25_in_page", "bm25_far"),
    *("guess_coverage", "guess_bm25_near", "guess_bm25_far", "guess_bm25_body", "guess_defined"),
]
TRUST = ["shared_terms", "shared_chunks", "coverage_at_guess"]

_PIECE = ["piece_length", "piece_wanted_code", "piece_announces", "wanted_figure"]
_RERANKED = ["score", "score_rank", "attention"]
_KEYWORDS = [*_PIECE, "keywords", "piece_terms"]
FUSION: dict[Mode, list[str]] = {
    "keywords": _KEYWORDS,
    "reranker": [*_KEYWORDS, *_RERANKED, "support", "opens_page", "opens_entry", "content", "piece_first"],
    "embedder": ["keywords", "piece_terms", "piece_length", "wanted_figure", "score"],
}
_GUIDED = [*_PIECE, "guided_keywords", "guess_piece_terms", "guess_piece_coverage"]
GUIDED_FUSION: dict[Mode, list[str]] = {"keywords": _GUIDED, "reranker": [*_GUIDED, *_RERANKED]}

_LACKS = ["missing_identifier", "missing_word", "page_lacks_name", "lacks_figure"]
CONFIDENCE: dict[Mode, list[str]] = {
    "keywords": [*_LACKS, "long_query", "best_coverage"],
    "reranker": [*_LACKS, "long_query", "wants_fact", "score", "high_score"],
    "embedder": ["best_coverage", "best_score"],
}
_GUIDED_SIGNALS = [*_LACKS, "long_query", "coverage", "guess_coverage"]
GUIDED_CONFIDENCE: dict[Mode, list[str]] = {
    "keywords": _GUIDED_SIGNALS,
    "reranker": [*_GUIDED_SIGNALS, "score", "high_score"],
}

FOLDS = 3
LISTED_CHUNKS = 300  # of a question's, by either hypothesis; the others have next to no probability
SHOWN_PROBABILITY = 0.02  # about the least for which a piece is quoted, when no budget is given
GUIDED_MISS_WEIGHT = 0.7  # where a guess misses the listed answer, what it found is often another valid one
NEAR_GUESS_WEIGHT = 0.5  # few real guesses are the exact answer to another question
UNANSWERABLE_WEIGHT = 1.5  # they are rarer in the sets than in use


def folds(rows: Sequence[Listing] | Sequence[Outcome]) -> Iterator[tuple[list, list]]:
    groups = sorted({row.group for row in rows})
    for fold in range(min(FOLDS, len(groups))):
        held_out = groups[fold::FOLDS]
        yield [row for row in rows if row.group not in held_out], [row for row in rows if row.group in held_out]


def fit_ranking(name: str, listings: list[Listing], features: list[str], depths: Sequence[int]) -> dict:
    ranks = []
    for training, held_out in folds(listings):
        weights = fit_softmax(training, features)
        for listing in held_out:
            in_order = listing.labels[np.argsort(-softmax(listing.features, weights))]
            ranks.append(in_order.argmax() if in_order.any() else np.inf)
    rates = ", ".join(f"{np.mean(np.array(ranks) < depth):.0%} in the best {depth}" for depth in depths)
    print(f"{name}: of {len(ranks)} answers, {rates}", flush=True)
    return fit_softmax(listings, features)


def fit_decision(name: str, outcomes: list[Outcome], names: list[str]) -> dict:
    accepted: dict[bool, list[bool]] = {True: [], False: []}
    for training, held_out in folds(outcomes):
        weights = fit_logistic(training, names)
        for outcome in held_out:
            accepted[outcome.is_right].append(logistic(outcome.signals, weights) >= ANSWERED_CONFIDENCE)
    print(f"{name}: accepts {np.mean(accepted[True]):.0%} of the right, {np.mean(accepted[False]):.0%} of the wrong")
    return fit_logistic(outcomes, names)


def fit_pool(examples: Sequence[Example]) -> Weights:
    """The weights that need no model."""
    listings = {
        guess: [each.chunk_listing(LISTED_CHUNKS) for each in examples if each.guess == guess and each.question.answers]
        for guess in ("none", "good", "stale")
    }
    pool = fit_ranking("pool", listings["none"], POOL, [1, POOL_SIZE])
    guided_pool = fit_ranking("guided pool", listings["good"] + listings["stale"], GUIDED_POOL, [1, POOL_SIZE * 2 // 3])
    weights = dataclasses.replace(WEIGHTS, pool=pool, guided_pool=guided_pool)
    outcomes = [
        Outcome(each.candidates.agreement(weights), each.guess == "good", 1, each.question.group)
        for each in examples
        if each.guess in ("good", "other")
    ]
    return dataclasses.replace(weights, trust=fit_decision("trust", outcomes, TRUST))


def fit_model(mode: Mode, examples: Sequence[Example], scorers: Scorers, weights: Weights) -> ModelWeights:
    """The weights of the one model in `scorers`. Its thresholds stay those of its entry, or of the default model."""
    rankings: list[tuple[Example, RankedPieces, Listing]] = []
    for example in examples:
        is_for_it = mode == "keywords" or scorers.model_for(example.candidates.query)
        if is_for_it and example.guess != "other":
            ranked = example.candidates.ranked(POOL_SIZE, scorers, ScoreCache(), weights)
            if ranked:
                rankings.append((example, ranked, example.piece_listing(ranked)))

    def listings(*guesses: str) -> list[Listing]:
        return [listing for each, _, listing in rankings if each.guess in guesses and each.question.answers]

    fusion = fit_ranking(mode, listings("none"), FUSION[mode], [1, 5, 20])
    if mode in GUIDED_FUSION:
        guided_fusion = fit_ranking(f"guided {mode}", listings("good", "stale"), GUIDED_FUSION[mode], [1, 5, 20])
    else:  # the questions that the embedder ranks have no guess in their own language, so keywords' weights serve
        guided_fusion = {**weights.for_model(None).guided_fusion, "score": round(fusion["score"] / 2, 3)}
    model = dataclasses.replace(rankings[0][1].weights, fusion=fusion, guided_fusion=guided_fusion)

    alone, guided = [], []
    for example, ranked, listing in rankings:
        outcome = outcome_of(example, dataclasses.replace(ranked, weights=model), listing, scorers)
        if example.guess == "none":
            alone.append(outcome)
        else:
            rarity = NEAR_GUESS_WEIGHT if example.guess == "near" else 1
            guided.append(outcome._replace(weight=outcome.weight * ranked.trust * rarity))
    confidence = fit_decision(f"{mode}'s verdict", alone, CONFIDENCE[mode])
    if mode in GUIDED_CONFIDENCE:
        guided_confidence = fit_decision(f"guided {mode}'s verdict", guided, GUIDED_CONFIDENCE[mode])
    else:
        guided_confidence = confidence
    return dataclasses.replace(model, confidence=confidence, guided_confidence=guided_confidence)


def outcome_of(example: Example, ranked: RankedPieces, listing: Listing, scorers: Scorers) -> Outcome:
    missing = missing_terms(ranked.query, example.candidates.pages, scorers.is_english_word)
    found = bool(ranked.probabilities @ listing.labels >= SHOWN_PROBABILITY)
    weight = listing.weight
    if not example.question.answers:
        weight *= UNANSWERABLE_WEIGHT
    elif not found and example.guess != "none":
        weight *= GUIDED_MISS_WEIGHT
    return Outcome(signals(ranked, missing), found, weight, listing.group)


def fit(questions: Sequence[LabelledQuestion], scorers: Scorers) -> Weights:
    examples = list(examples_of(questions))
    weights = fit_pool(examples)
    for mode, name, one_model in [
        ("keywords", "keywords", Scorers()),
        ("reranker", scorers.reranker.name, Scorers(reranker=scorers.reranker)),
        ("embedder", scorers.embedder.name, Scorers(embedder=scorers.embedder)),
    ]:
        model = fit_model(mode, examples, one_model, weights)
        weights = dataclasses.replace(weights, models={**weights.models, name: model})
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manuals", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="where the models' scores are kept")
    parser.add_argument("--web", type=Path)
    parser.add_argument("--more", type=Path, nargs=2)
    parser.add_argument("--wiki", type=Path)
    parser.add_argument("--public", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()

    questions = load(options.manuals, options.web, options.more, options.wiki, options.public)
    text = json.dumps(dataclasses.asdict(fit(questions, stored_scorers(options.cache))), indent=2) + "\n"
    if options.write:
        Path(str(resources.files("citelode.evidence.rank") / "weights.json")).write_text(text)
    else:
        print(text)


if __name__ == "__main__":
    main()
