"""Learned leanings of words: those in class names, and those that open a block."""

import functools

import numpy as np

from citelode.read.html.content import names
from citelode.read.html.content.features import Features
from citelode.read.html.content.survey import Array, Bags, Survey

_WRAPPER_SHARE = 0.8


class Vocabulary:
    """How much more (above 0) or less (below 0) often than usual each word goes with main content."""

    def __init__(self, in_names: dict[str, float], in_text: dict[str, float]) -> None:
        self.in_names, self.in_text = in_names, in_text
        self._of_name = functools.lru_cache(maxsize=8192)(self._leaning_of_name)

    def describe(self, page: Survey) -> Features:
        """The features that rest on the vocabulary."""
        of_box = _summary(page.box_names, page.box_names.values(self._of_name)) * is_specific(page)
        inline = _summary(page.inline_names, page.inline_names.values(self._of_name))
        text = _summary(page.openings, page.openings.values(lambda word: self.in_text.get(word, 0.0)))
        for name, summary in (("box_names", of_box[:, page.box]), ("inline_names", inline), ("words", text)):
            yield from zip((f"{name}_least", f"{name}_most", f"{name}_mean"), summary, strict=True)
        least, most, mean = of_box
        for name, jumps in (("parent", page.jumps[:1]), ("near", page.jumps[1:2]), ("all", page.jumps[2:])):
            for jump in jumps:
                least, most, mean = np.minimum(least, least[jump]), np.maximum(most, most[jump]), mean + mean[jump]
            yield f"{name}_names_least", least[page.box]
            yield f"{name}_names_most", most[page.box]
            yield f"{name}_names_sum", mean[page.box]
        yield from _wording_around(page, text)

    def _leaning_of_name(self, name: str) -> float:
        leanings = [self.in_names[word] for word in names.words_of(name) if word in self.in_names]
        return (min(leanings) + max(leanings) + sum(leanings) / len(leanings)) / 3 if leanings else 0.0


def is_specific(page: Survey) -> Array:
    """Whether each box is small enough for its names to tell one part of the page from another."""
    return page.share < _WRAPPER_SHARE


def _summary(bags: Bags, leanings: Array) -> Array:
    mean = bags.reduce(np.add, leanings) / (bags.reduce(np.add, np.sign(leanings) ** 2) + 0.5)
    return np.array([bags.reduce(np.minimum, leanings), bags.reduce(np.maximum, leanings), mean])


def _wording_around(page: Survey, text: Array) -> Features:
    least, _, mean = text
    yield "heading_words_least", least[page.heading]
    yield "heading_words_mean", mean[page.heading]
    yield "previous_words_mean", mean[page.shifted(-1)]
    yield "next_words_mean", mean[page.shifted(1)]
    weight = np.sqrt(page.size)
    yield "up1_words_mean", page.mean_in(page.container, mean, weight)
    yield "up2_words_mean", page.mean_in(page.wider[page.container], mean, weight)
