"""The learned block model, and the file that holds it. `training/content` makes the file."""

import dataclasses
import functools
from pathlib import Path
from typing import Self

import numpy as np

from citelode.convert.html.content import features
from citelode.convert.html.content.bags import Array
from citelode.convert.html.content.forest import Floats, Forest
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.content.vocabulary import Vocabulary
from citelode.convert.html.parsed import ParsedPage

SHIPPED_PATH = Path(__file__).with_name("model.npz")


@dataclasses.dataclass(frozen=True, slots=True)
class ContentModel:
    """Gives each block its probability of being main content."""

    vocabulary: Vocabulary
    forest: Forest
    feature_names: list[str]
    """The features that it was trained on, for a test to compare with those that the code computes."""

    def predict(self, stats: PageStats, page: ParsedPage) -> Floats:
        """A probability for each block that has text."""
        return self.forest.predict(features.matrix(describe(stats, page, self.vocabulary), stats.count))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the file. It holds plain arrays, so that loading it runs no code."""
        with np.load(path) as arrays:
            vocabulary = Vocabulary(
                in_names=_word_weights(arrays["names_words"], arrays["names_percent"]),
                in_text=_word_weights(arrays["text_words"], arrays["text_percent"]),
            )
            forest = Forest(**{field.name: arrays[field.name] for field in dataclasses.fields(Forest)})
            return cls(vocabulary, forest, _unpacked(arrays["feature_names"]))


def describe(stats: PageStats, page: ParsedPage, vocabulary: Vocabulary) -> features.Features:
    """All the features, in the model's order."""
    yield from features.describe(stats, page)
    yield from vocabulary.describe(stats)


@functools.cache
def shipped() -> ContentModel:
    """The model that comes with the package."""
    return ContentModel.load(SHIPPED_PATH)


def _unpacked(array: Array) -> list[str]:
    return bytes(array).decode().split("\n")


def _word_weights(words: Array, percents: Array) -> dict[str, float]:
    # Words of one weight share one object, so that a look-up misses the processor's cache once less.
    weight_of = functools.cache(lambda percent: percent / 100)
    return dict(zip(_unpacked(words), map(weight_of, percents.tolist()), strict=True))
