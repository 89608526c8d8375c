"""The two models that are fitted: a softmax over a question's rows, and a logistic regression over questions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from citelode.evidence.bm25 import Array
from citelode.evidence.rank.features import Features

_RIDGE = 0.003  # on standardized features
_LABEL_NOISE = 0.003  # an unlisted row may answer too, so one question that is far off must not sway the fit


class Listing(NamedTuple):
    """One question's chunks or pieces, and which of them hold part of an answer."""

    features: Features
    labels: Array
    weight: float
    group: str


class Outcome(NamedTuple):
    """One question's signals, and whether its evidence held part of an answer, or its guess was its own."""

    signals: Mapping[str, float]
    is_right: bool
    weight: float
    group: str


def fit_softmax(listings: Sequence[Listing], names: Sequence[str]) -> dict[str, float]:
    """The weights under which the rows that answer get the most probability together."""
    listings = [listing for listing in listings if listing.labels.any()]
    rows = np.concatenate([np.column_stack([listing.features[name] for name in names]) for listing in listings])
    labels = np.concatenate([listing.labels for listing in listings])
    offsets = np.concatenate([listing.features["prior"] for listing in listings])
    sizes = [len(listing.labels) for listing in listings]
    firsts = np.cumsum([0, *sizes[:-1]])
    owner = np.repeat(np.arange(len(listings)), sizes)
    shares = np.array([listing.weight for listing in listings], float)
    shares /= shares.sum()
    scales = rows.std(axis=0) + 1e-9
    rows = rows / scales

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        scores = rows @ weights + offsets
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[owner])
        totals = np.add.reduceat(odds, firsts)
        right = np.add.reduceat(odds * labels, firsts) + _LABEL_NOISE * totals
        errors = odds / totals[owner] - odds * (labels + _LABEL_NOISE) / right[owner]
        loss = shares @ np.log(totals / right) + _RIDGE * weights @ weights
        return loss, rows.T @ (shares[owner] * errors) + 2 * _RIDGE * weights

    weights = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scales
    return _rounded(names, weights)


def fit_logistic(outcomes: Sequence[Outcome], names: Sequence[str]) -> dict[str, float]:
    rows = np.array([[outcome.signals[name] for name in names] for outcome in outcomes])
    labels = np.array([outcome.is_right for outcome in outcomes], float)
    shares = np.array([outcome.weight for outcome in outcomes], float)
    shares /= shares.sum()
    means, scales = rows.mean(axis=0), rows.std(axis=0) + 1e-9
    rows = (rows - means) / scales

    def loss(parameters: Array) -> float:
        weights, bias = parameters[:-1], parameters[-1]
        log_odds = rows @ weights + bias
        return float(shares @ (np.logaddexp(0, log_odds) - labels * log_odds) + _RIDGE * weights @ weights)

    parameters = minimize(loss, np.zeros(len(names) + 1), method="L-BFGS-B").x
    weights = parameters[:-1] / scales
    return _rounded([*names, "bias"], [*weights, parameters[-1] - weights @ means])


def _rounded(names: Sequence[str], weights: Sequence[float]) -> dict[str, float]:
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
