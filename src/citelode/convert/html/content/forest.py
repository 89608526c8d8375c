"""Evaluate boosted decision trees in numpy, for all of a page's blocks at once.

The method is QuickScorer's (Lucchese et al., SIGIR 2015). A tree's leaves are bits, numbered from the left. Every
test that sends a row to the right rules out the leaves to its left, and the row ends in the first leaf that remains.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

LEAVES = 16
_BATCH = 256  # blocks at a time, so that the working arrays stay in the processor's cache


@dataclass(frozen=True)
class Forest:
    """Trees of up to `LEAVES` leaves. The first three arrays have a row for each test and a column for each tree."""

    feature: NDArray[np.uint16]
    threshold: Floats
    ruled_out: NDArray[np.uint16]
    value: Floats
    """A row for each tree and a column for each leaf."""

    def predict(self, features: Floats) -> Floats:
        """The probability for each column of `features`."""
        starts = range(0, features.shape[1], _BATCH)
        scores = np.concatenate([self._score(features[:, start : start + _BATCH]) for start in starts])
        probabilities: Floats = 1 / (1 + np.exp(-scores))
        return probabilities

    @functools.cached_property
    def _distinct_tests(self) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
        """The features and thresholds of the distinct tests, and each test's number among them. Half are repeats."""
        # A complex number is a pair that numpy sorts quickly.
        distinct, numbers = np.unique(self.feature + 1j * self.threshold, return_inverse=True)
        return distinct.real.astype(np.intp), distinct.imag.astype(np.float32)[:, None], numbers

    def _score(self, features: Floats) -> Floats:
        """The log-odds: the sum over the trees of the leaf that each column ends in."""
        tested, thresholds, test_numbers = self._distinct_tests
        goes_right = (features.take(tested, axis=0) > thresholds).take(test_numbers, axis=0)
        ruled_out = np.bitwise_or.reduce(goes_right * self.ruled_out[:, :, None])
        first_leaves = np.arange(0, self.value.size, LEAVES, dtype=np.uint16)[:, None]
        # Adding one clears the run of set bits at a number's low end: the leaves before the first that remains.
        leaves = first_leaves + np.bitwise_count(ruled_out & ~(ruled_out + 1))
        scores: Floats = self.value.take(leaves, mode="wrap").sum(axis=0)  # none wraps, but this mode is the quickest
        return scores
