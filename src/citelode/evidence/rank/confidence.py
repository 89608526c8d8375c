"""How probable it is that the best passages answer a query at all. Ranking only says which are the best."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from citelode.evidence.rank.cascade import RankedPieces
from citelode.evidence.rank.features import ON_SUBJECT, logistic
from citelode.evidence.rank.missing import MissingTerm

# Shares of the question's terms, with the meaning that `ModelWeights.thresholds` gives "sure" and "faint".
_SURE_COVERAGE = 0.4
_FAINT_COVERAGE = 0.15

_SHORT_QUERY_TERMS = 6  # a question with more is a long one
_MAX_MENU = 0.5  # a chunk whose `menu` feature is higher cannot be the answer


def confidence(ranked: RankedPieces, missing: Sequence[MissingTerm]) -> float:
    inputs = signals(ranked, missing)
    probability = logistic(inputs, ranked.weights.confidence)
    if ranked.trust:
        share = ranked.trust * _bearing(inputs, ranked.weights.thresholds)
        probability += share * (logistic(inputs, ranked.weights.guided_confidence) - probability)
    # What only mentions the subject of a part may well be about something else.
    return probability * math.sqrt(min(inputs["subject"] / ON_SUBJECT, 1))


def _bearing(inputs: Mapping[str, float], thresholds: Mapping[str, float]) -> float:
    """From 0 to 1, how far the text bears on the question as it was asked. What fits only the guess proves nothing."""
    if "best_score" not in inputs:
        return float(np.interp(inputs["coverage"], [_FAINT_COVERAGE, _SURE_COVERAGE], [0, 1]))
    by_model = np.interp(inputs["best_score"], [thresholds["faint"], thresholds["sure"]], [0, 1])
    return min(float(by_model), inputs["coverage"] / _FAINT_COVERAGE)


def signals(ranked: RankedPieces, missing: Sequence[MissingTerm]) -> dict[str, float]:
    """The inputs of the logistic regression. Under a feature's name is its mean where the answer probably is.

    A model alone is fooled by a page on the same subject, which seldom holds the question's rarest words, and by text
    that is about the right thing but lacks the figure.
    """
    features = ranked.features
    found = dict(zip(features, np.average(list(features.values()), axis=1, weights=ranked.probabilities), strict=True))
    found |= {
        "bias": 1.0,
        "missing_identifier": any(term.is_identifier for term in missing),
        "missing_word": any(not term.is_identifier for term in missing),
        # No one chunk holds every word of a long question, so its coverage says less.
        "long_query": math.log(max(len(ranked.query.terms) / _SHORT_QUERY_TERMS, 1)),
        "wants_fact": ranked.query.intent == "fact",
        "lacks_figure": ranked.query.wants_figure - found["wanted_figure"],
        "best_coverage": features["coverage"][_could_answer(ranked)].max(),
    }
    if "score" in features:
        found["best_score"] = features["score"][_could_answer(ranked)].max()
        # A low score says little, since a good answer may be in quite other words.
        found["high_score"] = max(found["best_score"] - ranked.weights.thresholds["high"], 0)
    return found


def relevant(ranked: RankedPieces) -> NDArray[np.bool_]:
    """Which pieces are in a chunk that bears on the query, or that might, given that another surely does."""
    features = ranked.features
    thresholds = ranked.weights.thresholds
    coverage = np.maximum(features["coverage"], features.get("guess_coverage", 0))
    if ranked.weights.mode == "keywords":
        return np.full(len(coverage), coverage.max() >= _FAINT_COVERAGE)
    sure = (features["score"] >= thresholds["sure"]) | (coverage >= _SURE_COVERAGE) | (features["unique_name"] > 0)
    return np.asarray(sure | (sure.any() & (features["score"] >= thresholds["faint"])))


def fits_guess(ranked: RankedPieces) -> bool:
    """Whether some chunk has much of the guess, and so is worth showing whatever the verdict."""
    return bool(np.max(ranked.features.get("guess_coverage", 0)) >= _SURE_COVERAGE)


def _could_answer(ranked: RankedPieces) -> NDArray[np.bool_]:
    """A line of a menu or a table of contents may match a question perfectly, and only tells where the answer is."""
    menu = ranked.features["menu"]
    return np.asarray(menu <= max(_MAX_MENU, menu.min()))
