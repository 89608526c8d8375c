"""Evaluate boosted decision trees in numpy, for all of a page's blocks at once.

The method is QuickScorer's (Lucchese et al., SIGIR 2015). A tree's leaves are bits, numbered from the left. Every
test that sends a row to the right rules out the leaves to its left, and the row ends in the first leaf that remains.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

LEAVES = 16
_BATCH = 256  # blocks at a time, so that the working arrays stay in the processor's cache


@dataclass(frozen=True, slots=True)
class Forest:
    """Trees of up to `LEAVES` leaves. The first three arrays have a row for each test and a column for each tree."""

    feature: NDArray[np.uint16]
    threshold: Floats
    ruled_out: NDArray[np.uint16]
    value: Floats
    """A row for each tree and a column for each leaf."""

    def predict(self, features: Floats) -> Floats:
        """The probability for each column of `features`."""
        scores = np.empty(features.shape[1], np.float32)
        for start in range(0, len(scores), _BATCH):
            batch = slice(start, start + _BATCH)
            scores[batch] = self._score(np.ascontiguousarray(features[:, batch]))
        probabilities: Floats = 1 / (1 + np.exp(-scores))
        return probabilities

    def _score(self, features: Floats) -> Floats:
        """The log-odds: the sum over the trees of the leaf that each column ends in."""
        ruled_out = np.zeros((len(self.value), features.shape[1]), np.uint16)
        for tested, thresholds, left_leaves in zip(self.feature, self.threshold, self.ruled_out, strict=True):
            goes_right = features.take(tested, axis=0) > thresholds[:, None]
            ruled_out |= goes_right * left_leaves[:, None]
        first_leaves = np.arange(0, self.value.size, LEAVES, dtype=np.uint16)[:, None]
        # Adding one clears the run of set bits at a number's low end: the leaves before the first that remains.
        leaves = first_leaves + np.bitwise_count(ruled_out & ~(ruled_out + 1))
        scores: Floats = self.value.take(leaves, mode="wrap").sum(axis=0)  # none wraps, but this mode is the quickest
        return scores
