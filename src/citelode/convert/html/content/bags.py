"""Bags of words for many strings, kept flat so that they are split in one go and numpy can sum over each."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_Value = TypeVar("_Value", bound=Hashable)

BOUNDARY = "\0"
"""The word that opens each bag. Parsed HTML never holds it."""
_BOUNDARY_NUMBER = 0  # since it comes first


class BagsOfWords:
    """A bag for each string. Strings that are equal share one.

    A page repeats its words many times over, so each distinct word gets a number and is looked up only once.
    """

    def __init__(self, strings: list[str], split: Callable[[str], list[str]]) -> None:
        """`split` takes lines, and returns their words with `BOUNDARY` before those of each line."""
        distinct_strings, self.bag_of_string = numbered(strings)
        lines = BOUNDARY.join(distinct_strings).replace("\n", " ").replace(BOUNDARY, "\n")
        self.vocabulary, self.word_numbers = numbered(split(lines))
        self.starts = positions_of(self.word_numbers == _BOUNDARY_NUMBER)

    def distinct_words(self, string_count: int) -> int:
        """How many different words the first so many strings have."""
        next_bag = self.bag_of_string[:string_count].max() + 1
        end = self.starts[next_bag] if next_bag < len(self.starts) else len(self.word_numbers)
        return int(self.word_numbers[:end].max())

    def for_each_word(self, values: Iterable[float], dtype: DTypeLike = np.int64) -> Array:
        """Each word's value, given one for each word of `vocabulary`. That of `BOUNDARY` must be 0."""
        return np.fromiter(values, dtype, len(self.vocabulary)).take(self.word_numbers)

    def reduce(self, operation: np.ufunc, values: Array) -> Array:
        """The values of each string's words, reduced to one."""
        reduced: Array = operation.reduceat(values, self.starts)[self.bag_of_string]
        return reduced


def positions_of(chosen: Array) -> Array:
    """As `np.flatnonzero`, whose wrappers take longer than the work on a page's few blocks."""
    return chosen.nonzero()[0]


def numbered(values: Sequence[_Value]) -> tuple[list[_Value], Array]:
    """The distinct values in the order in which they first occur, and each value's index among them."""
    numbers: dict[_Value, int] = {}
    next_numbers = map(len, itertools.repeat(numbers))  # each is taken just before its value is looked up
    indexes = np.fromiter(map(numbers.setdefault, values, next_numbers), np.intp, len(values))
    return list(numbers), indexes
