"""Learned weights of words: those in class names, and those that open a block."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from citelode.convert.html.content.bags import Array, BagsOfWords
from citelode.convert.html.content.features import Features
from citelode.convert.html.content.stats import PageStats

_MAX_SPECIFIC_SHARE = 0.8
"""The names of a box with more of the page's text are those of the page's layout."""
_SMOOTHING = 0.5
"""Added to the count of known words, so that one word says less than several that agree."""


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """A target encoding: how much more (above 0) or less (below 0) often than usual a word goes with main content."""

    in_names: Mapping[str, float]
    in_text: Mapping[str, float]

    def describe(self, stats: PageStats) -> Features:
        """The features that rest on the vocabulary."""
        of_names = _least_most_and_mean(stats.names, self.in_names)
        of_boxes = of_names[:, : len(stats.boxes)] * is_specific(stats)
        of_text = _least_most_and_mean(stats.opening_words, self.in_text)
        yield "names of box", of_boxes.take(stats.box, axis=1)
        yield "names of inline elements", of_names[:, len(stats.boxes) :]
        yield "opening words", of_text
        yield from _names_around(stats, of_boxes)
        yield from _wording_around(stats, of_text)


def is_specific(stats: PageStats) -> Array:
    """Whether each box is small enough for its names to tell one part of the page from another."""
    specific: Array = stats.text_share < _MAX_SPECIFIC_SHARE
    return specific


def _least_most_and_mean(bags: BagsOfWords, table: Mapping[str, float]) -> Array:
    weights = bags.for_each_word(map(table.get, bags.vocabulary, itertools.repeat(0.0)), np.float32)
    known_words = bags.reduce(np.add, np.abs(np.sign(weights)))
    mean = bags.reduce(np.add, weights) / (known_words + _SMOOTHING)
    return np.array([bags.reduce(np.minimum, weights), bags.reduce(np.maximum, weights), mean])


def _names_around(stats: PageStats, of_boxes: Array) -> Features:
    """Over a block's box and its parent, over four levels of boxes, and over all."""
    least, most, total = of_boxes
    steps = {"two boxes": stats.ancestors[:1], "four boxes": stats.ancestors[1:2], "all boxes": stats.ancestors[2:]}
    for name, ancestors in steps.items():
        for ancestor in ancestors:
            least = np.minimum(least, least[ancestor])
            most = np.maximum(most, most[ancestor])
            total = total + total[ancestor]
        yield f"names of {name}", np.array([least, most, total]).take(stats.box, axis=1)


def _wording_around(stats: PageStats, of_text: Array) -> Features:
    yield "opening words of heading", of_text.take(stats.heading, axis=1)
    _, _, mean = of_text
    yield "opening words beside", mean[stats.beside]
    two_levels = np.array([stats.enclosure, stats.wider[stats.enclosure]])
    yield "opening words in enclosing boxes", stats.mean_in(two_levels, mean, np.sqrt(stats.size))
