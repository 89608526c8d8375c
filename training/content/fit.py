"""Learn the vocabulary and the trees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import lightgbm
import numpy as np
from examples import Example

from citelode.convert.html.content.bags import Array
from citelode.convert.html.content.forest import LEAVES, Forest
from citelode.convert.html.content.vocabulary import Vocabulary

TREES = 300
PARAMETERS = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.08,
    "feature_fraction": 0.15,
    "min_data_in_leaf": 100,
    "lambda_l2": 50,
    "max_bin": 63,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
MIN_WEIGHT = 1.5
"""Blocks that weigh less are sampled, and given this weight. Most of a page is menu entries."""
NAME_SITES, TEXT_SITES = 5, 12
"""A word is learned only if this many sites use it, so that none is learned from one site's habits."""
USUAL_NAME_RATE, USUAL_TEXT_RATE = 0.3, 0.45
"""How much of what the average word covers is main content. A word's weight is its difference from this."""
SMOOTHING = 5
"""Each word starts with this many sites' worth of evidence that it means nothing."""


def learn_vocabulary(examples: Sequence[Example]) -> Vocabulary:
    return Vocabulary(
        _word_weights([(example.site, example.name_rates) for example in examples], NAME_SITES, usual=USUAL_NAME_RATE),
        _word_weights([(example.site, example.word_rates) for example in examples], TEXT_SITES, usual=USUAL_TEXT_RATE),
    )


def _word_weights(pages: list[tuple[str, dict[str, float]]], fewest: int, usual: float) -> dict[str, float]:
    """Each site has one vote on each word."""
    votes: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for site, rates in pages:
        for word, rate in rates.items():
            votes[word][site].append(rate)
    weights = {}
    for word, sites in sorted(votes.items()):
        if len(sites) >= fewest:
            excess = sum(fmean(rates) - usual for rates in sites.values())
            weights[word] = round(excess / (len(sites) + SMOOTHING), 2)
    return weights


def learn_trees(examples: Sequence[Example], features: Sequence[Array]) -> Forest:
    random = np.random.default_rng(0)
    rows, labels, weights = [], [], []
    for example, matrix in zip(examples, features, strict=True):
        drawn = random.random(len(example.weights)) < example.weights / MIN_WEIGHT
        rows.append(matrix[:, drawn].T)
        labels.append(example.labels[drawn])
        weights.append(np.maximum(example.weights[drawn], MIN_WEIGHT))
    data = lightgbm.Dataset(np.concatenate(rows), np.concatenate(labels), weight=np.concatenate(weights))
    return as_forest(lightgbm.train(PARAMETERS, data, TREES).dump_model()["tree_info"])


def as_forest(trees: list[dict[str, Any]]) -> Forest:
    shape = (LEAVES - 1, len(trees))
    forest = Forest(
        np.zeros(shape, np.uint16),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.uint16),
        np.zeros((len(trees), LEAVES), np.float32),
    )
    for column, tree in enumerate(trees):
        leaves: list[float] = []
        for row, (node, left) in enumerate(_tests(tree["tree_structure"], leaves)):
            forest.feature[row, column] = node["split_feature"]
            forest.threshold[row, column] = _at_most(node["threshold"])
            forest.ruled_out[row, column] = sum(1 << leaf for leaf in left)
        forest.value[column, : len(leaves)] = leaves
    return forest


def _tests(node: dict[str, Any], leaves: list[float]) -> Iterator[tuple[dict[str, Any], range]]:
    """Each test under `node`, with the leaves on its left. The leaves' values are added to `leaves` in order."""
    if "leaf_value" in node:
        leaves.append(node["leaf_value"])
        return
    first = len(leaves)
    yield from _tests(node["left_child"], leaves)
    yield node, range(first, len(leaves))
    yield from _tests(node["right_child"], leaves)


def _at_most(threshold: float) -> np.float32:
    """The single-precision threshold that splits single-precision values as the double does."""
    single = np.float32(threshold)
    return single if float(single) <= threshold else np.nextafter(single, np.float32(-np.inf))
